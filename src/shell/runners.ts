import { parseShellArguments } from './arguments.ts';
import { groupByProgram } from './program-table.ts';

/** The syntax of a program that runs a command on another host, in a container or in a virtual machine. */
interface RunnerSyntax {
  /** The program names, separated by spaces. */
  programs: string;
  /** The alternative subcommand sequences, such as `compose exec`. The default is no subcommand. */
  subcommands?: string[];
  /** The options that take a value, separated by spaces. */
  valueOptions?: string;
  /** The number of operands, such as a host name, that precede the command. */
  operandCount?: number;
  /** The options whose value is shell code, separated by spaces. */
  codeOptions?: string;
  /**
   * How the remaining operands form the command: as an argument vector (the default), joined into shell code, as the
   * argument vector after `--`, or not at all.
   */
  operandFormat?: 'argv' | 'shell' | 'after-separator' | 'none';
  /** Whether the program runs its standard input as shell code if it receives no command. */
  readsStdin?: boolean;
  /** Whether the last word of the subcommand is also the program of the command, as in `ddev wp`. */
  includesSubcommand?: boolean;
  /** Whether the command runs on the local host, with the credentials of a remote environment. */
  isLocal?: boolean;
}

export const SSH_VALUE_OPTIONS = '-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -P -Q -R -S -W -w';
const SSH_SYNTAX = {
  valueOptions: SSH_VALUE_OPTIONS,
  operandCount: 1,
  operandFormat: 'shell',
  readsStdin: true,
} as const;
export const CONTAINER_VALUE_OPTIONS =
  '-e --env --env-file -u --user -w --workdir -v --volume --mount -p --publish --name --network --net --entrypoint ' +
  '--platform -f --file --project-name --project-directory --profile -H --host -c --context --connection -l --label ' +
  '-m --memory --cpus --add-host --gpus --index --volumes-from --pull --restart --cap-add --cap-drop --device -h ' +
  '--hostname --security-opt --shm-size --tmpfs --ulimit --pid --ipc --userns --dns --link --pod';
const KUBECTL_VALUE_OPTIONS = '-n --namespace --context --kubeconfig --cluster --user --as -s --server -c --container';
const APP_TOOL_NAMES = ['wp', 'drush', 'artisan', 'mysql', 'psql', 'php', 'composer', 'rails'];

// biome-ignore format: one row per tool
const RUNNERS: RunnerSyntax[] = [
  { programs: 'ssh autossh', ...SSH_SYNTAX },
  { programs: 'tailscale tsh docker-machine', subcommands: ['ssh'], ...SSH_SYNTAX },
  { programs: 'pdsh clush pssh parallel-ssh', valueOptions: '-w -x -l -g -h -H -t -p -u -f', operandFormat: 'shell' },
  { programs: 'docker podman nerdctl finch', subcommands: ['exec', 'run', 'container exec', 'container run', 'compose exec', 'compose run'], valueOptions: CONTAINER_VALUE_OPTIONS, operandCount: 1 },
  { programs: 'docker-compose podman-compose', subcommands: ['exec', 'run'], valueOptions: CONTAINER_VALUE_OPTIONS, operandCount: 1 },
  { programs: 'devcontainer', subcommands: ['exec'], valueOptions: '--workspace-folder --container-id --config --remote-env' },
  { programs: 'kubectl oc', subcommands: ['exec', 'run', 'debug'], valueOptions: KUBECTL_VALUE_OPTIONS, operandFormat: 'after-separator' },
  { programs: 'k3s k0s microk8s', subcommands: ['kubectl exec', 'kubectl run'], valueOptions: KUBECTL_VALUE_OPTIONS, operandFormat: 'after-separator' },
  { programs: 'oc', subcommands: ['rsh'], valueOptions: KUBECTL_VALUE_OPTIONS, operandCount: 1 },
  { programs: 'nomad', subcommands: ['exec', 'alloc exec'], valueOptions: '-task -namespace -address -region', operandCount: 1 },
  { programs: 'incus lxc', subcommands: ['exec'], valueOptions: '--project --env --user --group --cwd --mode', operandCount: 1 },
  { programs: 'lxc-attach', valueOptions: '-n --name -P -u -g' },
  { programs: 'pct', subcommands: ['exec'], operandCount: 1 },
  { programs: 'qm', subcommands: ['guest exec'], valueOptions: '--timeout --pass-stdin --synchronous', operandCount: 1 },
  { programs: 'multipass', subcommands: ['exec'], valueOptions: '-d --working-directory', operandCount: 1 },
  { programs: 'limactl', subcommands: ['shell'], valueOptions: '--workdir --shell', operandCount: 1 },
  { programs: 'colima minikube', subcommands: ['ssh'], valueOptions: '-p --profile -n --node', operandFormat: 'shell' },
  { programs: 'vagrant', subcommands: ['ssh'], codeOptions: '-c --command', operandFormat: 'after-separator', readsStdin: true },
  { programs: 'fly flyctl', subcommands: ['ssh console', 'console'], valueOptions: '-a --app', codeOptions: '-C --command', operandFormat: 'none', readsStdin: true },
  { programs: 'fly flyctl', subcommands: ['machine exec', 'machines exec'], valueOptions: '-a --app --timeout', operandCount: 1, operandFormat: 'shell' },
  { programs: 'gcloud', subcommands: ['compute ssh', 'beta compute ssh', 'alpha compute ssh', 'compute tpus tpu-vm ssh'], valueOptions: '--project --zone --account --configuration', codeOptions: '--command', operandFormat: 'after-separator', readsStdin: true },
  { programs: 'aws', subcommands: ['ecs execute-command'], valueOptions: '--profile --region', codeOptions: '--command', operandFormat: 'none' },
  { programs: 'az', subcommands: ['vm run-command', 'vmss run-command'], codeOptions: '--scripts --script', operandFormat: 'none' },
  { programs: 'az', subcommands: ['aks command invoke', 'containerapp exec', 'container exec'], codeOptions: '-c --command --exec-command', operandFormat: 'none' },
  { programs: 'doctl', subcommands: ['compute ssh'], valueOptions: '--context', codeOptions: '--ssh-command', operandFormat: 'none' },
  { programs: 'hcloud', subcommands: ['server ssh'], ...SSH_SYNTAX, valueOptions: `${SSH_VALUE_OPTIONS} -u --user --context` },
  { programs: 'gh', subcommands: ['codespace ssh', 'cs ssh'], valueOptions: '-c --codespace -R --repo', operandFormat: 'shell' },
  { programs: 'heroku', subcommands: ['run', 'run:detached', 'ps:exec'], valueOptions: '-a --app -r --remote -s --size -e --env -d --dyno', operandFormat: 'shell' },
  { programs: 'railway', subcommands: ['run'], valueOptions: '-s --service -e --environment -p --project', isLocal: true },
  { programs: 'railway', subcommands: ['ssh'], valueOptions: '-s --service -e --environment -p --project', operandFormat: 'shell' },
  { programs: 'platform upsun', subcommands: ['ssh'], valueOptions: '-p --project -e --environment -A --app', operandFormat: 'shell' },
  { programs: 'dokku', subcommands: ['run'], valueOptions: '-e --env', operandCount: 1 },
  { programs: 'kamal', subcommands: ['app exec', 'server exec'], valueOptions: '-d --destination -h --hosts -r --roles -c', operandFormat: 'shell' },
  { programs: 'cf', subcommands: ['ssh'], codeOptions: '-c --command', operandFormat: 'none' },
  { programs: 'ddev', subcommands: ['exec', '.'], valueOptions: '-s --service -d --dir', operandFormat: 'shell' },
  { programs: 'lando', subcommands: ['ssh'], codeOptions: '-c --command', operandFormat: 'none' },
  { programs: 'lando', subcommands: ['exec'], valueOptions: '-u --user', operandCount: 1 },
  { programs: 'ddev lando sail', subcommands: APP_TOOL_NAMES, includesSubcommand: true },
  { programs: 'terminus', subcommands: ['wp', 'drush'], includesSubcommand: true, operandFormat: 'after-separator' },
  { programs: 'wp-env', subcommands: ['run'], valueOptions: '--env-cwd', operandCount: 1, operandFormat: 'shell' },
];

const RUNNERS_BY_PROGRAM = groupByProgram(RUNNERS.map((runner) => [runner.programs, runner]));

export interface RunnerCommand {
  /** Shell code or an argument vector. It is undefined if the runner reads the code from its standard input. */
  code?: string | string[];
  isRemote: boolean;
}

/** Returns the command that `program` runs when it is given `words`, or undefined if it is not a runner invocation. */
export function findRunnerCommand(program: string, words: string[]): RunnerCommand | undefined {
  const embeddedCode = program === 'ansible' ? findAnsibleCode(words) : program === 'aws' && findSsmCode(words);
  if (embeddedCode) return { code: embeddedCode, isRemote: true };
  for (const runner of RUNNERS_BY_PROGRAM.get(program) ?? []) {
    for (const subcommand of runner.subcommands ?? ['']) {
      const remainingWords = skipSubcommand(words, subcommand, runner.valueOptions);
      if (!remainingWords) continue;
      const operandCode = extractCode(runner, remainingWords);
      const code = runner.includesSubcommand
        ? [subcommand, ...(runner.operandFormat === 'after-separator' ? operandCode : remainingWords)]
        : operandCode;
      if (code.length > 0) return { code, isRemote: !runner.isLocal };
      return runner.readsStdin ? { isRemote: true } : undefined;
    }
  }
  return undefined;
}

/** Returns the words after `subcommand`, or undefined if `words` does not start with it. Options are skipped. */
function skipSubcommand(words: string[], subcommand: string, valueOptions?: string): string[] | undefined {
  let remainingWords = words;
  for (const expectedWord of subcommand ? subcommand.split(' ') : []) {
    const { operands } = parseShellArguments(remainingWords, valueOptions, true);
    if (operands[0] !== expectedWord) return undefined;
    remainingWords = operands.slice(1);
  }
  return remainingWords;
}

function extractCode(runner: RunnerSyntax, words: string[]): string | string[] {
  const { valueOptions, codeOptions, operandCount = 0, operandFormat = 'argv' } = runner;
  const optionCode = codeOptions && parseShellArguments(words, codeOptions).getOptionValues(...codeOptions.split(' '));
  if (optionCode?.[0]) return optionCode[0];
  if (operandFormat === 'none') return [];
  if (operandFormat === 'after-separator') {
    const commandWords = words.includes('--') ? words.slice(words.indexOf('--') + 1) : [];
    // A runner with `codeOptions` passes these words to `ssh`, which accepts options and joins the rest.
    return codeOptions ? parseShellArguments(commandWords, SSH_VALUE_OPTIONS, true).operands.join(' ') : commandWords;
  }
  const skipOptions = (argumentWords: string[]) => parseShellArguments(argumentWords, valueOptions, true).operands;
  const wordsAfterTarget = skipOptions(words).slice(operandCount);
  // With `--entrypoint`, the words after the image are the arguments of that program.
  const [entrypoint] = parseShellArguments(words, valueOptions, true).getOptionValues('--entrypoint');
  if (entrypoint) return [entrypoint, ...wordsAfterTarget];
  // Options may also follow the target.
  const commandWords = skipOptions(wordsAfterTarget);
  return operandFormat === 'shell' ? commandWords.join(' ') : commandWords;
}

/** Returns the shell code of an ad hoc Ansible task. The default module is `command`. */
function findAnsibleCode(words: string[]): string | undefined {
  const { getOptionValues, hasOption } = parseShellArguments(words, '-m --module-name -a --args -i -u -e -l');
  const [moduleName = 'command'] = getOptionValues('-m', '--module-name');
  const runsCode = /^(?:ansible\.builtin\.)?(?:shell|command|raw)$/.test(moduleName) && !hasOption('-C', '--check');
  return runsCode ? getOptionValues('-a', '--args')[0] : undefined;
}

/** Returns the `commands` parameter of `aws ssm send-command` or `start-session`, in JSON or shorthand syntax. */
function findSsmCode(words: string[]): string | undefined {
  if (!words.includes('ssm')) return undefined;
  const [parameters = ''] = parseShellArguments(words, '--parameters').getOptionValues('--parameters');
  const list = /\bcommands?"?\s*[=:]\s*(.*)/s.exec(parameters)?.[1];
  if (!list || !/^["'[]/.test(list)) return list;
  const lines: string[] = [];
  for (const [token, doubleQuoted, singleQuoted] of list.matchAll(/"((?:\\.|[^"\\])*)"?|'([^']*)'?|\]/gs)) {
    if (token === ']') break;
    lines.push(singleQuoted ?? (doubleQuoted ?? '').replace(/\\(["\\n])/g, (_, char) => (char === 'n' ? '\n' : char)));
  }
  return lines.length > 0 ? lines.join('\n') : list.replace(/^\[|\]$/g, '');
}
