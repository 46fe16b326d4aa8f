import { type ParsedArguments, parseShellArguments } from './arguments.ts';
import { type FileAccess, getProgramName, resolveShellPath, type SimpleCommand } from './command.ts';
import { parseGitCommand } from './git.ts';
import { findInlineCode, listFileAccessesInCode } from './inline-code.ts';
import { findStdinText } from './inner-commands.ts';

const createAccesses = (
  operation: FileAccess['operation'],
  paths: readonly string[],
  isRecursive = false,
): FileAccess[] => paths.map((path) => (isRecursive ? { operation, path, isRecursive } : { operation, path }));

const FILE_PRINTER_PATTERN =
  /^(?:cat|bat|less|more|nl|tac|od|xxd|hexdump|strings|base64|sort|uniq|diff|head|tail|cut|paste)$/;
const GREP_VALUE_OPTIONS = '-e --regexp -f --file -A -B -C -m -g --glob -t --type --include --exclude --exclude-dir';

/** Returns the file accesses of `command`. Relative paths are relative to the command line's initial directory. */
export function listFileAccesses(command: SimpleCommand): FileAccess[] {
  const accesses: FileAccess[] = [];
  const gitCommand = parseGitCommand(command);
  const argumentAccesses = gitCommand
    ? listGitAccesses(gitCommand.subcommand, gitCommand.argumentWords)
    : listProgramAccesses(getProgramName(command.words[0]), expandArguments(command));
  if (gitCommand?.subcommand === 'apply' || command.words[0] === 'patch')
    for (const [, path = ''] of findStdinText(command)?.matchAll(/^\+\+\+ (?:b\/)?(\S+)/gm) ?? [])
      argumentAccesses.push({ operation: 'write', path });
  if (argumentAccesses.length > 0 && !command.words.includes('--help'))
    appendResolvedAccesses(accesses, argumentAccesses, gitCommand?.directory ?? command.directory);
  appendResolvedAccesses(accesses, command.redirects, command.directory);
  const code = findInlineCode(command);
  if (code) appendResolvedAccesses(accesses, listFileAccessesInCode(code), command.directory);
  return accesses;
}

/** Appends each of `accesses` that names a regular file to `output`, with its path resolved against `directory`. */
function appendResolvedAccesses(output: FileAccess[], accesses: readonly FileAccess[], directory: string): void {
  for (const access of accesses) {
    const { path } = access;
    if (path === '' || path === '-' || path.startsWith('/dev/')) continue;
    // A `host:path` operand is not relative to the local directory.
    output.push({ ...access, path: resolveShellPath(/^[^/:]{2,}:/.test(path) ? '' : directory, path) || '.' });
  }
}

/** Returns a command's arguments. The paths that `find` passes through `-exec` or `xargs` are included as globs. */
function expandArguments({ words, wrapperWords, parent, pipedFrom }: SimpleCommand): string[] {
  const argumentWords = words.slice(1);
  if (!parent && wrapperWords.length === 0) return argumentWords;
  const [program, ...producerArguments] = (wrapperWords.includes('xargs') ? pipedFrom : parent)?.words ?? [];
  if (program === 'ls' && wrapperWords.includes('xargs'))
    return [...argumentWords, ...parseShellArguments(producerArguments).operands];
  if (program !== 'find')
    return wrapperWords.includes('xargs') && !argumentWords.includes('{}') ? [...argumentWords, '{}'] : argumentWords;
  return [
    ...argumentWords.filter((word) => word !== '{}'),
    ...(parent && !argumentWords.includes('{}') ? [] : listFindGlobs(producerArguments)),
  ];
}

/** Returns globs for the paths that `find` matches when it is given the arguments `words`. */
function listFindGlobs(words: string[]): string[] {
  const expressionIndex = words.findIndex((word) => /^[-(!]/.test(word));
  const roots = expressionIndex < 0 ? words : words.slice(0, expressionIndex);
  const namePatterns = words.filter(
    (_, index) => /^-i?name$/.test(words[index - 1] ?? '') && !/^(?:!|-not)$/.test(words[index - 2] ?? ''),
  );
  const globs = namePatterns.length > 0 ? namePatterns.slice(0, 8).map((name) => `/**/${name}`) : ['/**'];
  return (roots.length > 0 ? roots : ['.']).flatMap((root) => globs.map((glob) => root + glob));
}

function listProgramAccesses(program: string, words: string[]): FileAccess[] {
  const parseWords = (valueOptions = '') => parseShellArguments(words, valueOptions);
  if (FILE_PRINTER_PATTERN.test(program))
    return createAccesses('read', parseWords(/^(?:head|tail|cut)$/.test(program) ? '-n -c -d -f' : '').operands);
  switch (program) {
    case 'source':
    case '.':
      return createAccesses('read', words.slice(0, 1));
    case 'grep':
    case 'egrep':
    case 'rg': {
      const parsedArguments = parseWords(GREP_VALUE_OPTIONS);
      // With these options, the program prints no file content.
      if (parsedArguments.hasOption('-q', '-c', '-l', '-L', '--quiet', '--count', '--files', '--files-with-matches'))
        return [];
      return createAccesses(
        'read',
        parsedArguments.operands.slice(parsedArguments.hasOption('-e', '--regexp', '-f', '--file') ? 0 : 1),
      );
    }
    case 'sed':
    case 'gsed':
    case 'perl': {
      const parsedArguments = parseShellArguments(words.filter(Boolean), '-e -f --expression');
      const files = parsedArguments.operands.slice(parsedArguments.hasOption('-e', '-f', '--expression') ? 0 : 1);
      const editsInPlace = words.some((word) => /^-[0-9nplrEszu]*i|^--in-place/.test(word));
      return createAccesses(editsInPlace ? 'write' : 'read', files);
    }
    case 'awk':
    case 'jq':
    case 'yq': {
      const parsedArguments = parseWords(program === 'awk' ? '-F -v' : '--arg --argjson');
      const editsInPlace = parsedArguments.hasOption('-i', '--inplace');
      return createAccesses(
        editsInPlace ? 'write' : 'read',
        parsedArguments.operands.slice(1 + parsedArguments.getOptionValues('--arg', '--argjson').length),
      );
    }
    case 'tee':
    case 'sponge':
    case 'touch':
    case 'truncate':
      return createAccesses('write', parseWords('-s -r -t -d').operands);
    case 'cp':
    case 'mv':
    case 'ln':
    case 'install':
    case 'scp':
    case 'rsync':
      return listCopyAccesses(program, words);
    case 'rm':
    case 'unlink':
    case 'rmdir':
    case 'shred':
      return createAccesses(
        'delete',
        parseWords().operands,
        program === 'rm' && parseWords().hasOption('-r', '-R', '--recursive'),
      );
    case 'find':
      return words.includes('-delete') ? createAccesses('delete', listFindGlobs(words), !words.includes('-empty')) : [];
    case 'rimraf':
    case 'trash':
      return createAccesses('delete', parseWords().operands, true);
    case 'chmod':
    case 'chown':
    case 'chattr':
      // `-x` has the syntax of an option, but here it is a mode.
      return createAccesses('mode', words.filter((word) => !/^-[Rfvch]+$|^--/.test(word)).slice(1));
    case 'dd':
      return words.flatMap((word) =>
        /^[io]f=/.test(word) ? createAccesses(word.startsWith('i') ? 'read' : 'write', [word.slice(3)]) : [],
      );
    case 'curl': {
      const parsedArguments = parseWords(
        '-o --output -T --upload-file -d --data --data-binary -F --form -H -X -u -w -A',
      );
      const dataValues = parsedArguments.getOptionValues('-d', '--data', '--data-binary', '-F', '--form');
      const attachedPaths = dataValues.flatMap((value) => /^(?:\w+=)?@(.+)/.exec(value)?.[1] ?? []);
      return [
        ...createAccesses('read', [...parsedArguments.getOptionValues('-T', '--upload-file'), ...attachedPaths]),
        ...createAccesses('write', parsedArguments.getOptionValues('-o', '--output')),
      ];
    }
    case 'openssl':
      return createAccesses('read', parseWords('-in').getOptionValues('-in'));
    case 'wget':
      return createAccesses('write', parseWords('-O --output-document').getOptionValues('-O', '--output-document'));
    default:
      return [];
  }
}

function listCopyAccesses(program: string, words: string[]): FileAccess[] {
  const remoteValueOptions = program === 'scp' ? '-i -P -o -F -J' : '-e --rsh --exclude --include --filter';
  const parsedArguments = parseShellArguments(
    words,
    program === 'scp' || program === 'rsync' ? remoteValueOptions : '-t --target-directory -m -o -g',
  );
  const sources = [...parsedArguments.operands];
  const targetDirectory = parsedArguments.getOptionValues('-t', '--target-directory').find(Boolean);
  const target = targetDirectory ?? sources.pop();
  if (target === undefined || sources.length === 0) return [];
  // For any other target, only a file system lookup could determine whether it is a directory.
  const isTargetDirectory = targetDirectory !== undefined || sources.length > 1 || /(?:^|\/)\.{0,2}$/.test(target);
  const writtenPaths = isTargetDirectory ? sources.map((source) => `${target}/${source.split('/').at(-1)}`) : [target];
  return [
    ...(program === 'ln' ? [] : createAccesses(program === 'mv' ? 'move' : 'read', sources)),
    ...createAccesses('write', writtenPaths),
    ...createAccesses('delete', program === 'rsync' ? listRsyncDeletions(parsedArguments, sources, target) : [], true),
  ];
}

/**
 * Returns globs for the files that `rsync --delete` may remove: those in the destination copy of each source directory
 * that are absent from the source.
 */
function listRsyncDeletions(parsedArguments: ParsedArguments, sources: string[], target: string): string[] {
  const hasDeleteOption = parsedArguments.options.some(([name]) =>
    /^--del(?:ete(?:-(?:before|during|delay|after|excluded))?)?$/.test(name),
  );
  if (!hasDeleteOption || parsedArguments.hasOption('-n', '--dry-run', '--list-only')) return [];
  // A source with a trailing slash refers to the contents of that directory.
  return sources.map((source) => `${target}/${source.split(/[/:]/).at(-1) || '.'}/**`);
}

function listGitAccesses(subcommand: string, words: string[]): FileAccess[] {
  const parsedArguments = parseShellArguments(words, '-s --source -e --exclude');
  if (parsedArguments.hasOption('--cached', '-n', '--dry-run')) return [];
  if (subcommand === 'rm') return createAccesses('delete', parsedArguments.operands, parsedArguments.hasOption('-r'));
  if (subcommand === 'show' || subcommand === 'cat-file')
    return createAccesses(
      'read',
      parsedArguments.operands.flatMap((word) => /^[^:]*:(.+)/.exec(word)?.[1] ?? []),
    );
  if (subcommand === 'clean')
    return parsedArguments.hasOption('-X') ? [] : createAccesses('delete', parsedArguments.operands);
  if (subcommand === 'worktree' && parsedArguments.operands[0] === 'remove')
    return createAccesses('delete', parsedArguments.operands.slice(1));
  if (subcommand === 'mv') return listCopyAccesses('mv', words);
  if (subcommand === 'checkout' && words.includes('--'))
    return createAccesses('write', words.slice(words.indexOf('--') + 1));
  const isIndexOnly = parsedArguments.hasOption('--staged', '-S') && !parsedArguments.hasOption('--worktree', '-W');
  return subcommand === 'restore' && !isIndexOnly ? createAccesses('write', parsedArguments.operands) : [];
}
