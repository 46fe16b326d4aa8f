import type { HookInspection } from '../../settings/inspect-hooks.ts';
import { getDenyRuleAdvice } from '../advice.ts';
import { OR_EXIT_2_PATTERN } from '../broken-target.ts';
import { defineHookCheck, type HookViolation, joinSentences } from '../define-check.ts';
import type { AuditInput, CheckMetadata } from '../finding.ts';
import { canBlockCalls, DECISION_PATTERN, getHookSources, type HookSource, isLoggingHook } from '../hook-code.ts';
import { formatSourceLocation } from '../source-text.ts';

const EXIT_1_PATTERN = /\b(exit|exitCode\s*=|SystemExit)[\s(]*1(?![\w.])/i;
const BRANCH_END_PATTERN = /\b(exit|return)\b|^\s*(fi|esac|else:?|\}|;;)\s*$/i;
const BRANCH_START_PATTERN = /^[\s}]*(if|elif|else|except|catch|def|function)\b/;
const REFUSAL_PATTERN =
  /\b(block(ed|ing)?|den(y|ied|ying)|refus\w+|reject\w*|forbid\w*|prohibit\w*|not (allowed|permitted)|disallowed|dangerous|protected)\b/i;
const NON_REFUSAL_PATTERN =
  /non-?blocking|(not|n't|never|without) block\w*|permission denied|unhandledRejection|reject\(/gi;
/** Matches code that handles an internal error of the hook. */
const INTERNAL_ERROR_PATTERN =
  /\b(except|catch|rescue|usage|command -v|not (found|installed)|invalid json|failed to|could ?n.t)\b/i;
/** Matches code that tests the call's input for a pattern. */
const INPUT_TEST_PATTERN = /\bgrep\b|=~|== *\*|\*\)|\bre\.(search|match)\b|\.(test|includes)\(|["'] in \w/;
const NEGATION_PATTERN = /\bif (!|not)|\(!|\|\|\s*(\{|exit 1)/;
/** Matches code that checks a precondition of the hook, or that only prints a warning. */
const PRECONDITION_OR_WARNING_PATTERN =
  /\b(cd|mkdir|source|mktemp|which|exists\w*|(?<!console\.)error|err|missing|requir\w+|needs?|invalid|empty|warn\w*|remind\w*|non-?blocking)\b|\s-[zfdexr]\s|\btool_(name|input)\b\W*(then|$)/im;
/** Matches the output fields of a hook whose purpose is to rewrite the input or to add context. */
const ADVISORY_OUTPUT_PATTERN = /hookSpecificOutput|updatedInput|additionalContext|systemMessage/;
const EXIT_SUPPRESSION_PATTERN = /(\|\| *(?:true|:|exit [01])) *$/;
const MAX_CONTEXT_LINE_COUNT = 6;

const METADATA: CheckMetadata = {
  name: 'exit-1-refusal',
  category: 'fields',
  summary: 'A hook exits 1 to deny a call, but only exit code 2 denies it.',
  explanation: [
    'Claude Code treats exit code 1 from a PreToolUse hook as a failure of the hook, and runs the call. The same',
    "happens when `|| true` discards the script's exit code 2.",
    '',
    'The check looks for an `exit 1` in a branch that mentions denying or has just matched a pattern, and skips',
    "the script's handling of its own errors. Any other `exit 1` is a warning if the hook shows no way to deny a",
    'call, as in `npm test || exit 1`.',
  ],
  fix: 'Exit 2 to deny the call, print the reason on stderr, and remove any `|| true` after the script.',
  example: {
    kind: 'script',
    before: '#!/bin/sh\nif grep -q "push --force"; then\n  echo "Force pushes are not allowed" >&2\n  exit 1\nfi',
    after: '#!/bin/sh\nif grep -q "push --force"; then\n  echo "Force pushes are not allowed" >&2\n  exit 2\nfi',
  },
};

export const exit1RefusalCheck = defineHookCheck(METADATA, (inspection, input) =>
  [findExitSuppression(inspection), findExit1Violation(inspection, input)].filter(
    (violation) => violation !== undefined,
  ),
);

/** A valid deny decision on stdout blocks the call regardless of the exit code. */
const printsDecision = (lines: string[]) => lines.some((line) => DECISION_PATTERN.test(line));

/** Returns a violation if the hook's command ends in `|| true` or an equivalent, and its script can exit 2. */
export function findExitSuppression(inspection: HookInspection): HookViolation | undefined {
  const { hook, targets } = inspection;
  if (hook.event !== 'PreToolUse' || hook.failsClosed || hook.handler.type !== 'command') return undefined;
  const suffix = EXIT_SUPPRESSION_PATTERN.exec(hook.handler.command)?.[1];
  if (!suffix) return undefined;
  const sources = getHookSources(inspection);
  const suppressedPaths = targets.filter((target) => target.isFailureSuppressed).map(({ path }) => path);
  const suppressedSources = sources.filter(({ file }) => file && suppressedPaths.includes(file));
  if (!canBlockCalls(suppressedSources) || sources.some(({ lines }) => printsDecision(lines))) return undefined;
  return {
    field: 'command',
    severity: 'error',
    message: `"${suffix}" discards the script's exit code 2, so a call that the script denies still runs.`,
    fix: `Remove "${suffix}".`,
  };
}

function findExit1Violation(inspection: HookInspection, input: AuditInput): HookViolation | undefined {
  const { hook } = inspection;
  // A PermissionRequest hook denies through its JSON output, regardless of its exit code.
  if (hook.event !== 'PreToolUse' || hook.failsClosed || hook.handler.type !== 'command') return undefined;
  if (OR_EXIT_2_PATTERN.test(hook.handler.command)) return undefined;
  const sources = getHookSources(inspection);
  const blocksElsewhere = canBlockCalls(sources);

  const sourcesWithoutDecision = sources.filter((source) => !printsDecision(source.lines));
  const refusalLocation = findFirstExit1(sourcesWithoutDecision, (branch) => isRefusalBranch(branch, blocksElsewhere));
  if (refusalLocation) {
    return {
      field: 'command',
      severity: 'error',
      message: `${refusalLocation} exits 1 to deny a call. Only exit code 2 denies a call, so the call still runs.`,
      fix: joinSentences('Exit 2 there, with the reason on stderr.', getDenyRuleAdvice(inspection, input)),
    };
  }

  const hasAdvisoryOutput = sources.some(({ lines }) => lines.some((line) => ADVISORY_OUTPUT_PATTERN.test(line)));
  if (blocksElsewhere || hasAdvisoryOutput || input.isGuard?.(hook) || isLoggingHook(inspection, input))
    return undefined;
  const exitLocation = findFirstExit1(
    sources,
    (branch) => !INTERNAL_ERROR_PATTERN.test(branch) && !PRECONDITION_OR_WARNING_PATTERN.test(branch),
  );
  if (!exitLocation) return undefined;
  return {
    field: 'command',
    severity: 'warning',
    message: `${exitLocation} exits 1, and the hook shows no other way to deny a call. Only exit code 2 denies a call, so the call still runs.`,
    fix: joinSentences('If that is meant to deny the call, exit 2 there.', getDenyRuleAdvice(inspection, input)),
  };
}

/** Returns the location of the first `exit 1` whose branch satisfies `matchesBranch`. */
function findFirstExit1(sources: HookSource[], matchesBranch: (branch: string) => boolean): string | undefined {
  for (const { file, lines } of sources) {
    const index = lines.findIndex(
      (line, lineIndex) => EXIT_1_PATTERN.test(line) && matchesBranch(getBranchText(lines, lineIndex)),
    );
    if (index >= 0) return formatSourceLocation(file, index + 1);
  }
  return undefined;
}

/** Returns the source text of the branch that ends at `lines[lineIndex]`. */
function getBranchText(lines: string[], lineIndex: number): string {
  const branchLines = [lines[lineIndex] ?? ''];
  for (const line of lines.slice(Math.max(0, lineIndex - MAX_CONTEXT_LINE_COUNT), lineIndex).reverse()) {
    if (BRANCH_END_PATTERN.test(line) || BRANCH_START_PATTERN.test(branchLines[0] ?? '')) break;
    branchLines.unshift(line);
  }
  return branchLines.join('\n');
}

function isRefusalBranch(branch: string, blocksElsewhere: boolean): boolean {
  if (INTERNAL_ERROR_PATTERN.test(branch)) return /\b(BLOCKED|DENIED)\b/.test(branch);
  if (REFUSAL_PATTERN.test(branch.replace(NON_REFUSAL_PATTERN, ''))) return true;
  return !blocksElsewhere && INPUT_TEST_PATTERN.test(branch) && !NEGATION_PATTERN.test(branch);
}
