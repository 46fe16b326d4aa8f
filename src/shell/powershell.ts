import { type CommandLine, EFFECT_SHELL_OPTIONS, getProgramName, type SimpleCommand } from './command.ts';
import { parseShell } from './parse-shell.ts';

/**
 * Matches here-strings, strings, comments, the start of an assignment, and characters that differ in meaning in Bash.
 */
const TOKEN_PATTERN =
  /@'.*?(?:\n'@|$)|@".*?(?:\n"@|$)|'[^']*'?|"(?:`.|[^"`])*"?|(?<!\S)#[^\n]*|\$(?:env:)?\w+ ?= ?|\$env:|`.|\$?\(|(?<![>&])&(?![&\d])|[\\{}]/gis;

const UNIX_EQUIVALENTS: [RegExp, string][] = [
  [/^(?:remove-item|ri|rm|del|erase|rd|rmdir)$/, 'rm'],
  [/^(?:get-content|gc|type|cat)$/, 'cat'],
  [/^(?:set-content|add-content|clear-content|out-file|new-item|tee-object|ni|ac)$/, 'tee'],
  [/^(?:copy-item|copy|cpi|cp)$/, 'cp'],
  [/^(?:move-item|rename-item|move|ren|mi|mv)$/, 'mv'],
  [/^(?:invoke-webrequest|invoke-restmethod|iwr|irm)$|\.downloadstring/, 'curl'],
  [/^(?:invoke-expression|iex)$/, 'iex'],
];

/**
 * Parses a PowerShell or `cmd` command line into the equivalent Unix commands. `line` is translated to Bash syntax and
 * parsed as Bash, which is accurate enough only to identify programs and their arguments.
 */
export function parsePowerShell(line: string): CommandLine {
  const bashLine = line
    .replace(TOKEN_PATTERN, toBashToken)
    .replace(/\b(?:set-location|push-location)(?: -path)?\b/gi, 'cd');
  const { commands, parseError } = parseShell(bashLine.replace(/\|\s*;/g, ';'), EFFECT_SHELL_OPTIONS);
  for (const command of commands) command.words = toUnixWords(command);
  return { commands, parseError: parseError === 'syntax' ? undefined : parseError };
}

function toBashToken(token: string): string {
  if (token.startsWith('@')) return `'${token.slice(3, -3).replaceAll("'", '')}'`;
  if (token.startsWith("'")) return token.replaceAll('\\', '/');
  if (token.startsWith('"'))
    return token
      .replaceAll('\\', '/')
      .replaceAll('`', '\\')
      .replace(/\$env:/gi, '$');
  if (token.startsWith('#')) return '';
  if (token.startsWith('`')) return `\\${token.slice(1)}`;
  if (/^\$.*=/.test(token)) return `${/^\$env:/i.test(token) ? 'export ' : ''}${/(\w+) ?=/.exec(token)?.[1]}=`;
  if (token.endsWith('(')) return '$( ';
  if (token === '\\') return '/';
  if (token === '&') return ' ';
  return token.startsWith('$') ? '$' : '\n';
}

function toUnixWords({ words }: SimpleCommand): string[] {
  const name = /\.downloadstring/i.test(words[0] ?? '') ? '.downloadstring' : getProgramName(words[0]).toLowerCase();
  const program = UNIX_EQUIVALENTS.find(([cmdletPattern]) => cmdletPattern.test(name))?.[1];
  if (!program) return words;
  if (words.some((word) => /^-whatif$/i.test(word))) return ['echo'];
  const flags: string[] = [];
  const operands: string[] = [];
  for (let index = 1; index < words.length; index++) {
    const word = words[index] as string;
    if (/^(?:-r(?:ec\w*|f)?|\/s)$/i.test(word)) flags.push('-r');
    else if (/^-outfile$/i.test(word)) flags.push('-o', words[++index] ?? '');
    else if (/^-(?:value|encoding|erroraction|ea|itemtype|filter|include|exclude|tail|totalcount)$/i.test(word))
      index++;
    else if (!/^-|^\/\w$/.test(word)) operands.push(...word.split(',').filter(Boolean));
  }
  // For cmdlets that map to `tee`, the operands after the path are the content to write.
  return [program, ...flags, ...(program === 'tee' ? operands.slice(0, 1) : operands)];
}
