import { SETTINGS_REFERENCE_PATTERN } from './gate/settings-pattern.ts';
import { WORKING_TREE_COMMAND_PATTERN } from './git-file-changes.ts';

/** Matches a command that can change a file through its directory, and so without containing its name. */
const DIRECTORY_CHANGE_PATTERN =
  /\b(?:rm|rmdir|rd|del|mv|move|ren|cp|rsync|rimraf|trash|rmtree|rm_rf|rmSync|restore|\w{1,6}-Item)\b|-delete|checkout.{0,200} -- |worktree remove/i;
/** Matches a command that writes or deletes its operands, which can be globs. */
const OPERAND_CHANGE_PATTERN =
  /\b(?:tee|touch|truncate|unlink|shred)\b|\b(?:g?sed|perl|awk|yq)\b.{0,200}\s-(?:\w{0,4}|-)i/;

/** Returns whether the command `text` can change a file whose name it does not contain. */
export const mayChangeUnnamedFile = (text: string): boolean =>
  DIRECTORY_CHANGE_PATTERN.test(text) ||
  WORKING_TREE_COMMAND_PATTERN.test(text) ||
  (OPERAND_CHANGE_PATTERN.test(text) && /[*?{]|\bfind\b/.test(text));

/** Matches the last segment of a path, if resolving the path cannot change it and it needs no shell escape. */
const PLAIN_NAME_PATTERN = /(?:^|\/)(\.*\w(?:[\w.-]*\w)?)\/?$/;

/**
 * Returns a `flagPattern` that matches every command or path which can change one of `paths`. Returns undefined if one of
 * `paths` does not end with a plain name.
 */
export function createFileFlagPattern(paths: readonly string[]): RegExp | undefined {
  const names = paths.map((path) => PLAIN_NAME_PATTERN.exec(path)?.[1]);
  if (!names.every((name) => name !== undefined)) return undefined;
  const patterns = [
    SETTINGS_REFERENCE_PATTERN,
    DIRECTORY_CHANGE_PATTERN,
    WORKING_TREE_COMMAND_PATTERN,
    OPERAND_CHANGE_PATTERN,
  ];
  return new RegExp([...names.map(RegExp.escape), ...patterns.map(({ source }) => source)].join('|'), 'i');
}
