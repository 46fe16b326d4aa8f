import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, resolve } from 'node:path';
import { UNKNOWN_EXPANSION } from '../shell/command.ts';
import { parseShell } from '../shell/parse-shell.ts';
import { type HookTarget, inspectTarget, isShellScript, type TargetSearchContext } from './inspect-target.ts';
import { type Invocation, listShellInvocations } from './invocations.ts';

/** A program or file that a hook's script requires and that does not exist. */
export interface MissingDependency {
  script: string;
  /** The program name or file path. */
  name: string;
}

const SCRIPT_PATH_REGEX_SOURCE = String.raw`"?\$(?:0|\{0\}|BASH_SOURCE|\{BASH_SOURCE(?:\[0\])?(?::-\$0)?\})"?`;
/** Patterns for the common shell expressions that compute the script's directory. They are applied in order. */
const SCRIPT_DIRECTORY_PATTERNS = [
  new RegExp(String.raw`\$\(dirname (?:-- )?${SCRIPT_PATH_REGEX_SOURCE}\)|\$\{(?:0|BASH_SOURCE(?:\[0\])?)%/\*\}`, 'g'),
  /\$\( ?(?:CDPATH= ?)?cd (?:-P |-- )?"?\$\{UNGATED_SCRIPT_DIRECTORY\}"? ?(?:&?>\/dev\/null (?:2>&1 )?)?(?:&&|;) pwd(?: -P)? ?\)/g,
];
/** Matches `command -v jq || exit 0` and the equivalent `if`. Without that program, the script skips all its checks. */
const EXIT_IF_MISSING_PATTERN =
  /^(?:(?:command -v|which) ([\w.-]+)[ >&\w/]*\|\| |if ! (?:command -v|which) ([\w.-]+)[ >&\w/]*;? *(?:\n *)?then\s+(?:(?:echo|printf|#).*\n\s*){0,4})exit 0\b/gm;
/** Matches programs that parse or evaluate the hook's input. They are required even in a conditional branch. */
const ESSENTIAL_PROGRAM_PATTERN = /^(?:jq|yq|python3?|node|perl|rg|gitleaks|trufflehog|detect-secrets|semgrep|opa)$/;
const NOTIFIER_PATTERN = /^(?:afplay|paplay|aplay|say|osascript|notify-send|terminal-notifier)$/;
const RULE_LIST_PATTERN = /rules|polic|pattern|protected|forbidden|(?:block|deny|black)(?:ed|[-_]?list)/i;
const SOURCE_COMMAND_PATTERN = /^(?:source|\.) [^\n|&;]*\/([\w.-]+)"?$/gm;
const MAX_LIBRARY_COUNT = 8;
const RELATIVE_IMPORT_PATTERN =
  /^(?:import|const|let|var|\})[^\n(]{0,300}?(?:from |require\()['"](\.\.?\/[^'"\n]+)['"]/gm;
const MODULE_EXTENSIONS = ['', '.js', '.cjs', '.mjs', '.ts', '.json'];

/** Returns the direct dependencies of a script that are missing. Transitive dependencies are not checked. */
export function findMissingDependencies(
  { path: script, text }: HookTarget,
  searchContext: TargetSearchContext,
): MissingDependency[] {
  if (script === undefined || text === undefined) return [];
  if (isShellScript(script, text)) return findMissingShellDependencies(script, text, searchContext);
  const importMatches = /\.[cm]?js$/.test(script) ? [...text.matchAll(RELATIVE_IMPORT_PATTERN)] : [];
  return importMatches
    .map(([, path = '']) => resolve(dirname(script), path))
    .filter((path) => !MODULE_EXTENSIONS.some((extension) => existsSync(path + extension)))
    .map((name): MissingDependency => ({ script, name }));
}

function findMissingShellDependencies(
  script: string,
  text: string,
  searchContext: TargetSearchContext,
): MissingDependency[] {
  const code = inlineMainFunction(inlineLibraries(substituteScriptDirectory(script, text), searchContext));
  const { invocations } = listShellInvocations(code, searchContext.variables);
  const essentialPrograms = new Set(
    [...code.matchAll(EXIT_IF_MISSING_PATTERN)].map(
      ([, inlineFormProgram, ifFormProgram]) => inlineFormProgram ?? ifFormProgram,
    ),
  );
  const hasProgramLookup = /\b(?:command -v|which|type|hash) /.test(code);
  const isEssential = (word: string) =>
    essentialPrograms.has(word) || (!hasProgramLookup && ESSENTIAL_PROGRAM_PATTERN.test(word));
  const isRequired = ({ word, isOptional, role }: Invocation) =>
    role !== 'directory' && !NOTIFIER_PATTERN.test(word) && (!isOptional || isEssential(word));
  const requiredInvocations = new Map(
    invocations.filter(isRequired).map((invocation) => [invocation.word, invocation]),
  );
  const missingPrograms = [...requiredInvocations.values()].flatMap((invocation) => {
    const { state, isRelative, path, word, isFailureSuppressed, role } = inspectTarget(invocation, searchContext);
    // A command whose failure is suppressed by `|| true` is auxiliary, such as logging or a version manager, unless it
    // is `jq` or one of the hook's files.
    const isHookFile =
      word.startsWith(dirname(dirname(script))) || word.startsWith(`${searchContext.variables.CLAUDE_PROJECT_DIR}/`);
    const isAuxiliary = isFailureSuppressed && (role === 'program' ? word !== 'jq' : !isHookFile);
    const dependency = state.kind === 'not-installed' ? state.program : state.kind === 'missing' && !isRelative && path;
    return dependency && !isAuxiliary ? dependency : [];
  });
  return [...missingPrograms, ...findMissingRuleLists(code, searchContext)].map(
    (name): MissingDependency => ({ script, name }),
  );
}

/** Replaces each expression for the directory of `script` with a variable, which a new first line assigns. */
function substituteScriptDirectory(script: string, text: string): string {
  const code = SCRIPT_DIRECTORY_PATTERNS.reduce(
    (currentCode, pattern) => currentCode.replace(pattern, () => `\${UNGATED_SCRIPT_DIRECTORY}`),
    text,
  );
  return `UNGATED_SCRIPT_DIRECTORY='${dirname(script).replaceAll("'", `'\\''`)}'\n${code}`;
}

/** Replaces each `source` line with the library's text, so that its functions and PATH changes are analyzed. */
function inlineLibraries(code: string, searchContext: TargetSearchContext): string {
  if (!code.match(SOURCE_COMMAND_PATTERN)) return code;
  const scriptInvocations = listShellInvocations(code, searchContext.variables).invocations.filter(
    ({ role }) => role === 'script',
  );
  const [directoryAssignment] = code.split('\n', 1);
  let remainingCount = MAX_LIBRARY_COUNT;
  return code.replace(SOURCE_COMMAND_PATTERN, (line, name) => {
    const invocation = remainingCount-- > 0 && scriptInvocations.find(({ word }) => basename(word) === name);
    const { path, text } = invocation ? inspectTarget(invocation, searchContext) : {};
    return path && text !== undefined ? `${substituteScriptDirectory(path, text)}\n${directoryAssignment}` : line;
  });
}

/** Replaces the call to `main` with its body. Commands in functions count as conditional, but `main` always runs. */
function inlineMainFunction(code: string): string {
  const headerMatch = /^(?:function )?main ?\(\) ?\{\n/m.exec(code);
  const [body] = headerMatch ? code.slice(headerMatch.index + headerMatch[0].length).split(/^\}$/m, 1) : [];
  return body ? code.replace(/^main(?: "\$@")?$/m, () => body) : code;
}

/** Returns the missing pattern files that `grep -f` or a loop reads and that `code` neither tests for nor writes. */
function findMissingRuleLists(code: string, { variables }: TargetSearchContext): string[] {
  if (!RULE_LIST_PATTERN.test(code)) return [];
  const [readPaths, providedPaths] = [new Set<string>(), new Set<string>()];
  for (const { words, redirects } of parseShell(code, { variables }).commands) {
    const isGrep = /^[ef]?grep$/.test(words[0] ?? '');
    for (const [index, word] of words.entries())
      (isGrep && /^-[a-zA-Z]*f$/.test(words[index - 1] ?? '') ? readPaths : providedPaths).add(word);
    for (const redirect of redirects) (redirect.operation === 'read' ? readPaths : providedPaths).add(redirect.path);
  }
  const isRuleListPath = (path: string) =>
    isAbsolute(path) && !path.includes(UNKNOWN_EXPANSION) && RULE_LIST_PATTERN.test(basename(path));
  return [...readPaths].filter((path) => isRuleListPath(path) && !providedPaths.has(path) && !existsSync(path));
}
