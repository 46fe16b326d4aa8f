import type { HookAliases } from '../calls/hook-aliases.ts';
import type { ConfiguredHook } from '../settings/configured-hook.ts';
import { getProgramName } from '../shell/command.ts';
import { parseShell } from '../shell/parse-shell.ts';
import { findEntryPoint, isLauncher, isStandardProgram, MAX_COMMAND_LENGTH } from './entry-point.ts';
import { isSentence } from './is-sentence.ts';
import {
  computeHashSuffix,
  extractLeadingWords,
  formatCandidateName,
  listCandidateNames,
  SECRET_KEYWORD_PATTERN,
} from './name.ts';

const MAX_DETAIL_COUNT = 25;
const MIN_MESSAGE_WORD_COUNT = 3;
const MAX_MESSAGE_WORD_COUNT = 5;
const FILE_NAME_PATTERN = /^[a-z._][a-z._-]{0,24}\.(?:log|txt|md|jsonl?|ya?ml|toml|wav|aiff|mp3)$/i;
const OPTION_NAME_PATTERN = /^(?:--[a-z]{2,12}(?:-[a-z]{1,12}){0,2}(?==|$)|-[a-zA-Z]$)/;
/** Matches the programs that read a password from standard input, where `echo` may supply it. */
const PASSWORD_READER_PATTERN = /\b(?:sudo|su|gpg|openssl|login|kinit|unlock)\b/;

const MAX_DIRECTORY_LENGTH = 40;

/** Returns `detail` in the spelling that releases 0.3.0 to 0.5.0 print. */
function toLegacyDetail(detail: string): string {
  return detail
    .replace(/^path in (single|double) quotes$/, '$1-quoted')
    .replace(/^path not in quotes$/, 'unquoted')
    .replace(/^run by ([^\s/]+)$/, '$1 from PATH')
    .replace(/^run by \/…\/(\S+)$/, 'explicit path to $1');
}

/**
 * Returns the aliases of the hook that release 0.2.0 names `legacyName`. The descriptions depend only on that hook, so
 * they match whichever other hooks were read.
 */
export function createHookAliases(legacyName: string, command: string, entry?: ConfiguredHook): HookAliases {
  const hashSuffix = computeHashSuffix(command);
  const removeHashSuffix = (name: string) => name.replaceAll(hashSuffix, '');
  const legacyBaseName = removeHashSuffix(legacyName);
  const candidates = listCandidateNames(command, entry);
  const candidate = candidates.find((name) => removeHashSuffix(name.legacyName) === legacyBaseName);
  const baseName = removeHashSuffix(candidate?.baseName ?? legacyBaseName);
  const isShellCommand = entry ? entry.handler.type === 'command' : !isSentence(command) && !/^https?:/i.test(command);
  const details = [
    ...(isShellCommand ? listCommandDetails(command) : []),
    ...(entry ? [`${getProgramName(entry.source.file)}:${entry.source.line}`] : []),
    `command hash ${hashSuffix.slice(1)}`,
  ];
  const descriptiveNames = details.map((detail) => formatCandidateName({ ...candidate, legacyName, baseName }, detail));
  return {
    legacyName,
    descriptiveNames: candidate?.isRecordedText
      ? [formatCandidateName({ ...candidate, baseName }), ...descriptiveNames.slice(-1)]
      : descriptiveNames,
    otherNames: [
      legacyBaseName + hashSuffix,
      ...details.map((detail) => `${legacyBaseName} (${toLegacyDetail(detail)})`),
      ...new Set(candidates.filter(({ qualifier }) => qualifier).map((name) => formatCandidateName(name))),
    ],
  };
}

/** Returns a phrase with the directory of the script `path`, such as `in ~/.claude/hooks`, if that is short. */
function describeDirectory(path: string): string | false {
  const directory = path
    .slice(0, Math.max(0, path.lastIndexOf('/')))
    .replace(/^\$\{?CLAUDE_PROJECT_DIR\}?\//, "the project's ");
  // A URL can contain credentials.
  return (
    /^[^,]{2,}$/.test(directory) &&
    !directory.includes('://') &&
    directory.length <= MAX_DIRECTORY_LENGTH &&
    `in ${directory}`
  );
}

/**
 * Returns the phrases that can distinguish `command` from a similar one, most informative first. No phrase contains an
 * option's value, which may be a secret.
 */
function listCommandDetails(command: string): string[] {
  const { path, args, isInline } = findEntryPoint(command);
  const { commands } = parseShell(command.slice(0, MAX_COMMAND_LENGTH), { keepsUnknownExpansions: true });
  const programs = commands.map(({ words }) => getProgramName(words[0] ?? ''));
  const mayContainSecret = SECRET_KEYWORD_PATTERN.test(command) || PASSWORD_READER_PATTERN.test(command);
  const fileNames = mayContainSecret
    ? []
    : command
        .slice(0, MAX_COMMAND_LENGTH)
        .split(/[\s"'/\\<>;|&()]+/)
        .filter((word) => FILE_NAME_PATTERN.test(word));
  const otherPrograms = programs.filter((program) => program !== path && isStandardProgram(program));
  const usageDetails = [...fileNames, ...otherPrograms].map((word) => `uses ${word}`);
  if (isInline) {
    const messages = commands.flatMap(({ words: [program = '', ...words] }) =>
      /^(?:echo|printf)$/.test(program) ? (findMessageStart(words.join(' '), command) ?? []) : [],
    );
    const details = [...messages.map((message) => `prints: ${message}`), ...usageDetails];
    return details.length > 0 ? [...new Set(details)].slice(0, MAX_DETAIL_COUNT) : ['inline script'];
  }
  const options = args.flatMap((word) => OPTION_NAME_PATTERN.exec(word)?.[0] ?? []);
  const firstWord = commands[0]?.words[0] ?? '';
  const firstProgram = getProgramName(firstWord);
  const launchers = programs.filter(isLauncher).map((program) => `via ${program}`);
  const details = [
    ...options.map((option) => `with ${option}`),
    ...launchers,
    isLauncher(firstProgram) && `run by ${firstWord === firstProgram ? '' : '/…/'}${firstProgram}`,
    ...usageDetails,
    launchers.length === 0 && commands.length === 1 && 'run directly',
    !args.some((word) => word.startsWith('-')) && 'no options',
    describeDirectory(path),
    command.startsWith("'") && 'path in single quotes',
    command.startsWith('"') && 'path in double quotes',
    !/["']/.test(command) && 'path not in quotes',
  ];
  return [...new Set(details.filter((detail) => detail !== false))].slice(0, MAX_DETAIL_COUNT);
}

/** Returns the first words of the sentence in `output`, which is plain text or a hook's JSON output. */
function findMessageStart(output: string, command: string): string | undefined {
  if (PASSWORD_READER_PATTERN.test(command)) return undefined;
  const jsonMessage = /(?:Context|Message|[rR]eason)\\?"\s*:\s*\\?"([^"]*)/.exec(output)?.[1];
  // Plain output may be piped into a program as its credential.
  if (jsonMessage === undefined && SECRET_KEYWORD_PATTERN.test(command)) return undefined;
  const message = (jsonMessage ?? output).slice(0, 200).replace(/^(?:-[neE]+ |%[sb]|\\n|[^\p{L}])+/u, '');
  const text = message.replace(/^\p{Lu}{6,12}(?=[:\s])/u, (word) => word.toLowerCase());
  const words = extractLeadingWords(text)?.replace(/…$/, '').split(' ') ?? [];
  if (words.length < MIN_MESSAGE_WORD_COUNT) return undefined;
  const start = words.slice(0, MAX_MESSAGE_WORD_COUNT).join(' ');
  // Without punctuation, the name can be passed in a comma-separated or quoted option value.
  return start.replace(/[.,:;!?'…]/g, '') + (start.length < text.trimEnd().length ? '…' : '');
}
