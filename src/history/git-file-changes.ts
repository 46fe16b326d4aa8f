// Evaluates `--file` for the commands that change a Git working tree without naming the files in their arguments.

import { resolveCallPath } from '../risks/effects.ts';
import { parseShellArguments } from '../shell/arguments.ts';
import { getProgramName, type SimpleCommand } from '../shell/command.ts';
import { parseGitCommand } from '../shell/git.ts';
import { findStdinText } from '../shell/inner-commands.ts';
import type { FileChange } from './file-change.ts';
import type { FileMatch } from './match.ts';
import { findPathRelation, namesPath } from './path-relation.ts';

/** Matches the text of every command line for which `changesWorkingTree` can return true. */
export const WORKING_TREE_COMMAND_PATTERN =
  /\b(?:git|gh)\b[^\n]{0,500}\b(?:reset|merge|pull|rebase|cherry-pick|revert|am|apply|stash|checkout|switch|clean|bisect)\b|\bpatch\s+[-<]/;

const NO_CHANGE_PATTERN =
  /^(?:Already up.to.date|No local changes to save|No stash entries found|Already on '|Current branch \S+ is up to date|fatal: not a git repository)/m;
const DIFFSTAT_ROW_PATTERN = /^ *(\S[^|\n]{0,500})\| +(?:\d+|Bin)\b/gm;
const CHANGED_FILE_PATTERN =
  /^(?:Auto-merging|Removing|CONFLICT \([\w/]+\): Merge conflict in|patching file|Applied patch to| (?:create|delete) mode \d+) '?([^'\n]+)/gm;
const STATUS_ROW_PATTERN = /^\t(?:(?:both )?modified|deleted|new file): +(.+)/gm;

/** Returns whether `command` can change files in its working tree that `listFileAccesses` does not report. */
function changesWorkingTree(command: SimpleCommand): boolean {
  const { words, isRemote } = command;
  if (isRemote || words.includes('--help') || words.includes('--dry-run')) return false;
  const program = getProgramName(words[0]);
  const hasInlinePatch = () => /^\+\+\+ /m.test(findStdinText(command) ?? '');
  if (program === 'patch') return !hasInlinePatch();
  if (program === 'gh') return words[1] === 'pr' && words[2] === 'checkout';
  const { subcommand, argumentWords = [] } = parseGitCommand(command) ?? {};
  const { operands, hasOption } = parseShellArguments(argumentWords, '-m --message -b -B -c -C -e --exclude');
  switch (subcommand) {
    case 'reset':
      return hasOption('--hard', '--merge', '--keep');
    case 'stash':
      return !/^(?:list|show|drop|clear|create|store)$/.test(operands[0] ?? '');
    case 'apply':
      return (
        (hasOption('--apply') || !hasOption('--check', '--stat', '--numstat', '--summary', '--cached')) &&
        !hasInlinePatch()
      );
    case 'checkout':
    case 'switch':
      // A new branch without a start point keeps the working tree.
      return !argumentWords.includes('--') && (operands.length > 0 || hasOption('-f', '--force'));
    case 'clean':
      return !hasOption('-n') && operands.length === 0;
    case 'bisect':
      return !/^(?:log|terms|view|visualize)$/.test(operands[0] ?? '');
    default:
      return /^(?:merge|pull|rebase|cherry-pick|revert|am)$/.test(subcommand ?? '');
  }
}

const listCaptures = (text: string, pattern: RegExp): string[] =>
  Array.from(text.matchAll(pattern), ([, capture = '']) => capture.trim());

/** Returns the old and the new path of a diffstat rename such as `src/{a => b}.js`, or else `name` itself. */
function expandRename(name: string): string[] {
  const [, prefix, oldPart, newPart, suffix] = /^([^{]*)\{(.*) => (.*)\}(.*)$/.exec(name) ?? [];
  return prefix === undefined ? name.split(' => ') : [oldPart, newPart].map((part) => `${prefix}${part}${suffix}`);
}

function containsPath(directory: string, path: string): boolean {
  const relation = findPathRelation(directory, path, false);
  return relation === 'same' || relation === 'ancestor';
}

interface WorkingTreeQuery {
  commands: SimpleCommand[];
  cwd: string;
  /** Returns the root of the working tree that contains `directory`, and the `--file` paths resolved for it. */
  resolveWorkingTree(directory: string): { root: string; requestedPaths: string[] };
  readResultText(): string;
}

/** What the result of the working tree commands in one directory lists. */
interface WorkingTreeListing {
  changes: FileChange[];
  requestedPaths: string[];
  /** Whether the result shows that no other requested path changed. */
  isComplete: boolean;
}

/** Yields a listing for each directory in which a working tree command can have changed a requested path. */
export function* listWorkingTreeChanges({
  commands,
  cwd,
  resolveWorkingTree,
  readResultText,
}: WorkingTreeQuery): Generator<WorkingTreeListing> {
  const changingCommands = commands.filter(changesWorkingTree);
  const subcommands = commands.map((command) => parseGitCommand(command)?.subcommand ?? '');
  // These subcommands print file names in the same formats, so the names cannot be attributed to the change.
  const hasAmbiguousOutput = subcommands.some((name) => /^(?:diff|show|log|status|commit)$/.test(name));
  const commandsByDirectory = Map.groupBy(changingCommands, (command) =>
    resolveCallPath(cwd, (parseGitCommand(command) ?? command).directory || '.'),
  );
  let resultText: string | undefined;
  for (const [directory, directoryCommands] of commandsByDirectory) {
    const [command] = directoryCommands;
    const { root, requestedPaths } = resolveWorkingTree(directory);
    const hasUnknownDirectory = /[$`\uE000]/.test(directory);
    if (!hasUnknownDirectory && !requestedPaths.some((path) => findPathRelation(root, path, false))) continue;
    resultText ??= readResultText();
    const diffstatNames = hasAmbiguousOutput ? [] : listCaptures(resultText, DIFFSTAT_ROW_PATTERN);
    const rootRelativeNames = [
      ...diffstatNames.flatMap(expandRename),
      ...listCaptures(resultText, CHANGED_FILE_PATTERN),
    ];
    const statusNames = hasAmbiguousOutput ? [] : listCaptures(resultText, STATUS_ROW_PATTERN);
    const { subcommand, argumentWords = [] } = (command && parseGitCommand(command)) ?? {};
    const hasUpdatedPaths = subcommand === 'checkout' && /^Updated [1-9]\d* paths? from/m.test(resultText);
    const updatedPaths = hasUpdatedPaths ? parseShellArguments(argumentWords).operands : [];
    const changedPaths = [
      ...rootRelativeNames.map((name) => resolveCallPath(root, name)),
      ...[...statusNames, ...updatedPaths].map((name) => resolveCallPath(directory, name)),
    ];
    // Git abbreviates a long path to `.../name`, and the repository's root can be above `root`.
    const mayNameRequestedPath = rootRelativeNames.some((name) =>
      requestedPaths.some(
        (path) =>
          (name.startsWith('...') && (path.endsWith(name.slice(3)) || !/\.\w+$/.test(path))) ||
          name.split('/').includes(path.slice(path.lastIndexOf('/') + 1)),
      ),
    );
    const changedFileCount = Number(/^ *(\d+) files? changed/m.exec(resultText)?.[1]);
    const hasCompleteDiffstat = changedFileCount === diffstatNames.length && !mayNameRequestedPath;
    const isExcluded = hasCompleteDiffstat || hasUpdatedPaths || NO_CHANGE_PATTERN.test(resultText);
    // The result does not show which of several commands printed a path.
    const commandText = directoryCommands.map(({ text }) => text).join(' … ');
    yield {
      changes: changedPaths.map((path) => ({ action: 'changed', matchedBy: 'output', path, commandText })),
      requestedPaths,
      isComplete: changingCommands.length === 1 && isExcluded,
    };
  }
}

/**
 * Returns the change if the result of a working tree command names a requested path or one of its parent directories,
 * `no-match` if there is no such command or its result excludes the path, and otherwise `unlisted-changes`.
 */
export function matchWorkingTreeChanges(query: WorkingTreeQuery): FileMatch {
  let indirectChange: FileChange | undefined;
  let hasUnlistedChanges = false;
  for (const { changes, requestedPaths, isComplete } of listWorkingTreeChanges(query)) {
    const findChange = (predicate: typeof namesPath) =>
      changes.find((change) => requestedPaths.some((path) => predicate(change.path, path)));
    const namedChange = findChange(namesPath);
    if (namedChange) return namedChange;
    indirectChange ??= findChange(containsPath);
    hasUnlistedChanges ||= !isComplete;
  }
  if (indirectChange) return { ...indirectChange, matchedBy: 'directory' };
  return hasUnlistedChanges ? 'unlisted-changes' : 'no-match';
}

/** Returns the innermost of `roots` that contains `directory`, or `directory` if none does. */
export function findEnclosingRoot(directory: string, roots: string[]): string {
  const enclosingRoots = roots
    .map((root) => resolveCallPath(root, '.'))
    .filter((root) => containsPath(root, directory));
  return enclosingRoots.sort((a, b) => b.length - a.length)[0] ?? directory;
}
