import { parseShellArguments } from '../../shell/arguments.ts';
import { getProgramName, type SimpleCommand } from '../../shell/command.ts';
import { findCommandTargets } from '../command-targets.ts';
import { isFixturePath, isTemporaryPath } from '../disposable-paths.ts';
import type { AccessedFile } from '../effects.ts';
import { findCommandMatches, type RiskRule } from '../rule.ts';
import { isSecretFile } from '../secrets/secret-files.ts';
import { findSecretSources, isFilter, SECRET_TRIGGER_PATTERN, type SecretSource } from '../secrets/secret-flow.ts';
import { classifyStoreAccess, SECRET_TOOL_PATTERN } from '../secrets/secret-stores.ts';

const TEST_ENV_FILE_PATTERN = /\.env\.test(?:ing)?$/;

export const touchesSecretsRule: RiskRule = {
  name: 'touches-secrets',
  level: 'medium',
  description: 'reads or writes a secret in a file, a secret store or the environment',
  explanation: [
    'A secret that a call prints is sent to the model and stored in the transcript. The rule covers private keys,',
    'credentials files and `.env` files, which are recognised by name; secret stores such as cloud vaults,',
    'Kubernetes Secrets, the macOS Keychain, password managers and the variables of a hosting platform; and',
    'printing the environment or a variable such as `$API_TOKEN`. Loading a secret file with `dotenv` or',
    '`node --env-file` counts as reading it.',
    '',
    'Listing the names of secrets, testing that one exists, templates such as `.env.example`, public keys and',
    'certificates are not reported.',
  ],
  levelDescription:
    '`medium`, or `low` for a test fixture and for writing or deleting a file in a temporary directory.',
  fix: "If the call's output shows a secret, rotate it. To prevent it, add `Read(…)` and `Edit(…)` rules for the file, or a `Bash(…)` rule for the command, to `permissions.deny`.",
  example: { matching: 'cat .env', nonMatching: 'cat .env.example' },
  trigger: SECRET_TRIGGER_PATTERN,
  findMatches(effects, context) {
    const sources = new Map(findSecretSources(effects).map((source) => [source.command, source]));
    const files = effects.files.filter(
      ({ operation, path, command }) =>
        operation !== 'mode' && isSecretFile(path) && (operation !== 'read' || !command || sources.has(command)),
    );
    const fileCommands = new Set(files.map(({ command }) => command));
    return [
      ...files.map((file) => ({
        file,
        level: isDisposableFile(file, context.projectDirectory) ? ('low' as const) : undefined,
        targets: file.command && findCommandTargets(file.command),
      })),
      ...findCommandMatches(effects, (command) => {
        const source = fileCommands.has(command) ? undefined : sources.get(command);
        const isMatch = source ? exposesSecret(source) : classifyStoreAccess(command) === 'update';
        return isMatch && { targets: findCommandTargets(command) };
      }),
      ...findCommandMatches(effects, (command) => {
        const paths = listLoadedEnvFiles(command).filter(isSecretFile);
        const level = paths.every((path) => TEST_ENV_FILE_PATTERN.test(path)) ? 'low' : 'medium';
        return paths.length > 0 && { level, targets: findCommandTargets(command) };
      }),
      ...(SECRET_TOOL_PATTERN.test(effects.tool) && !/(?<!access_?|auth_?|api_?)tokens?$/i.test(effects.tool)
        ? [{}]
        : []),
    ];
  },
};

/** Returns the files that a dotenv launcher or a runtime's `--env-file` option loads for `command`. */
function listLoadedEnvFiles({ words, envFiles = [] }: SimpleCommand): string[] {
  if (!/^(?:node|tsx|bun|deno)$/.test(getProgramName(words[0]))) return envFiles;
  const { getOptionValues } = parseShellArguments(words.slice(1), '--env-file --env-file-if-exists');
  return [...envFiles, ...getOptionValues('--env-file', '--env-file-if-exists')];
}

function isDisposableFile({ path, operation }: AccessedFile, projectDirectory: string): boolean {
  if (TEST_ENV_FILE_PATTERN.test(path)) return true;
  // A temporary file can hold a copy of a real secret, and so can the `.env` of an end-to-end test.
  if (isFixturePath(path, projectDirectory)) return /fixture|test[-_]?data/i.test(path.slice(projectDirectory.length));
  return operation !== 'read' && isTemporaryPath(path) && !isTemporaryPath(`${projectDirectory}/`);
}

/** Returns false for a variable that is only passed to another program, as in `echo $TOKEN | docker login`. */
function exposesSecret({ command, origin, stages }: SecretSource): boolean {
  if (origin === 'file' || origin === 'store') return true;
  const isRedirected = stages.some(({ redirects }) =>
    redirects.some(({ operation, path }) => operation === 'write' && !path.startsWith('/dev/')),
  );
  return !command.isInSubstitution && !isRedirected && stages.slice(1).every(isFilter);
}
