// Recognizes build output, temporary files, caches and test fixtures. Paths use forward slashes.
import { parseShellArguments } from '../shell/arguments.ts';
import { getProgramName, resolveShellPath, type SimpleCommand } from '../shell/command.ts';

const BUILD_OUTPUT_PATTERN =
  /(?:^|\/)(?:node_modules|dist(?:-\w+)?|\.?build(?:-[\w-]+)?|_build|_site|cmake-build-[\w-]+|(?:zig-|cdk\.)?out|target(?:-\w+)?|obj|coverage|htmlcov|__pycache__|DerivedData|Pods|\.?venv|test-results|(?:playwright|blob)-report|storybook-static|\.husky\/_|[^/]*\.(?:egg-info|xcresult|app|dSYM)|\.(?:next|nuxt|output|turbo|vite|astro|svelte-kit|wrangler|vercel|tox|nox|docusaurus|angular|serverless|gradle|terraform|expo|nyc_output|direnv|dart_tool|aws-sam|hypothesis|playwright-mcp|\w+[_-]cache))\*?(?:\/|$)/i;
const SCRATCH_NAME_PATTERN = /(?:^|[/$({._-])(?:te?mp(?:dir)?|scratch(?:pad)?|mktemp)(?![a-z])/i;
const RUNTIME_FILE_PATTERN = /^\/var\/lib\/apt\/lists|\.(?:lock|pid|sock|py[co]|tsbuildinfo|DS_Store)$/i;
const SYSTEM_TEMPORARY_PATH_PATTERN =
  /^(?:\/private)?\/(?:tmp|var\/tmp|var\/folders|dev\/shm)(?:\/|$)|^[a-z]:\/(?:users\/[^/]+\/appdata\/local\/)?temp\/|^(?:\$\(|`)mktemp\b|^\$\{?(?:env:)?(?:\w{1,30}_)?te?mp/i;
const FIXTURE_DIRECTORY_PATTERN = /^(?:_*(?:tests?|fixtures?)_*|test[-_]?(?:data|fixtures)|spec|\.?te?mp)$/i;

/** The paths whose content can be fetched or generated again, or belongs to the agent. */
const DISPOSABLE_PATH_PATTERNS = [
  // Caches and downloaded dependencies.
  /caches?\*?(?:\/|$)|(?:^|\/)(?:\.npm|\.pnpm-store|\.cargo\/(?:registry|git)|\.m2\/repository|go\/pkg|site-packages|\.Trash)(?:\/|$)|(?:^|\/)(?:vendor|deps|_?_?generated_?_?)$/i,
  // Logs.
  /(?:^|\/)logs?(?:\/|$)|\.log(?:\.\w+)?\*?$/,
  // One Git worktree, or its metadata.
  /(?:^|[/.])worktrees\/[^/*]+$/,
  // A directory or database for a trial run, unlike a `test` directory of source code.
  /(?:[\w.][-_.](?:test|e2e|demo|probe|repro)\d*|(?:^|\/)[._]?(?:test|e2e|probe|repro|sandbox)[-_.][^/]{1,100}|(?:^|\/)dev(?:elopment)?\.(?:db|sqlite3?))$/i,
];

/** Returns whether `path` is in the system's temporary directory. */
export const isTemporaryPath = (path: string): boolean => SYSTEM_TEMPORARY_PATH_PATTERN.test(path);

/** Returns whether `path` is in a test or scratch directory below `projectDirectory`. */
export function isFixturePath(path: string, projectDirectory: string): boolean {
  const prefix = `${projectDirectory.replaceAll('\\', '/')}/`;
  const directoryNames = path.startsWith(prefix) ? path.slice(prefix.length).split('/').slice(0, -1) : [];
  return directoryNames.some((name) => FIXTURE_DIRECTORY_PATTERN.test(name));
}

/** Returns whether `path` is in the system's temporary directory, or contains a name such as `tmp` or `scratch`. */
export const isScratchPath = (path: string): boolean => isTemporaryPath(path) || SCRATCH_NAME_PATTERN.test(path);

/** Returns whether `path` is a build output directory itself, and not a file in one. */
export const isBuildOutputDirectory = (path: string): boolean =>
  BUILD_OUTPUT_PATTERN.test(getProgramName(path.replace(/\/$/, '')));

/** Returns whether `path` is build output or a temporary file. */
export const isTransientPath = (path: string): boolean =>
  BUILD_OUTPUT_PATTERN.test(path) || isScratchPath(path) || RUNTIME_FILE_PATTERN.test(path);

export const isDisposablePath = (path: string): boolean =>
  DISPOSABLE_PATH_PATTERNS.some((pattern) => pattern.test(path));

/** Returns the directories that `command` creates, relative to the initial directory of the command line. */
export function listCreatedDirectories({ words, directory }: SimpleCommand): string[] {
  const program = getProgramName(words[0]);
  if (program !== 'mkdir' && program !== 'git') return [];
  const { operands } = parseShellArguments(words.slice(1), '-m -b -B --branch --depth');
  const [subcommand, firstOperand, secondOperand] = operands;
  let paths: (string | undefined)[] = [];
  if (program === 'mkdir') paths = operands;
  else if (subcommand === 'clone') paths = [secondOperand ?? getProgramName(firstOperand).replace(/\.git$/, '')];
  else if (subcommand === 'worktree' && firstOperand === 'add') paths = [secondOperand];
  return paths.flatMap((path) => (path ? resolveShellPath(directory, path) : []));
}
