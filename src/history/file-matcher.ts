import type { Call } from '../calls/model.ts';
import { getProjectDirectory, getSessionRoot } from '../calls/project-directory.ts';
import { findWorktree } from '../calls/worktree.ts';
import { type AccessedFile, computeCallEffects, mayChangeFiles, resolveCallPath } from '../risks/effects.ts';
import { getTriggerText, listTriggerFields } from '../risks/triggers.ts';
import { getProgramName } from '../shell/command.ts';
import { parseGitCommand } from '../shell/git.ts';
import { REQUIRED_FIELD_BY_TOOL } from '../transcript/tool-input.ts';
import { findInputGap, mayHaveIncompleteInput, mayHaveNestedCalls } from './evidence/input-completeness.ts';
import type { PayloadReader } from './evidence/payload-reader.ts';
import type { FileChange } from './file-change.ts';
import { createFileFlagPattern, mayChangeUnnamedFile } from './file-flag.ts';
import { type Filter, hasUnknownTool } from './filter.ts';
import {
  findEnclosingRoot,
  listWorkingTreeChanges,
  matchWorkingTreeChanges,
  WORKING_TREE_COMMAND_PATTERN,
} from './git-file-changes.ts';
import type { FileMatch } from './match.ts';
import { findPathRelation, isRelativePath, matchesNameGlob, namesPath } from './path-relation.ts';

/** Matches an expansion whose value is known only at run time. */
const EXPANSION_PATTERN = /\$\{[^}]{0,200}\}|\$\([^)]{0,200}\)|\$\w+|`[^`]{0,200}`|\{\}|\uE000/g;

/** The `--file` paths, resolved for one session and working directory. */
interface Targets {
  roots: string[];
  /** The absolute paths, with `~` expanded. */
  expandedPaths: string[];
  /** `expandedPaths`, and each relative path resolved against each of `roots`. */
  requestedPaths: string[];
  names: string[];
}

const getBaseName = (path: string) => path.slice(path.lastIndexOf('/') + 1);

/** Returns the directories that a relative `--file` path refers to: the project of `call` and its worktree. */
function listProjectRoots(call: Call): string[] {
  const { cwd, session } = call.context;
  const directories = [getProjectDirectory(call), getSessionRoot(call)];
  const worktrees = [...directories, cwd].map((directory) =>
    directory ? findWorktree(directory, session) : undefined,
  );
  const worktreeRoots = worktrees.flatMap((tree) => [tree?.root, tree?.isDetached ? undefined : tree?.repository]);
  return [...new Set([...directories, ...worktreeRoots])].filter((root) => root !== undefined);
}

/** Returns the paths that the `cp` or `mv` command of `file` copies or moves. */
const listSourcePaths = ({ command }: AccessedFile, files: AccessedFile[]): string[] =>
  files.filter((file) => file.command === command && /^(?:read|move)$/.test(file.operation)).map(({ path }) => path);

/** Returns whether the change of `file` also applies to every file below it, if it is a directory. */
function affectsDescendants(file: AccessedFile): boolean {
  if (file.isRecursive || file.operation === 'move') return true;
  const subcommand = file.command && parseGitCommand(file.command)?.subcommand;
  return /^(?:worktree|restore|checkout)$/.test(subcommand ?? '');
}

/** Returns the changes among `files`. For `cp` and `mv`, it adds what they write if an operand is a directory. */
function listChanges(files: AccessedFile[]): AccessedFile[] {
  return files.flatMap((file) => {
    const { operation, command, path } = file;
    if (operation === 'read' || operation === 'mode' || command?.isRemote) return [];
    // `find -empty -delete` removes only what has no content.
    if (command?.words.includes('-empty')) return [];
    const program = command && (parseGitCommand(command)?.subcommand ?? getProgramName(command.words[0]));
    if (operation !== 'write' || !command || !/^(?:cp|mv|rsync|install)$/.test(program ?? '')) return [file];
    // With more operands, the target is known to be a directory, and `path` already ends with the source's name.
    const sourceNames = command.words.length < 100 ? listSourcePaths(file, files).map(getBaseName) : [];
    const copiesDirectories = program === 'mv' || command.words.some((word) => /^-[a-zA-Z]*[rRa]/.test(word));
    const [sourceName = '.'] = sourceNames;
    const isRecursive = copiesDirectories && sourceNames.length === 1 && !/[.*]/.test(sourceName);
    const mayTargetDirectory = sourceNames.length === 1 && !/.\./.test(getBaseName(path));
    return [{ ...file, isRecursive }, ...(mayTargetDirectory ? [{ ...file, path: `${path}/${sourceName}` }] : [])];
  });
}

function changesPath(change: AccessedFile, requestedPath: string): boolean {
  const relation = findPathRelation(change.path, requestedPath, change.command !== undefined);
  return relation === 'ancestor' ? affectsDescendants(change) : relation !== undefined;
}

function getChangeAction(tool: string, { operation, command, path }: AccessedFile): FileChange['action'] {
  if (operation === 'delete') return 'deleted';
  if (operation === 'move') return 'moved';
  if (!command) return /Edit$|^mcp__.+__.*(?:edit|replace|insert|patch)/i.test(tool) ? 'edited' : 'written';
  if (command.redirects.some((redirect) => getBaseName(redirect.path) === getBaseName(path))) return 'written';
  const program = parseGitCommand(command)?.subcommand ?? getProgramName(command.words[0]);
  if (program === 'restore' || program === 'checkout') return 'restored';
  return /^(?:g?sed|perl|awk|[jy]q|patch|apply)$/.test(program) ? 'edited' : 'written';
}

function createFileChange(tool: string, file: AccessedFile, matchedBy: FileChange['matchedBy']): FileChange {
  return { action: getChangeAction(tool, file), matchedBy, path: file.path, commandText: file.command?.text };
}

/** The `FileChange.matchedBy` for each literal relation. Without one, only a pattern can have matched. */
const MATCH_BASIS_BY_RELATION = { same: 'path', descendant: 'child', ancestor: 'directory' } as const;

function findMatchBasis(changedPath: string, requestedPath: string): FileChange['matchedBy'] {
  const relation = findPathRelation(changedPath, requestedPath, false);
  return relation ? MATCH_BASIS_BY_RELATION[relation] : 'pattern';
}

/** Returns the worktree that contains `path`, if its repository is one of `roots`. */
function findProjectWorktree(call: Call, path: string, roots: string[]) {
  const worktree = findWorktree(path, call.context.session);
  return worktree && roots.some((root) => resolveCallPath(root, '.') === worktree.repository) ? worktree : undefined;
}

/**
 * Returns a function that parses a call, or returns its match if that needs no parsing. A stopped call changed nothing,
 * so it is parsed only if `filter` selects stopped calls explicitly. A call that contains no requested name is parsed
 * only if `mayChangeUnnamed` accepts its text.
 */
function createCallParser(
  filter: Filter,
  reader: PayloadReader,
  flagPattern: RegExp | undefined,
  mayChangeUnnamed: (text: string) => boolean,
) {
  const { files: paths = [], outcomes, stoppedBy, verdicts } = filter;
  const includesStoppedCalls = Boolean(outcomes || stoppedBy || verdicts?.includes('caught'));
  const relativePaths = paths.filter(isRelativePath);
  const absolutePaths = paths.filter((path) => !isRelativePath(path));
  const resolveRelativePaths = (root: string) => relativePaths.map((path) => resolveCallPath(root, path));
  const hasFileFlags = flagPattern !== undefined && flagPattern.source === createFileFlagPattern(paths)?.source;
  const targetCache = new Map<string, Targets>();
  const getTargets = (call: Call, cwd: string) => {
    const key = `${call.context.session.id}\0${cwd}\0${getProjectDirectory(call)}\0${getSessionRoot(call)}`;
    return targetCache.getOrInsertComputed(key, (): Targets => {
      const roots = listProjectRoots(call);
      const expandedPaths = absolutePaths.map((path) => resolveCallPath(cwd, path));
      const requestedPaths = [...expandedPaths, ...(roots.length > 0 ? roots : ['']).flatMap(resolveRelativePaths)];
      return { roots, expandedPaths, requestedPaths, names: [...new Set(requestedPaths.map(getBaseName))] };
    });
  };

  return (call: Call) => {
    const { tool, context } = call;
    if (call.outcome === 'stopped' && !includesStoppedCalls) return 'no-match';
    if (hasUnknownTool(call)) return 'no-input';
    if (mayHaveNestedCalls(call)) return 'code-mode';
    if (!mayChangeFiles(tool)) return 'no-match';
    // A failed edit leaves the file unchanged, whereas a failed command may have run in part.
    if (call.resultStatus?.kind === 'tool-failed' && /^(?:Write|\w*Edit)$/.test(tool)) return 'no-match';

    const cwd = context.cwd ?? context.session.cwd ?? '';
    const updatedInput = reader.readUpdatedInput(call)?.input;
    const isFlagConclusive =
      hasFileFlags && !updatedInput && REQUIRED_FIELD_BY_TOOL.has(tool) && !mayHaveIncompleteInput(call);
    if (isFlagConclusive && !call.isFlagged && !flagPattern.test(cwd)) return 'no-match';

    const input = updatedInput ?? reader.peekInput(call);
    const isMcpTool = tool.startsWith('mcp__');
    const inputGap = findInputGap(call, input, isMcpTool ? input : listTriggerFields(input));
    const targets = getTargets(call, cwd);
    const { roots, requestedPaths, names } = targets;
    const text = isMcpTool ? (JSON.stringify(input) ?? '') : getTriggerText(input);
    const lowerCaseText = `${cwd}\n${text}`.toLowerCase().replaceAll('\\ ', ' ');
    const mentionedNames = names.filter((name) => lowerCaseText.includes(name.toLowerCase()));
    if (mentionedNames.length === 0 && !isMcpTool && !mayChangeUnnamed(text)) return inputGap ?? 'no-match';

    const { commands, files, unparsedReason } = computeCallEffects(tool, input, cwd);
    const workingTreeQuery = {
      commands,
      cwd,
      resolveWorkingTree(directory: string) {
        const projectWorktree = findProjectWorktree(call, directory, roots);
        return {
          root: findWorktree(directory, context.session)?.root ?? findEnclosingRoot(directory, roots),
          requestedPaths: [...requestedPaths, ...(projectWorktree ? resolveRelativePaths(projectWorktree.root) : [])],
        };
      },
      readResultText: () => reader.peekResult(call)?.text ?? '',
    };
    const changes = listChanges(files);
    return { targets, changes, workingTreeQuery, mentionedNames, unparsedReason, inputGap, resolveRelativePaths };
  };
}

/**
 * Returns a matcher for the calls that wrote, moved or deleted one of `filter.files`. `flagPattern` is the pattern that
 * set `Call.isFlagged`.
 */
export function createFileMatcher(
  filter: Filter,
  reader: PayloadReader,
  flagPattern?: RegExp,
): (call: Call) => FileMatch {
  const parseCall = createCallParser(filter, reader, flagPattern, mayChangeUnnamedFile);
  const hasRelativePath = filter.files?.some(isRelativePath);
  return (call) => {
    const parsedCall = parseCall(call);
    if (typeof parsedCall === 'string') return parsedCall;
    const { tool, context } = call;
    const { targets, changes, mentionedNames, unparsedReason, inputGap, resolveRelativePaths } = parsedCall;
    const { roots, expandedPaths, requestedPaths } = targets;
    let fallbackMatch: FileMatch = 'no-match';
    let indirectChange: FileChange | undefined;
    // Deleting a directory of worktrees also discards only copies of the file at a relative path.
    const deletesWorktreeCopy = (change: AccessedFile, path: string) => {
      const root = change.operation === 'delete' && findWorktree(path, context.session)?.root;
      if (!root || !resolveRelativePaths(root).includes(path)) return false;
      return /^(?:same|ancestor)$/.test(findPathRelation(change.path, root, true) ?? '');
    };
    // The last change determines the state in which the call left the file.
    for (const change of changes.toReversed()) {
      const worktree = findWorktree(change.path, context.session);
      // Removing a worktree discards a copy of the project, so it matches only an absolute path in that worktree.
      const isWorktreeRemoval =
        change.operation === 'delete' &&
        (worktree?.root === change.path ||
          (change.command && parseGitCommand(change.command)?.subcommand) === 'worktree');
      // A call can also change the file in another worktree of its project, without entering that worktree.
      const projectWorktree = worktree && findProjectWorktree(call, change.path, roots);
      const candidatePaths = isWorktreeRemoval
        ? expandedPaths
        : [...requestedPaths, ...(projectWorktree ? resolveRelativePaths(projectWorktree.root) : [])];
      const changedPaths = candidatePaths.filter((path) => changesPath(change, path));
      const namedPath = changedPaths.find((path) => namesPath(change.path, path));
      if (namedPath) return createFileChange(tool, change, findMatchBasis(change.path, namedPath));
      const includedPath = changedPaths.find((path) => !deletesWorktreeCopy(change, path));
      if (includedPath) indirectChange ??= createFileChange(tool, change, findMatchBasis(change.path, includedPath));
      const namePattern = getBaseName(change.path.replace(EXPANSION_PATTERN, '*'));
      if (!mentionedNames.some((name) => matchesNameGlob(namePattern, name))) continue;
      if (change.command && change.path.search(EXPANSION_PATTERN) >= 0) fallbackMatch = 'unparsed-command';
      else if (roots.length === 0 && (hasRelativePath || isRelativePath(change.path))) fallbackMatch = 'no-project';
    }
    const workingTreeMatch = matchWorkingTreeChanges(parsedCall.workingTreeQuery);
    const isListedInOutput = typeof workingTreeMatch === 'object' && workingTreeMatch.matchedBy === 'output';
    if (indirectChange && !isListedInOutput) return indirectChange;
    if (workingTreeMatch !== 'no-match') return workingTreeMatch;
    if (unparsedReason) return unparsedReason === 'syntax' ? 'unparsed-command' : 'oversized-command';
    return inputGap ?? fallbackMatch;
  };
}

/** A change to a path that has the last segment of a requested path. */
export interface FileNameMatch {
  change: FileChange;
  /** Every `--file` value that selects the path. The shortest is first. */
  filterPaths: string[];
}

/** Returns a function that lists a call's changes to files or directories named like one of `filter.files`. */
export function createFileNameMatcher(
  filter: Filter,
  reader: PayloadReader,
  flagPattern?: RegExp,
): (call: Call) => FileNameMatch[] {
  const parseCall = createCallParser(filter, reader, flagPattern, (text) => WORKING_TREE_COMMAND_PATTERN.test(text));
  return (call) => {
    const parsedCall = parseCall(call);
    if (typeof parsedCall === 'string') return [];
    const { roots, names } = parsedCall.targets;
    const changes = [
      ...listWorkingTreeChanges(parsedCall.workingTreeQuery).flatMap((listing) => listing.changes),
      ...parsedCall.changes.map((file) => createFileChange(call.tool, file, 'path')),
    ];
    return changes.flatMap((change) => {
      const segments = change.path.split('/');
      const path = segments.slice(0, segments.findLastIndex((segment) => names.includes(segment)) + 1).join('/');
      // A pattern, an expansion or a path that Git abbreviated is no valid value for `--file`.
      if (!path || /[*?$`\uE000]|\{\}|\/\.\.\./.test(path)) return [];
      const worktreeRoot = findProjectWorktree(call, path, roots)?.root;
      const relativePaths = [...roots, ...(worktreeRoot ? [worktreeRoot] : [])]
        .map((root) => resolveCallPath(root, '.'))
        .filter((root) => findPathRelation(path, root, false) === 'descendant')
        .map((root) => path.slice(root.length + 1));
      return { change, filterPaths: [...relativePaths.sort((a, b) => a.length - b.length), path] };
    });
  };
}
