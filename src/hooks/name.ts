import type { NoticeReport } from '../calls/read-notice.ts';
import type { ConfiguredHook } from '../settings/configured-hook.ts';
import { getProgramName } from '../shell/command.ts';
import { hashText } from '../transcript/hash.ts';
import { identifySessionHook } from '../transcript/witness.ts';
import { findEntryPoint, getSubcommandWords, removeScriptExtension } from './entry-point.ts';
import type { HookNames } from './hook.ts';
import { isSentence } from './is-sentence.ts';
import { getNormalizedCommand, getRootName, normalizeHookCommand, splitCommandRoot } from './normalize-command.ts';

const MAX_NAME_LENGTH = 40;
/** Matches the directory names that are too generic to identify a hook. */
const GENERIC_DIRECTORY_PATTERN =
  /^(?:dist|src|bin|lib|build|scripts|hooks|home|Users|usr|local|opt|\.[\w-]*|.*[$~\0].*|\d.*|)$/s;
export const SECRET_KEYWORD_PATTERN = /pass|token|secret|key|bearer|credential/i;

/** Matches the label that Claude Code can record in place of a command, such as `command hook 2`. */
const ANONYMOUS_HOOK_PATTERN = /^command hook(?: \d{1,3})?$/;
/** Matches a status message that starts with a label, such as `lint: checking the files`. */
const LABELED_MESSAGE_PATTERN = /^[a-z][a-z-]*: [a-z]/;
const MAX_DIRECTORY_LENGTH = 24;

/** One possible name of a hook. */
export interface CandidateName {
  /** The name in release 0.2.0, such as `shop/guard.sh`. Name collisions are resolved on this form. */
  legacyName: string;
  /** The printed name without its parentheses, such as `guard.sh`. */
  baseName: string;
  /** The phrase that says where the hook is, such as `project shop`. */
  qualifier?: string;
  /** Whether `baseName` is the recorded text, which needs no description to be unique. */
  isRecordedText?: boolean;
}

/** Returns the printed form of a name. A semicolon separates the phrases, because options split values at commas. */
export function formatCandidateName({ baseName, qualifier }: CandidateName, detail?: string): string {
  const phrases = [...new Set([qualifier, detail])].filter(Boolean);
  return phrases.length > 0 ? `${baseName} (${phrases.join('; ')})` : baseName;
}

const getShortestCandidate = (command: string, entry?: ConfiguredHook) =>
  listCandidateNames(command, entry)[0] as CandidateName;

/** Returns the name that `assignHookNames` gave to `hook`, or else its shortest candidate name. */
export function getHookName(hook: ConfiguredHook): string {
  return hook.name ?? formatCandidateName(getShortestCandidate(getNormalizedCommand(hook), hook));
}

/** Returns all the strings by which a filter can match a configured hook. */
export function getHookNames(hook: ConfiguredHook): HookNames {
  const { statusMessage, name, aliases } = hook;
  const command = getNormalizedCommand(hook);
  if (name !== undefined) return { hook: name, command, statusMessage, aliases };
  const candidate = getShortestCandidate(command, hook);
  const { legacyName } = candidate;
  const shortName = formatCandidateName(candidate);
  return { hook: shortName, command, statusMessage, aliases: { legacyName, descriptiveNames: [], otherNames: [] } };
}

/** Returns the shortest name for `command`, without disambiguating it from other hooks. */
export function getShortHookName(command: string): string {
  return formatCandidateName(getShortestCandidate(normalizeHookCommand(command)));
}

/** Returns the shortest name for `command` as release 0.2.0 prints it. It has no parentheses, so it suits comparisons. */
export function getShortLegacyName(command: string): string {
  return getShortestCandidate(normalizeHookCommand(command)).legacyName;
}

/** Returns the hook name in a failure's message. Failures of HTTP and MCP hooks identify their hook only there. */
export function findHookNameInMessage({ failure }: Pick<NoticeReport, 'failure'>): string | undefined {
  const message = failure?.message ?? '';
  const server = /^MCP server '([^']+)'/.exec(message)?.[1];
  const [, url, host] = /^HTTP \d+ from (\S+)|^(?:connect|getaddrinfo) E[A-Z_]+ (\S+)/.exec(message) ?? [];
  const address = url ?? host;
  return server ? truncateName(`mcp:${server}`) : address && formatAddressName(address);
}

const createPlainName = (name: string): CandidateName => ({ legacyName: name, baseName: name });

/** Returns a hook's candidate names, from shortest to most specific. No name contains an option's value. */
export function listCandidateNames(command: string, entry?: ConfiguredHook): CandidateName[] {
  const handler = entry?.handler;
  const text = command.trim();
  if (handler?.type === 'mcp_tool')
    return [`mcp:${handler.server}`, `mcp:${text}`].map(truncateName).map(createPlainName);
  if (/^https?:\/\//i.test(text)) return [createPlainName(formatAddressName(text))];
  if (handler ? handler.type !== 'command' : isSentence(text)) {
    const name = extractLeadingWords(text) ?? `prompt${computeHashSuffix(text)}`;
    // A single word such as `Loading…` would be read as a progress message of this program.
    return [
      { ...createPlainName(name), qualifier: !entry && /^\S+…$/.test(name) ? 'command not recorded' : undefined },
    ];
  }
  const candidates = listCommandNames(text, entry);
  if (entry) return candidates;
  const isAnonymous = ANONYMOUS_HOOK_PATTERN.test(text);
  const qualifier = isAnonymous ? 'a label; the command is not recorded' : undefined;
  const recordedText = isAnonymous ? text : LABELED_MESSAGE_PATTERN.test(text) && extractLeadingWords(text);
  return recordedText
    ? candidates.map(({ legacyName }) => ({ legacyName, baseName: recordedText, qualifier, isRecordedText: true }))
    : candidates;
}

function listCommandNames(command: string, entry: ConfiguredHook | undefined): CandidateName[] {
  const handler = entry?.handler;
  const sessionHookName = identifySessionHook(command);
  if (sessionHookName) return [createPlainName(`ungated ${sessionHookName}`)];
  // A hook with `args` runs without a shell, so each word is quoted to preserve its spaces.
  const argv = handler?.type === 'command' && handler.args ? [handler.command, ...handler.args] : undefined;
  const entryPoint = findEntryPoint(argv?.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ') ?? command);
  if (entryPoint.isInline)
    return entry ? listLocationNames(entry) : [createPlainName(`${entryPoint.path}${computeHashSuffix(command)}`)];
  const file = truncateName(getProgramName(entryPoint.path).replace(/(?<=.)@[\w.^~-]+$/, ''));
  const { rootlessCommand: path, root = entry?.pluginRoot && getRootName(entry.pluginRoot) } = splitCommandRoot(
    entryPoint.path,
  );
  const rootKind = /CLAUDE_SKILL_DIR|\.claude[\\/]skills[\\/]/.test(entryPoint.path) ? 'skill' : 'plugin';
  const pathName = qualifyByDirectory(file, path) ?? (root ? qualifyByOwner(file, rootKind, root) : undefined);
  const qualifiedName = pathName ?? (entry && qualifyByEntry(file, entry)) ?? createPlainName(file);
  const name = /^(?:index|main|cli|run|hook|__main__)(?:\.\w+)?$/.test(file)
    ? (pathName ?? { ...createPlainName(file), qualifier: path.startsWith('\0') ? `in a ${rootKind}` : undefined })
    : createPlainName(file);
  const words = getSubcommandWords(entryPoint).slice(0, 3);
  const appendSubcommand = ({ legacyName, baseName, qualifier }: CandidateName): CandidateName => ({
    legacyName: [legacyName, ...words].join(' '),
    baseName: [baseName, ...words].join(' '),
    qualifier,
  });
  const candidates = [name, appendSubcommand(name), qualifiedName, appendSubcommand(qualifiedName)];
  // A transcript does not show which variant ran.
  return entryPoint.hasPlatformVariant
    ? candidates.map((candidate) => ({
        ...candidate,
        baseName: candidate.baseName.replace(file, () => removeScriptExtension(file)),
      }))
    : candidates;
}

/** Returns a short hash of `command` that is the same on every host and in every run. */
export function computeHashSuffix(command: string): string {
  return `#${(hashText(splitCommandRoot(command).rootlessCommand) & 0xffff).toString(16).padStart(4, '0')}`;
}

function listLocationNames(hook: ConfiguredHook): CandidateName[] {
  const { file, line } = hook.source;
  const location = `${getProgramName(file)}:${line}`;
  return [qualifyByEntry(location, hook), qualifyByDirectory(location, file.replaceAll('\\', '/'))].map(
    (name) => name ?? createPlainName(location),
  );
}

function qualifyByOwner(file: string, ownerKind: 'skill' | 'plugin' | 'project', ownerName: string): CandidateName {
  const name = truncateName(ownerName);
  return { legacyName: `${name}/${file}`, baseName: file, qualifier: `${ownerKind} ${name}` };
}

/** Qualifies `file` by the skill, plugin or project whose file defines the hook, if there is one. */
function qualifyByEntry(file: string, { source, pluginRoot, projectDir }: ConfiguredHook): CandidateName | undefined {
  const skill = /([^\\/]+)[\\/]SKILL\.md$/.exec(source.file)?.[1];
  if (skill) return qualifyByOwner(file, 'skill', skill);
  const rootName = getRootName(pluginRoot ?? projectDir ?? '');
  return rootName ? qualifyByOwner(file, pluginRoot ? 'plugin' : 'project', rootName) : undefined;
}

/**
 * Qualifies `file` by the last directory of `path` that is not generic, if there is one. The two are joined by a slash
 * only if that directory contains `file` directly.
 */
function qualifyByDirectory(file: string, path: string): CandidateName | undefined {
  const directories = path.split('/').slice(0, -1);
  const index = directories.findLastIndex((part) => !GENERIC_DIRECTORY_PATTERN.test(part));
  if (index < 0) return undefined;
  const legacyName = `${truncateName(directories[index] as string)}/${file}`;
  // The script can be a URL with credentials.
  const prefix = directories.slice(0, index + 1).map((part) => part.replace(/^[^@]*:.*@/s, ''));
  return index === directories.length - 1
    ? { legacyName, baseName: `${truncateName(prefix.at(-1) as string)}/${file}` }
    : { legacyName, baseName: file, qualifier: `in ${formatDirectory(prefix)}` };
}

/** Returns the path that consists of `directories`, or only its last part if it is long or contains a variable. */
function formatDirectory(directories: string[]): string {
  const path = directories.join('/');
  return directories.length > 1 && (path.length > MAX_DIRECTORY_LENGTH || /[$,\0]|:\/\//.test(path))
    ? `…/${truncateName(directories.at(-1) as string)}`
    : truncateName(path);
}

/**
 * Returns the host of `url` and only those path segments that are plain words, because a webhook's path is often a
 * secret.
 */
function formatAddressName(url: string): string {
  const address = url.replace(/^https?:\/\//i, '').replace(/^[^/]*@/, '');
  return truncateName(/^[^/?#\s]*(?:\/(?:[a-z][a-z_-]{0,14}|\w{1,3})(?=[/?#]|$)){0,2}/.exec(address)?.[0] ?? '');
}

/** Returns the leading whole words of `sentence`, up to the first word that is not natural language. */
export function extractLeadingWords(sentence: string): string | undefined {
  const words = sentence.slice(0, 200).split(/\s+/);
  let wordCount = 0;
  for (const word of words) {
    const isPlainWord = /^(?:[^\0-\x7f]+|\p{L}[\p{Ll}'’-]{0,19}|\p{Lu}{2,5}s?)[.,:;!?…]{0,3}$/u.test(word);
    if (!isPlainWord || words.slice(0, wordCount + 1).join(' ').length > MAX_NAME_LENGTH) break;
    wordCount++;
    if (SECRET_KEYWORD_PATTERN.test(word)) break;
  }
  if (wordCount === 0) return undefined;
  return words.slice(0, wordCount).join(' ') + (wordCount < words.length ? '…' : '');
}

function truncateName(name: string): string {
  const characters = [...name.slice(0, 200).replace(/\s+/g, ' ')];
  return characters.length > MAX_NAME_LENGTH
    ? `${characters.slice(0, MAX_NAME_LENGTH - 1).join('')}…`
    : characters.join('');
}
