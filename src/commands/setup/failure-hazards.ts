// Conditions under which a guard fails on calls that it should allow. `"onFailure": "block"` would deny all of them.
import { changesDirectory, findRelativePath, type GuardSource, listGuardSources } from '../../audit/guard-sources.ts';
import { sourcesOtherFile } from '../../audit/source-text.ts';
import { getNormalizedCommand } from '../../hooks/normalize-command.ts';
import type { HookInspection } from '../../settings/inspect-hooks.ts';
import { UNKNOWN_EXPANSION } from '../../shell/command.ts';

export interface FailureHazard {
  message: string;
  fix: string;
}

const PROJECT_PATH_FIX = 'Start the path with the value of CLAUDE_PROJECT_DIR, or write an absolute path.';
const MAX_FINAL_STATEMENT_LENGTH = 1000;
/** Matches a final `TEST && DENIAL`, whose exit code is that of `TEST` when the call is allowed. */
const FINAL_AND_LIST_PATTERN =
  /&&\s*(?:exit 2|(?:echo|printf) '[^']*"(?:deny|block|ask)"[^']*'|[{(](?:[^{}]|\$\{[^{}]*\})*\bexit 2[;\s]*[})])[;\s]*$/;
/** Matches a command that looks up its task or module from the working directory. */
const TASK_RUNNER_PATTERN = /(?:^|[;&|] *)((?:npm|pnpm|yarn) run|make|just|python[\d.]* -m(?! json\.tool)) /;
const REQUIRED_VARIABLE_PATTERN = /\$\{([A-Z]\w*):?\?|\benviron\[["'](\w+)["']\](?!\s*=[^=])/g;
const NOUNSET_PATTERN = /^set (?:-[a-z]+ )*(?:-[a-z]*u|-o nounset)/m;
/** Matches the variables that the shell, a login session or Claude Code provides. */
const PROVIDED_VARIABLE_PATTERN =
  /^(?:CLAUDE_PROJECT_DIR|HOME|PATH|PWD|OLDPWD|USER|SHELL|IFS|E?UID|PPID|RANDOM|SECONDS|LINENO|REPLY|OPTARG|OPTIND|OSTYPE|HOSTNAME|FUNCNAME|PIPESTATUS|BASH\w*|NF|NR)$/;

/** Returns the first hazard of a hook that the audit does not report. `env` is the `env` of its settings. */
export function findFailureHazard(inspection: HookInspection, env: Record<string, string>): FailureHazard | undefined {
  if (inspection.hook.handler.type !== 'command') return undefined;
  const sources = listGuardSources(inspection);
  return (
    findTargetHazard(inspection) ??
    sources
      .values()
      .map(
        (source) =>
          findFinalTestHazard(source) ??
          (changesDirectory(inspection) ? undefined : findDirectoryHazard(source)) ??
          findVariableHazard(source, sources, env),
      )
      .find(Boolean)
  );
}

function findTargetHazard({ hook, targets }: HookInspection): FailureHazard | undefined {
  const command = getNormalizedCommand(hook);
  if (hook.source.scope === 'user' && /CLAUDE_PROJECT_DIR(?::-[^}]*)?\}?"?\//.test(command))
    return {
      message:
        'It runs in every project but needs a file under CLAUDE_PROJECT_DIR, so it fails in a project without that file.',
      fix: "Move the script to ~/.claude/hooks, or move the hook to the project's settings.",
    };
  if (targets.some(({ word }) => word.includes(UNKNOWN_EXPANSION)))
    return {
      message:
        "Its path depends on a variable that the settings do not set, or on a command's output, so it may not start in every session or directory.",
      fix: `${PROJECT_PATH_FIX} A variable can be set under "env" in the settings.`,
    };
  const unusableTarget = targets.find(({ state }) => state.kind !== 'valid' && state.kind !== 'unknown');
  return (
    unusableTarget && {
      message: `It refers to ${unusableTarget.word}, which is missing or cannot run.`,
      fix: 'Install or restore it, or remove it from the command.',
    }
  );
}

function findFinalTestHazard({ label, code, isShell }: GuardSource): FailureHazard | undefined {
  if (!isShell || !FINAL_AND_LIST_PATTERN.test(code.trimEnd().slice(-MAX_FINAL_STATEMENT_LENGTH))) return undefined;
  return {
    message: `${label} ends with a test and &&, so it exits 1 for each call that it allows. Claude Code counts that as a failure.`,
    fix: 'Add a final "exit 0".',
  };
}

function findDirectoryHazard({ label, code, isShell }: GuardSource): FailureHazard | undefined {
  const taskRunner = isShell && TASK_RUNNER_PATTERN.exec(code)?.[1];
  if (taskRunner && !/\bcd /.test(code))
    return {
      message: `${label} runs ${taskRunner}, which may fail once the session changes directory with cd.`,
      fix: 'Put cd "$CLAUDE_PROJECT_DIR" && before it.',
    };
  const relativePath = findRelativePath({ code, isShell });
  if (!relativePath) return undefined;
  return {
    message: `${label} needs the relative path ${relativePath}, which is not found once the session changes directory with cd.`,
    fix: PROJECT_PATH_FIX,
  };
}

function findVariableHazard(
  { label, code, isShell }: GuardSource,
  allSources: GuardSource[],
  env: Record<string, string>,
): FailureHazard | undefined {
  // A sourced file may assign any variable.
  if (isShell && sourcesOtherFile(code)) return undefined;
  const requiredNames = Array.from(code.matchAll(REQUIRED_VARIABLE_PATTERN), (match) => match[1] ?? match[2] ?? '');
  if (isShell && NOUNSET_PATTERN.test(code)) {
    const expandedCode = code.replace(/(?<!\\)"(?:[^"\\]|\\.)*"|'[^']*'/gs, (text) => (text[0] === '"' ? text : ''));
    for (const [, name = ''] of expandedCode.matchAll(/(?<!\\)\$\{?([A-Z][A-Z\d_]*)\b(?!:?[-=+])/g))
      requiredNames.push(name);
  }
  // An occurrence that is not a required read is an assignment, a default value or a test for the variable.
  const handledNames = new Set(
    allSources.flatMap(
      ({ code: sourceCode }) =>
        sourceCode.replace(REQUIRED_VARIABLE_PATTERN, '').match(/(?<![\w${])\w+|(?<=\$\{)\w+(?=:?[-=+])/g) ?? [],
    ),
  );
  const unsetName = requiredNames.find(
    (name) => !(name in env) && !handledNames.has(name) && !PROVIDED_VARIABLE_PATTERN.test(name),
  );
  if (!unsetName) return undefined;
  return {
    message: `${label} fails without the variable ${unsetName}, which the settings do not set.`,
    fix: 'Set it under "env" in the settings, or give it a default value in the script.',
  };
}
