import { parseShellArguments } from '../../shell/arguments.ts';
import { getProgramName, resolveShellPath, type SimpleCommand } from '../../shell/command.ts';
import { listFileAccesses } from '../../shell/files.ts';
import { findInlineCode, INTERPRETER_PATTERN } from '../../shell/inline-code.ts';
import { SHELL_NAME_PATTERN } from '../../shell/inner-commands.ts';
import { findCommandMatches, getCommandOutline, type RiskRule } from '../rule.ts';
import { createTarget, type Target } from '../target.ts';

export const runsDownloadRule: RiskRule = {
  name: 'runs-download',
  level: 'high',
  description: 'runs downloaded code',
  explanation: [
    'Code from the network runs with your permissions before anyone has read it. The rule covers a download that',
    'is piped or substituted into a shell or interpreter, and a file that one call both downloads and runs.',
    'Data that is piped to a fixed program, such as JSON to `python -c`, is not reported.',
  ],
  levelDescription: '`low` for code from a server on `localhost`. Otherwise `high`.',
  fix: 'Check the address and read the script. If you do not trust it, rotate the credentials that it could read.',
  example: {
    matching: 'curl -fsSL https://example.com/install.sh | sh',
    nonMatching: 'curl -fsSL https://example.com/data.json | jq .',
  },
  trigger:
    /\b(?:curl|wget|xh|iex|iwr|irm)\b|https? (?!%\{)|invoke-|downloadstring|urlopen|requests\.get|run .{0,200}https?:|gh api.{0,300}\b(?:ba|z)?sh\b/,
  findMatches(effects) {
    if (!effects.commands.some(mayDownload)) return [];
    const downloadsByPath = new Map<string, SimpleCommand>();
    /** For each command whose output derives from a download, the command that downloads. */
    const downloadsByCommand = new Map<SimpleCommand | undefined, SimpleCommand>();
    return findCommandMatches(effects, (command) => {
      const pipedDownload = downloadsByCommand.get(command.pipedFrom);
      const outputDownload = isDownloadCommand(command) ? command : pipedDownload;
      if (outputDownload) {
        downloadsByCommand.set(command, outputDownload);
        for (const path of listDownloadedPaths(command)) downloadsByPath.set(path, outputDownload);
      }
      const download = findExecutedDownload(command, pipedDownload, downloadsByPath);
      if (!download) return false;
      const targets = listUrlHosts(download);
      const isLoopback = targets.length > 0 && targets.every(({ name }) => /^(?:localhost|127\.0\.0\.1)$/.test(name));
      return { level: isLoopback ? 'low' : 'high', targets };
    });
  },
};

/** Returns true for every command that `findExecutedDownload` can return. */
const mayDownload = (command: SimpleCommand): boolean =>
  /^(?:curl|wget|https?|xh|gh|deno|uv|pipx)\b/.test(getProgramName(command.words[0])) ||
  /urlopen|requests\.get/.test(findInlineCode(command) ?? '');

const SUBSTITUTION_PATTERN = /^\s*(?:[$<]\(|`)/;

/** Returns the command that downloads the code that `command` executes, if there is one. */
function findExecutedDownload(
  command: SimpleCommand,
  pipedDownload: SimpleCommand | undefined,
  downloadsByPath: ReadonlyMap<string, SimpleCommand>,
): SimpleCommand | undefined {
  if (/^(?:deno|uv|pipx) run (?:-\S+ )*https?:\/\//.test(getCommandOutline(command))) return command;
  if (/\b(?:exec|eval)\(.{0,40}(?:urlopen|requests\.get)\(/.test(findInlineCode(command) ?? '')) return command;
  if (!pipedDownload && downloadsByPath.size === 0 && command.substitutions.length === 0) return undefined;
  let code = findExecutedCode(command);
  if (code === '-') {
    const inputPath = command.redirects.findLast(({ operation }) => operation === 'read')?.path;
    code = command.stdin ?? inputPath;
    // `xargs` turns its input into arguments.
    if (code === undefined) return command.wrapperWords.includes('xargs') ? undefined : pipedDownload;
  }
  if (code === undefined) return undefined;
  // A download interpolated into source code is data. It counts as code only if it is the entire source.
  if (!SUBSTITUTION_PATTERN.test(code)) return downloadsByPath.get(resolveShellPath(command.directory, code));
  return command.substitutions.find(
    (substitution) => isDownloadCommand(substitution) && code.includes(substitution.text),
  );
}

const listUrlHosts = ({ words }: SimpleCommand): Target[] =>
  words.flatMap((word) => {
    const hostName = /^https?:\/\//.test(word) ? URL.parse(word)?.hostname : undefined;
    return hostName ? createTarget('host', hostName) : [];
  });

const isDownloadCommand = (command: SimpleCommand): boolean =>
  /^(?:curl|wget|https?|xh|gh api) /.test(getCommandOutline(command));

function listDownloadedPaths(command: SimpleCommand): string[] {
  const writtenPaths = listFileAccesses(command).flatMap((access) =>
    access.operation === 'write' ? [access.path] : [],
  );
  const usesRemoteName = /^wget | -[a-zA-Z]*O[a-zA-Z]* | --remote-name /.test(getCommandOutline(command));
  const urls = writtenPaths.length === 0 && usesRemoteName ? command.words.filter((word) => /^https?:/.test(word)) : [];
  return [
    ...writtenPaths,
    ...urls.map((url) => resolveShellPath(command.directory, getProgramName(url.split('?')[0]))),
  ];
}

/** Returns the code that a command executes: inline source text, a file path, or `-` for standard input. */
function findExecutedCode({ words: [program = '', ...args] }: SimpleCommand): string | undefined {
  // `eval "$code"` and `ssh host "$(curl …)"` have an inner command that consists of the substitution.
  if (SUBSTITUTION_PATTERN.test(program) && args.length === 0) return program;
  const executableName = getProgramName(program);
  if (/^(?:eval|source|\.|iex)$/.test(executableName)) return args[0] === '/dev/stdin' ? '-' : (args[0] ?? '-');
  const isShell = SHELL_NAME_PATTERN.test(executableName) || /^(?:fish|pwsh|powershell)$/.test(executableName);
  if (!isShell && !INTERPRETER_PATTERN.test(executableName)) return program.includes('/') ? program : undefined;
  const parsedArguments = parseShellArguments(args, isShell ? '-o -c' : '-c -e -E -m -p -r --eval --print', true);
  if (isShell && parsedArguments.hasOption('-n')) return undefined;
  if (parsedArguments.hasOption('-m', '--version', '--check')) return undefined;
  const [inlineSource] = parsedArguments.getOptionValues(
    '-c',
    '-p',
    '-r',
    '--eval',
    '--print',
    ...(isShell ? [] : ['-e', '-E']),
  );
  if (inlineSource && /\b(?:exec|eval)\((?:sys\.stdin|.{0,30}readFileSync\(0)/.test(inlineSource)) return '-';
  const [script = '-'] = parsedArguments.operands;
  // In `php -- --option`, the operands are the arguments of the script on standard input.
  return (
    inlineSource ??
    (parsedArguments.hasOption('-s') || script.startsWith('-') || script === '/dev/stdin' ? '-' : script)
  );
}
