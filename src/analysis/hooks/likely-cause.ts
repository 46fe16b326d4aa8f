import { findDecisiveLine } from '../../calls/decisive-line.ts';
import type { Failure } from '../../calls/failure.ts';
import { truncateAtWord } from '../../transcript/truncate-at-word.ts';
import { type Diagnosis, EXIT_2_ADVICE, type RunContext } from './diagnosis.ts';
import { diagnoseMissingPath } from './missing-path.ts';

interface DiagnosisRule extends Diagnosis {
  matchesFailure(failure: Failure): boolean;
}

const createMessageMatcher = (pattern: RegExp) => (failure: Failure) => pattern.test(failure.message ?? '');
const createStartFailureMatcher = (pattern: RegExp) => (failure: Failure) =>
  failure.cause === 'failed-to-start' && createMessageMatcher(pattern)(failure);
const createRuleMatcher =
  (...rules: string[]) =>
  (failure: Failure) =>
    rules.includes(failure.rule);
/** Matches `pattern` in the failures of a hook that started, for which an OS error is not about its own script. */
const createRuntimeErrorMatcher = (pattern: RegExp) => (failure: Failure) =>
  createRuleMatcher('os-error', 'crash-trace', 'admitted-failure', 'exit-status')(failure) &&
  createMessageMatcher(pattern)(failure);

/** Matches `pattern` only in the line that states the error, and not in a source excerpt or a warning. */
const createErrorLineMatcher = (pattern: RegExp) => (failure: Failure) =>
  pattern.test(findDecisiveLine(failure.message ?? '') ?? '');

/** A shell adds 128 to the number of a signal, and `timeout` exits with 124. */
const isKillExitCode = (exitCode = 0) => exitCode === 124 || (exitCode > 128 && exitCode < 160);

/** The rules for a hook or interpreter that could not start. They are tried before the missing path is examined. */
const STARTUP_RULES: DiagnosisRule[] = [
  {
    matchesFailure: (failure) => failure.spawn === 'shell' && createMessageMatcher(/ENOENT/)(failure),
    likelyCause:
      "the session's working directory was deleted (for example by git worktree remove), so no shell could start in it.",
    fix: 'Change to another directory before deleting the current one. Resume an affected session from a directory that exists.',
  },
  {
    matchesFailure: (failure) =>
      failure.spawn !== undefined && createMessageMatcher(/\bE(?:AGAIN|NOMEM|MFILE|NFILE)\b/)(failure),
    likelyCause: 'the computer was out of processes, memory or open files.',
    fix: 'Free them, or raise the limit with ulimit.',
  },
  {
    matchesFailure: createStartFailureMatcher(/plugin directory/i),
    likelyCause: "the plugin's directory was deleted, for example by an update during the session.",
    fix: 'Install the plugin again, and run /reload-plugins.',
  },
  {
    matchesFailure: createStartFailureMatcher(/references \S*user_config/),
    likelyCause: 'its shell command refers to a plugin option (user_config), which Claude Code does not allow there.',
    fix: 'Read the option from $CLAUDE_PLUGIN_OPTION_KEY.',
  },
  {
    matchesFailure: createStartFailureMatcher(/not associated with a plugin/),
    likelyCause: "it uses a plugin's placeholder, and belongs to no plugin.",
    fix: 'Start the path with "$CLAUDE_PROJECT_DIR", or use an absolute path.',
  },
  {
    matchesFailure: createStartFailureMatcher(/no PowerShell executable|Git Bash was not found/),
    likelyCause: 'the shell that it specifies is not installed.',
    fix: 'Install that shell, or write the hook for the default one and remove "shell".',
  },
  {
    matchesFailure: createStartFailureMatcher(/allowedHttpHookUrls/),
    likelyCause: 'allowedHttpHookUrls does not include its URL.',
    fix: 'Add the URL to that list.',
    isPersistent: true,
  },
  {
    matchesFailure: createRuleMatcher('not-reached'),
    likelyCause: 'its server was down or not connected.',
    fix: 'Start the server, or correct its address.',
  },
  {
    matchesFailure: createStartFailureMatcher(/(?:^|[\s:'"])[A-Z]:\w+\.\w+/),
    likelyCause: 'the shell removed the backslashes from its Windows path.',
    fix: 'Write the path with forward slashes.',
    isPersistent: true,
  },
  {
    matchesFailure: createMessageMatcher(/\^M|\\r['"’]|\w\r['’:]/),
    likelyCause: 'its script has CRLF line endings.',
    fix: 'Save it with LF line endings.',
    isPersistent: true,
  },
  {
    matchesFailure: createStartFailureMatcher(/Permission denied|EACCES/),
    likelyCause: 'its script is not executable.',
    fix: 'Run chmod +x on it.',
    isPersistent: true,
  },
  {
    matchesFailure: createErrorLineMatcher(/error while loading shared libraries|^dyld\S* (?:Library|Symbol) not /),
    likelyCause: 'a program that it runs exists, but cannot load a shared library, as after a partial upgrade.',
    fix: 'Reinstall or upgrade that program. If the command has the path of one version, use a path without a version.',
    isConclusive: true,
  },
  {
    matchesFailure: createStartFailureMatcher(/bad interpreter|cannot execute: required file not found/),
    likelyCause: 'the interpreter in the #! line of its script does not exist.',
    fix: 'Install that interpreter, or correct the #! line.',
    isPersistent: true,
  },
  {
    matchesFailure: createStartFailureMatcher(
      /^(?:Python was not found;|No (?:installed |suitable )?Python |error: No interpreter found|\w+env: version .* is not installed|(?:mise ERROR )?No (?:preset )?version (?:is set|installed)|Volta error: |xcrun: error: invalid active|xcode-select: note: No dev|Windows Subsystem for Linux has no)|execvpe\(.*\) failed/m,
    ),
    likelyCause: 'its interpreter is not installed. Its command started only a launcher or a version manager.',
    fix: 'Install the interpreter, or give the full path of one that is installed.',
  },
  {
    matchesFailure: createStartFailureMatcher(/\.ps1 cannot be loaded[\s\S]*(?:disabled|signed|Execution_Policies)/),
    likelyCause: "PowerShell's execution policy does not allow its script.",
    fix: 'Sign the script, or pass -ExecutionPolicy RemoteSigned to PowerShell.',
    isPersistent: true,
  },
  {
    matchesFailure: createMessageMatcher(/^\+ "[^"\n]+" [\s\S]*^Unexpected token /m),
    likelyCause: 'PowerShell read the quoted path in its command as a string, not as a program.',
    fix: 'Put the call operator & before the quoted path.',
    isPersistent: true,
  },
  {
    matchesFailure: createErrorLineMatcher(/No module named|Cannot find (?:package|module '(?![/.]|[A-Za-z]:))/),
    likelyCause: 'a library that it imports is not installed.',
    fix: `Install it for the interpreter that the hook runs. ${EXIT_2_ADVICE}`,
    isConclusive: true,
  },
  {
    matchesFailure: createMessageMatcher(/Cannot find module '.*'(?: imported from .*[^/\\\s]\r?$|\s+Require stack:)/m),
    likelyCause: 'its script started, but a file that it imports does not exist.',
    fix: `Restore or build that file, or correct the import. ${EXIT_2_ADVICE}`,
    isConclusive: true,
  },
];

/** The remaining rules. The first rule that matches a failure is used, so more specific rules come first. */
const RUNTIME_RULES: DiagnosisRule[] = [
  {
    matchesFailure: createStartFailureMatcher(/command not found|CommandNotFoundException|Executable not found in/),
    likelyCause: 'a program that it needs is not on the PATH that Claude Code was started with.',
    fix: `Install it, or give its full path. ${EXIT_2_ADVICE}`,
  },
  {
    matchesFailure: (failure) => failure.spawn === 'hook' && createMessageMatcher(/ENOENT/)(failure),
    likelyCause: 'its script or interpreter was not found at the path in its command.',
    fix: 'Restore the file, or correct its path or #! line.',
    isPersistent: true,
  },
  {
    matchesFailure: createErrorLineMatcher(
      /is not defined in ES module scope|ERR_REQUIRE_ESM|import statement outside/,
    ),
    likelyCause: 'Node.js loaded a CommonJS file as an ES module, or the reverse.',
    fix: 'Give the script the extension .cjs if it uses require, or .mjs if it uses import. Load an ES module with import.',
  },
  {
    matchesFailure: createErrorLineMatcher(/^Unicode(?:De|En)codeError: '(?:charmap|ascii|gbk|cp\d+)' codec/),
    likelyCause: "Python used the system's default encoding for text that needs UTF-8.",
    fix: `Run it with python -X utf8, or set PYTHONUTF8=1. ${EXIT_2_ADVICE}`,
  },
  {
    matchesFailure: createRuleMatcher('policy-runner'),
    likelyCause: 'a policy failed or timed out inside its runner, which then allowed the call.',
    fix: 'Fix the policy that the message names. To Claude Code the hook passed, so "onFailure" does not help.',
  },
  {
    matchesFailure: createRuntimeErrorMatcher(
      /^(?=.*(?:no such (?:device|file)|ENXIO)).*\/(?:dev\/stdin|dev\/fd\/0|proc\/self\/fd\/0)\b/im,
    ),
    likelyCause: "it opens /dev/stdin by path. That fails on Linux, where a hook's standard input is a socket.",
    fix: 'Read file descriptor 0 instead: $(cat) in a shell, readFileSync(0) in Node.js, or sys.stdin in Python.',
  },
  {
    matchesFailure: createRuntimeErrorMatcher(/no space left on device|quota exceeded|read-only file system/i),
    likelyCause:
      'it writes to a file system that was full or read-only. A here-document can also need a temporary file.',
    fix: `Free disk space, or point TMPDIR and the hook's own files to a writable directory. ${EXIT_2_ADVICE}`,
  },
  {
    matchesFailure: createRuntimeErrorMatcher(/too many open files|cannot (?:allocate|fork)|\bfork(?: failed)?: /i),
    likelyCause: 'the computer was out of processes, memory or file descriptors.',
    fix: `Free them, or raise the limit with ulimit. ${EXIT_2_ADVICE}`,
  },
  {
    matchesFailure: (failure) =>
      failure.rule === 'os-error' && createMessageMatcher(/permission denied|not permitted/i)(failure),
    likelyCause: 'it has no permission for a file that it uses.',
    fix: `Correct the owner or the mode of the file that its message names. ${EXIT_2_ADVICE}`,
  },
  {
    matchesFailure: createMessageMatcher(/^HTTP [45]\d\d/),
    likelyCause: 'its server responded with an error.',
    fix: 'Fix the server error. To deny a call, respond with status 200 and a deny decision in the JSON body.',
  },
  {
    matchesFailure: (failure) =>
      createRuleMatcher('exit-status')(failure) &&
      isKillExitCode(failure.exitCode) &&
      findDecisiveLine(failure.message ?? '') === undefined,
    likelyCause: 'it was killed, by a signal or by a time limit of its own.',
    fix: EXIT_2_ADVICE,
  },
  {
    matchesFailure: (failure) => createRuleMatcher('exit-status')(failure) && failure.message === undefined,
    likelyCause:
      'it exited with an error and no message, as a script does under set -e or with its errors sent to /dev/null.',
    fix: `Run it with sh -x to find the command that fails. ${EXIT_2_ADVICE}`,
  },
  {
    matchesFailure: (failure) =>
      createRuleMatcher('exit-status')(failure) &&
      createMessageMatcher(/\b(?:blocked|refus\w+|forbidden|not allowed|(?<!permission |access is )denied)\b/i)(
        failure,
      ) &&
      !createMessageMatcher(/^Traceback |^\s+at .*:\d+|connection refused|^curl: /im)(failure),
    likelyCause: 'it meant to deny the call, but only exit code 2 does that.',
    fix: 'Exit 2 there, with the reason on stderr.',
  },
];

const MODEL_OUTPUT_DIAGNOSIS: Diagnosis = {
  likelyCause: "the model's answer to a prompt or agent hook could not be read.",
  fix: 'Such a hook cannot deny a call when it fails, so enforce the policy with a command hook or a deny rule.',
};

/** Returns whether a failure is invalid model output, the only case in which the message has no further detail. */
export const isModelOutputFailure = createMessageMatcher(/^JSON validation failed$/);

/** Returns whether the output that Claude Code quotes in `message` has `hookSpecificOutput` without `hookEventName`. */
function lacksEventName({ message = '' }: Failure): boolean {
  if (message.includes('missing required field "hookEventName"')) return true;
  const output = /(?:output was|ignored this deny): ([\s\S]*?\})\s*(?:Expected schema|$)/.exec(message)?.[1] ?? '';
  return output.includes('"hookSpecificOutput"') && !output.includes('"hookEventName"');
}

/** The rules for output that Claude Code rejected or ignored. */
const OUTPUT_RULES: DiagnosisRule[] = [
  {
    matchesFailure: lacksEventName,
    likelyCause: 'its hookSpecificOutput has no hookEventName, so Claude Code discarded the decision.',
    fix: `Add the hook's event to hookSpecificOutput, as in "hookEventName": "PreToolUse".`,
  },
  {
    matchesFailure: createMessageMatcher(/^Failed to run: Hook returned incorrect event name/),
    likelyCause: 'its hookEventName is not the event that it ran on, so Claude Code discarded its output.',
    fix: 'Set hookEventName to the hook_event_name of its input.',
  },
  {
    matchesFailure: createMessageMatcher(/output was: \{[^{}]*"decision": ?"(?:deny|allow|ask)"/),
    likelyCause: 'its top-level "decision" has a value that is valid only for permissionDecision.',
    fix: 'Put the decision in hookSpecificOutput, as in {"hookEventName": "PreToolUse", "permissionDecision": "deny"}.',
  },
  {
    matchesFailure: createMessageMatcher(/^Hook output looks like a JSON object but is not valid JSON/),
    likelyCause: 'its output is not valid JSON.',
    fix: 'Print one JSON object and nothing else, and build it with a JSON encoder such as jq.',
  },
  {
    matchesFailure: createMessageMatcher(/^HTTP hook must return /),
    likelyCause: 'its server responded with a body that is not valid JSON.',
    fix: 'Check that its URL reaches the right server, and respond with one JSON object.',
  },
  {
    matchesFailure: createRuleMatcher('ignored-deny'),
    likelyCause: 'it denied the call in a form that Claude Code does not read.',
    fix: 'Print only the JSON, with the decision in hookSpecificOutput; or exit 2, with the reason on stderr.',
  },
];

const TIMEOUT_DIAGNOSIS: Diagnosis = {
  likelyCause: 'it ran longer than its limit, or waited for a service that did not respond.',
  fix: 'Make it faster or raise its "timeout". If it calls a service, give that request a shorter timeout and exit 2 when it expires.',
};
const ASYNC_DIAGNOSIS: Diagnosis = {
  likelyCause: 'Claude Code does not wait for an async hook, so it cannot deny a call.',
  fix: 'Remove "async" and "asyncRewake".',
};
const MAX_QUOTE_LENGTH = 240;

/** Returns a diagnosis that quotes the decisive line of the error and states no cause. */
function createUnknownDiagnosis({ cause, message = '', exitCode }: Failure): Diagnosis {
  const quotedLine = truncateAtWord(findDecisiveLine(message) ?? message.split(/\r?\n/, 1).join(), MAX_QUOTE_LENGTH);
  const silentExit = exitCode ? `It exited with code ${exitCode} and no message.` : 'No error message was recorded.';
  return {
    likelyCause: `unknown. ${quotedLine ? `The error was: "${quotedLine}".` : silentExit}`,
    fix:
      cause === 'bad-output'
        ? 'Print one JSON object and nothing else, with the decision in hookSpecificOutput.'
        : `Run the hook's command yourself to reproduce the error. ${EXIT_2_ADVICE}`,
    quotedLine,
  };
}

/** Returns the most likely cause of `failure` and its fix, based only on the records. */
export function diagnoseFailure(failure: Failure, context: RunContext = {}): Diagnosis {
  if (isModelOutputFailure(failure)) return MODEL_OUTPUT_DIAGNOSIS;
  if (failure.cause === 'async') return ASYNC_DIAGNOSIS;
  if (failure.rule === 'timed-out') return TIMEOUT_DIAGNOSIS;
  const findRule = (rules: DiagnosisRule[]) => rules.find(({ matchesFailure }) => matchesFailure(failure));
  const diagnosis =
    failure.cause === 'bad-output'
      ? findRule(OUTPUT_RULES)
      : (findRule(STARTUP_RULES) ?? findPathDiagnosis(failure, context) ?? findRule(RUNTIME_RULES));
  return diagnosis ?? (failure.cause === 'timeout' ? TIMEOUT_DIAGNOSIS : createUnknownDiagnosis(failure));
}

/** Rewrites Claude Code's error for a program that it could not spawn as the equivalent error of a shell. */
function formatSpawnError(message: string): string {
  const program = /ENOENT.*spawn '([^']+)'/.exec(message)?.[1];
  return program ? `sh: ${program}: not found` : '';
}

/** A hook that started can print "No such file" about any file, so only a proven relative path counts for it. */
function findPathDiagnosis({ cause, spawn, message = '' }: Failure, context: RunContext): Diagnosis | undefined {
  const diagnosis = diagnoseMissingPath(spawn ? formatSpawnError(message) : message, context);
  return cause === 'failed-to-start' || diagnosis?.isConclusive ? diagnosis : undefined;
}
