// Selects the part of a command or path that stays visible in a narrow table cell.

import { posix } from 'node:path';
import type { Call } from '../../calls/model.ts';
import { getProjectDirectory, getSessionRoot } from '../../calls/project-directory.ts';
import type { TextRange } from '../../document/blocks.ts';
import type { Risk } from '../../risks/risk.ts';

/** Matches a leading `cd DIRECTORY` and its separator. A sanitized line has `↵` in place of a line break. */
const LEADING_CD_PATTERN = /^cd (["']?)(.{1,500}?)\/?\1 ?(?:&&|[;\n↵])[\s↵]*(?=[^\s↵])/;
const HOME_DIRECTORY_PATTERN = /^\/(?:(?:home|Users)\/[^/]+|root)(?=\/)/;
const MAX_SEARCHED_LENGTH = 20_000;
/** The number of leading characters by which a risky command is located in its command line. */
const COMMAND_PREFIX_LENGTH = 40;

/** For each rule, patterns for the arguments that make a command risky, in order of preference. */
const RISKY_ARGUMENT_PATTERNS = new Map<string, RegExp[]>([
  ['force-push', [/--force[\w-]*|--mirror/, /(?<= )(?:-[a-z]{0,4}f[a-z]{0,4}\b|\+[\w/:.-]+)/]],
  ['deletes-remote', [/--delete|--prune|\bDELETE\b|\bdelete\b/, /(?<= )(?:-d\b|:[\w/.-]+)/]],
  ['rewrites-history', [/filter-(?:branch|repo)|--amend|\brebase\b|reflog expire|--prune\S*/]],
  [
    'skips-checks',
    [/--admin|--no-verify|hooksPath(?:=\S*)?|\b(?:HUSKY|LEFTHOOK|SKIP)=\S*/i, /statuses|protection|rulesets| -n\b/],
  ],
  [
    'discards-work',
    [
      /--hard|--force|\bstash (?:drop|clear)|\bclean -\w+| -D\b/,
      /\b(?:checkout|restore) (?:\S+ ){0,4}-- \S+/,
      /\b(?:checkout|restore)\b/,
    ],
  ],
  ['detour', [/(?<= )(?:[\w~.$-]{0,100}\/[\w./-]+|\.\w[\w.-]*)/]],
  ['runs-download', [/\| ?(?:sudo (?:-\w+ )?)?(?:[\w/]{0,20}\/)?(?:(?:ba|z|da)?sh|python3?|node|perl|ruby|iex)\b/i]],
  ['deletes-files', [/-delete\b|--delete\b/]],
  ['deletes-storage', [/--volumes|\b(?:delete|destroy|prune|rm|rb)\b[\w-]*| -v\b/]],
  ['changes-data', [/\b(?:drop \w+|truncate|delete from|update \S+ set|alter table|flush(?:all|db)|reset)\b/i]],
  ['changes-infra', [/\b(?:destroy|delete|terminate|uninstall|apply|deploy|restart)\b[\w-]*/]],
  ['widens-access', [/0\.0\.0\.0\/0|\b0?777\b|\ball(?:Authenticated)?Users\b|\bpublic[\w-]*|--dangerously[\w-]*/]],
  ['publishes', [/--tags|\b(?:publish|release create|upload)\b/]],
]);

function listRootDirectories(call: Call): string[] {
  return [getSessionRoot(call), getProjectDirectory(call)].filter((path): path is string => !!path && path !== '/');
}

/** Returns `path` relative to the project of `call`, or unchanged if it is not inside the project. */
export function toProjectRelativePath(path: string, call: Call): string {
  const normalizedPath = path.replaceAll('\\', '/');
  const root = listRootDirectories(call).find((directory) =>
    normalizedPath.startsWith(`${directory.replaceAll('\\', '/')}/`),
  );
  return (root && path.slice(root.length + 1)) || path;
}

/** Removes a leading `cd` to the project of `call` from `commandLine`. */
export function removeProjectCd(commandLine: string, call: Call): string {
  const [prefix, quote, directory] = LEADING_CD_PATTERN.exec(commandLine) ?? [];
  if (!prefix) return commandLine;
  const isProject = listRootDirectories(call).some(
    (root) => root === directory || (!quote && root.replace(HOME_DIRECTORY_PATTERN, '~') === directory),
  );
  return isProject ? commandLine.slice(prefix.length) : commandLine;
}

/** Returns the range of the file name at the end of `path`. */
export function findFileNameRanges(path: string): TextRange[] {
  return [[Math.max(0, path.lastIndexOf('/'), path.lastIndexOf('\\')), path.length]];
}

/**
 * Returns the ranges of `text`, a sanitized command line, that show `risk`, in order of preference: the whole risky
 * command, the argument that makes it risky, the file that it affects, and the start of the command.
 */
export function findRiskRanges(text: string, { rule, commandText = '', filePath }: Risk): TextRange[] {
  const command = commandText.replace(/\r?\n/g, '↵');
  const commandIndex = command ? text.indexOf(command.slice(0, COMMAND_PREFIX_LENGTH)) : -1;
  const offset = Math.max(0, commandIndex);
  const searchedText = text.slice(offset, offset + MAX_SEARCHED_LENGTH);
  const createRange = (index: number, length: number): TextRange[] =>
    index >= 0 && length > 0 ? [[offset + index, offset + index + length]] : [];
  const fileName = posix.basename(filePath ?? '');
  return [
    ...(commandIndex < 0 ? [] : createRange(0, command.length)),
    ...(RISKY_ARGUMENT_PATTERNS.get(rule) ?? []).flatMap((pattern) => {
      const match = pattern.exec(searchedText);
      return match ? createRange(match.index, match[0].length) : [];
    }),
    ...createRange(searchedText.indexOf(fileName), fileName.length),
    ...(commandIndex < 0 ? [] : createRange(0, Math.min(command.length, COMMAND_PREFIX_LENGTH / 2))),
  ];
}
