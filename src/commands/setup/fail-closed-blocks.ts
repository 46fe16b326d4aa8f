import { type Blocks, createList, createSentence } from '../../document/blocks.ts';
import { hasReleaseFeature, RELEASES } from '../../transcript/releases.ts';
import { formatCountWithNoun } from '../../util/format.ts';
import type { FailureHazard } from './failure-hazards.ts';
import type { GuardDecision, GuardSelection } from './select-guards.ts';

const formatHazards = ({ name, hazards }: { name: string; hazards: FailureHazard[] }) =>
  hazards.map(({ message, fix }) => `${name}: ${message} Fix: ${fix}`);

const listNames = (decisions: GuardDecision[], action: GuardDecision['action']) => [
  ...new Set(decisions.filter((decision) => decision.action === action).map(({ name }) => name)),
];

/** Builds the blocks that name the hooks which `--fail-closed` does not change, and warn about the others. */
export function buildGuardSelectionBlocks({ decisions, release }: GuardSelection): Blocks {
  const excludedHooks = decisions.filter((decision) => decision.action === 'exclude');
  const lockingHazards = decisions.filter((decision) => decision.action === 'keep').flatMap(formatHazards);
  const ignoredNames = listNames(decisions, 'ignore');
  return [
    excludedHooks.length > 0 && [
      createSentence(
        'These hooks do not get "onFailure": "block", because it could deny every call or would have no effect. Apply each fix, then run this command again:',
        'warning',
      ),
      createList([...new Set(excludedHooks.flatMap(formatHazards))]),
    ],
    lockingHazards.length > 0 && [
      createSentence('These hooks already have "onFailure": "block", and could deny every call:', 'warning'),
      createList([...new Set(lockingHazards)]),
    ],
    ignoredNames.length > 0 &&
      createSentence(
        `Neither the code nor a transcript shows that these hooks can deny a call, so they do not get "onFailure": ${ignoredNames.join(', ')}. If one can, add the field yourself.`,
      ),
    decisions.map(
      (decision) =>
        decision.action === 'add' &&
        decision.caveats.length > 0 &&
        createSentence(`${decision.name}: ${decision.caveats.join(' ')}`, 'warning'),
    ),
    decisions.some(({ action }) => action === 'add' || action === 'keep') &&
      createSentence(formatReleaseWarning(release), 'warning'),
  ];
}

function formatReleaseWarning(release: string | undefined): string {
  if (release === undefined)
    return `No transcript shows which Claude Code release you use. Releases before ${RELEASES.onFailure} ignore "onFailure"; check yours with claude --version.`;
  return hasReleaseFeature(release, 'onFailure')
    ? ''
    : `Your latest session used Claude Code ${release}, which ignores "onFailure". A call still runs when its hook fails, until you upgrade to ${RELEASES.onFailure} or later.`;
}

/** Returns the explanation of the change, or false if no hook gets `onFailure`. */
export function describeFailClosedChange({ decisions }: GuardSelection): string | false {
  const names = listNames(decisions, 'add');
  return (
    names.length > 0 &&
    `Add "onFailure": "block" to ${names.join(', ')}. If such a hook times out, cannot start or exits with an error, Claude Code then denies the call instead of running it. A hook that exits 0 after an error still lets the call run; ungated test checks for that. To undo this, delete the field; --remove keeps it.`
  );
}

export function formatFailClosedOutcome({ decisions }: GuardSelection): string {
  if (decisions.length === 0) return 'This file has no synchronous PreToolUse hook, so "onFailure" was not added.';
  const failClosedCount = decisions.filter(({ action }) => action === 'add' || action === 'keep').length;
  const total = formatCountWithNoun(decisions.length, 'synchronous PreToolUse hook', 'synchronous PreToolUse hooks');
  return `Set to deny the call on a failure: ${failClosedCount} of ${total} in this file.`;
}
