import { getProgramName } from '../shell/command.ts';
import { parseShell } from '../shell/parse-shell.ts';

/** The script or program that a hook's command runs. */
export interface EntryPoint {
  /** The script, package or program. For inline code, this is the first program that the code uses. */
  path: string;
  args: string[];
  /** Whether the hook's logic is in the command itself rather than in a separate script or tool. */
  isInline: boolean;
  /** Whether the command also runs a script whose name differs only in its extension, as for another operating system. */
  hasPlatformVariant?: boolean;
}

const compileWordPattern = (words: string) => new RegExp(`^(?:${words.trim().split(/\s+/).join('|')})$`, 'i');

/** Matches the programs that launch another program. `RUN_SUBCOMMAND_PATTERN` matches their subcommands. */
const LAUNCHER_PATTERN =
  compileWordPattern(String.raw`(?:ba|z|da|k)?sh node nodejs bun bunx deno npx npm pnpm pnpx yarn tsx ts-node
  python[\d.]* py uv uvx pipx poetry ruby perl php lua go pwsh powershell cmd osascript java dotnet bundle mise asdf pipenv pdm conda`);
const CONTAINER_RUNTIME_PATTERN = compileWordPattern('docker podman nerdctl');
const RUN_SUBCOMMAND_PATTERN = compileWordPattern('run exec dlx tool x /c');
const SETUP_BUILTIN_PATTERN =
  compileWordPattern(String.raw`cd pushd test \[\[? export set unset source \. command which type hash nvm : true
  false exit return read local declare trap eval sleep`);
const COMMON_UTILITY_PATTERN =
  compileWordPattern(`cat echo printf jq yq [ef]?grep rg sed awk tr cut head tail tee wc sort uniq date mkdir touch
  rm cp mv ls find dirname basename pwd realpath readlink base64 curl wget git env logger kill`);
const SCRIPT_EXTENSION_PATTERN = /\.(?:(?:ba|z)?sh|[cm]?[jt]s|py|rb|pl|php|lua|go|ps1|cmd|bat|jar|dll)$/i;
const INLINE_CODE_OPTION_PATTERN = compileWordPattern(
  '-[a-z]{0,2}[ce] -p --eval --print -Command -EncodedCommand eval -',
);
/** Matches options that take no value. The word after any other option may be its value, which may be a secret. */
const BOOLEAN_OPTION_PATTERN = compileWordPattern(
  '-[yqumsSx] --(?:yes|quiet|silent|script|bun|no-[a-z-]+) -NoProfile -File --',
);
const NON_ENTRY_OPTION_PATTERN = compileWordPattern(
  '-r --(?:require|import|loader|config|env-file) .*(?:token|key|secret|pass|auth).*',
);
export const MAX_COMMAND_LENGTH = 20_000;

export const isLauncher = (program: string): boolean => LAUNCHER_PATTERN.test(program);

/** Returns whether `program` is a well-known interpreter or utility. */
export const isStandardProgram = (program: string): boolean =>
  isLauncher(program) || COMMON_UTILITY_PATTERN.test(program);

export function findEntryPoint(command: string): EntryPoint {
  // A backslash before a letter is treated as a Windows path separator, not as an escape.
  const line = command.slice(0, MAX_COMMAND_LENGTH).replace(/\\(?=[\w.])/g, '/');
  const { commands } = parseShell(line, { keepsUnknownExpansions: true });
  const parents = new Set(commands.map(({ parent }) => parent));
  const leafCommands = commands.filter(
    (simpleCommand) => !parents.has(simpleCommand) && !simpleCommand.callsFunction && simpleCommand.words.length > 0,
  );
  const entryPoints = [
    ...leafCommands.filter((simpleCommand) => !simpleCommand.isInSubstitution),
    ...leafCommands.filter((simpleCommand) => simpleCommand.isInSubstitution),
  ].map(({ words }) => parseEntryPoint(words));
  const [externalEntryPoints, nonSetupEntryPoints] = [
    entryPoints.filter(({ isInline }) => !isInline),
    entryPoints.filter(({ path }) => !SETUP_BUILTIN_PATTERN.test(path)),
  ];
  const sourceCommand = leafCommands.find(
    ({ words }) => /^(?:source|\.)$/.test(words[0] ?? '') && SCRIPT_EXTENSION_PATTERN.test(words[1] ?? ''),
  );
  const [script, ...otherScripts] = externalEntryPoints.filter(({ path }) => SCRIPT_EXTENSION_PATTERN.test(path));
  if (script && otherScripts.some(({ path }) => isPlatformVariant(path, script.path)))
    return { ...script, hasPlatformVariant: true };
  return (
    script ??
    externalEntryPoints[0] ??
    nonSetupEntryPoints.find(({ path }) => path !== 'cat') ??
    nonSetupEntryPoints[0] ??
    (sourceCommand ? parseEntryPoint(sourceCommand.words.slice(1)) : { path: 'sh', args: [], isInline: true })
  );
}

export const removeScriptExtension = (path: string): string => path.replace(SCRIPT_EXTENSION_PATTERN, '');

const isPlatformVariant = (path: string, otherPath: string) =>
  path !== otherPath && removeScriptExtension(path) === removeScriptExtension(otherPath);

function parseEntryPoint([firstWord = '', ...args]: string[]): EntryPoint {
  const path = /^\$\{\w+:?-([^{}]+)\}$/.exec(firstWord)?.[1] ?? firstWord;
  const program = getProgramName(path);
  if (LAUNCHER_PATTERN.test(program))
    return parseLauncherArguments(args) ?? { path: program, args: [], isInline: true };
  if (CONTAINER_RUNTIME_PATTERN.test(program) && args[0] === 'run')
    return parseContainerArguments(args.slice(1)) ?? { path, args, isInline: false };
  if (SETUP_BUILTIN_PATTERN.test(path) || COMMON_UTILITY_PATTERN.test(program))
    return { path: program, args: [], isInline: true };
  return isFileName(program) ? { path, args, isInline: false } : { path: 'sh', args: [], isInline: true };
}

function parseLauncherArguments(words: string[]): EntryPoint | undefined {
  for (const [index, word] of words.entries()) {
    if (INLINE_CODE_OPTION_PATTERN.test(word) && !SCRIPT_EXTENSION_PATTERN.test(words[index + 1] ?? ''))
      return undefined;
    if (word.startsWith('-') || RUN_SUBCOMMAND_PATTERN.test(word) || LAUNCHER_PATTERN.test(word)) continue;
    const previousWord = words[index - 1] ?? '';
    const mayBeValue = /^-[^=]*$/.test(previousWord) && !BOOLEAN_OPTION_PATTERN.test(previousWord);
    if (mayBeValue && (!SCRIPT_EXTENSION_PATTERN.test(word) || NON_ENTRY_OPTION_PATTERN.test(previousWord))) continue;
    return isFileName(getProgramName(word)) ? { path: word, args: words.slice(index + 1), isInline: false } : undefined;
  }
  return undefined;
}

/** Returns the image in the arguments of `docker run`, without its tag. */
function parseContainerArguments(words: string[]): EntryPoint | undefined {
  const takesValue = (word = '') =>
    /^-[^=]*$/.test(word) && !/^(?:-[itd]+|--(?:rm|init|interactive|read-only))$/.test(word);
  const imageIndex = words.findIndex((word, index) => !word.startsWith('-') && !takesValue(words[index - 1]));
  const path = words[imageIndex]?.replace(/(?::[\w.-]+)?(?:@sha256:\w+)?$/, '') ?? '';
  return isFileName(getProgramName(path)) ? { path, args: words.slice(imageIndex + 1), isInline: false } : undefined;
}

const isFileName = (name: string) => /^[\p{L}\p{N}_.@][\p{L}\p{N}_.@^~+ -]*$/u.test(name);

/**
 * Returns the leading arguments that look like a subcommand or a script. No other argument may appear in a hook's name.
 */
export function getSubcommandWords({ args }: EntryPoint): string[] {
  const endIndex = args.findIndex(
    (word) => !/^[a-z]{1,12}(?:-[a-z]{1,12}){0,3}$/.test(word) && !SCRIPT_EXTENSION_PATTERN.test(word),
  );
  return args.slice(0, endIndex < 0 ? undefined : endIndex).map((word) => getProgramName(word));
}
