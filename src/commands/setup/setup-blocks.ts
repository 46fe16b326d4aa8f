import { structuredPatch } from 'diff';
import { asCode, type Blocks, createCodeBlock, createList, createSentence } from '../../document/blocks.ts';
import type { Redactor } from '../../document/redact/redactor.ts';
import { formatHookCommand } from '../../settings/hook-command.ts';
import type { Settings } from '../../settings/settings.ts';
import { hasTimingWrapper } from '../../settings/timed-command.ts';
import { formatCountWithNoun } from '../../util/format.ts';
import { describeSetupChanges } from './describe-changes.ts';
import { buildGuardSelectionBlocks, formatFailClosedOutcome } from './fail-closed-blocks.ts';
import type { SetupPlan } from './plan.ts';
import { redactSettingsText } from './redact-settings.ts';

/**
 * Builds the blocks that show the planned change. The old and new text are each redacted in full before diffing,
 * because a secret may not be recognizable in an isolated line.
 */
export function buildSetupChangeBlocks(plan: SetupPlan, redactor: Redactor | undefined): Blocks {
  const { options, file, text, launcher, stalePaths = [] } = plan;
  const redactText = (settingsText: string) => (redactor ? redactSettingsText(settingsText, redactor) : settingsText);
  const { hunks } = structuredPatch('', '', redactText(file.text), redactText(text), '', '', { context: 2 });
  const diffLines = hunks.flatMap(({ newStart, lines }) => [
    `@@ line ${newStart}`,
    ...lines.filter((line) => line[0] !== '\\'),
  ]);
  return [
    createSentence('Setup will:', 'strong'),
    createList(describeSetupChanges(plan).map((description, index) => `${index + 1}. ${description}`)),
    createSentence([file.bytes ? 'The change to ' : 'A new file, ', asCode(file.path), ':']),
    createCodeBlock(diffLines.join('\n'), { language: 'diff' }),
    plan.hasExternalTarget &&
      createSentence(
        [
          `That path leads outside the ${options.scope === 'user' ? 'configuration directory' : 'project'} through a symbolic link. The file to be written is `,
          asCode(file.targetPath),
          '.',
        ],
        'warning',
      ),
    file.isHardLinked && createSentence('This file has other hard links, which will show the same change.', 'warning'),
    options.scope === 'project' &&
      !!options.timeGates &&
      !options.remove &&
      createSentence(
        'On Windows without Git Bash, a wrapped hook fails and lets every call run. Do not commit this change if anyone in the project works that way.',
        'warning',
      ),
    !!launcher?.packageCopy &&
      createSentence([
        'This installation of ungated could disappear, because it is in a cache or belongs to one Node.js version. The hooks will use a copy in ',
        asCode(launcher.packageCopy.targetDirectory),
        '.',
      ]),
    !!launcher?.nodeScript &&
      createSentence([
        'The hooks will start through ',
        asCode(launcher.nodeScript.path),
        ', which finds another Node.js if this version is removed.',
      ]),
    stalePaths.map((path) => createSentence([asCode(path), ' will be deleted too, since only these hooks use it.'])),
    plan.guardSelection && buildGuardSelectionBlocks(plan.guardSelection),
  ];
}

/** Builds the blocks that report the outcome. `settings` are the settings as loaded after the change. */
export function buildSetupOutcomeBlocks(plan: SetupPlan, settings: Settings): Blocks {
  const { options, file, text, guardSelection } = plan;
  const isUnchanged = text === file.text;
  if (options.remove) {
    const retentionDays = text.trim() && JSON.parse(text).cleanupPeriodDays;
    return [
      createSentence(isUnchanged ? ['There is nothing to remove from ', asCode(file.path), '.'] : 'Removed.'),
      typeof retentionDays === 'number' &&
        !options.timeGates &&
        createSentence(`cleanupPeriodDays stays at ${retentionDays}, since lowering it deletes transcripts.`),
    ];
  }
  return [
    createSentence(
      isUnchanged
        ? [asCode(file.path), guardSelection ? ' was not changed.' : ' is already set up.']
        : 'Done. From your next Claude Code session on, its hooks are recorded, and you are warned when a call runs although its hook failed.',
    ),
    guardSelection && createSentence(formatFailClosedOutcome(guardSelection)),
    // If the file changes, these blocks precede the confirmation prompt instead.
    guardSelection && isUnchanged && buildGuardSelectionBlocks(guardSelection),
    plan.retention?.existingValues.map(({ file, dayCount }) =>
      createSentence([
        `cleanupPeriodDays stays at ${dayCount} in `,
        asCode(file),
        `. Claude Code deletes transcripts after that many days.`,
      ]),
    ),
    listCaveats(plan, settings).map((caveat) => createSentence(caveat, 'warning')),
    createSentence(['To check your hooks and settings for mistakes, run: ', asCode('ungated hooks')], 'dim'),
  ];
}

function listCaveats(
  { options, file, launcher, retention }: SetupPlan,
  settings: Settings,
): (string | false | undefined)[] {
  const hasInactiveHooks = settings.inactiveHooks.some(({ source }) => source.file === file.path);
  const disablingProblem = settings.problems.find(
    ({ kind, source }) => kind === 'hooks-disabled' || (kind === 'file-dropped' && source.file === file.path),
  );
  const untimedHooks = settings.hooks.filter(
    (hook) => hook.event === 'PreToolUse' && !hasTimingWrapper(formatHookCommand(hook)),
  );
  return [
    hasInactiveHooks &&
      disablingProblem &&
      `The witness and alarm hooks will not run yet. ${disablingProblem.source.file}:${disablingProblem.source.line}: ${disablingProblem.message}`,
    launcher?.command === 'ungated' &&
      `Everyone who works in this project needs ungated on the PATH${launcher.isMissing ? ', and it is not on yours' : ''}.`,
    retention?.usesDefaultElsewhere &&
      "A session without cleanupPeriodDays, in any project, deletes this project's transcripts after 30 days. To keep them, run ungated setup --scope user.",
    options.timeGates &&
      untimedHooks.length > 0 &&
      `${formatCountWithNoun(untimedHooks.length, 'PreToolUse hook is', 'PreToolUse hooks are')} not timed. Setup can wrap only the synchronous shell commands in this settings file.`,
  ];
}
