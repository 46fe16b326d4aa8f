import { parseShellArguments } from '../shell/arguments.ts';
import { getProgramName, type SimpleCommand } from '../shell/command.ts';
import { CONTAINER_VALUE_OPTIONS, SSH_VALUE_OPTIONS } from '../shell/runners.ts';
import { createTarget, type Target } from './target.ts';

const COPY_VALUE_OPTIONS = new Map([
  ['scp', '-c -D -F -i -J -l -o -P -S -X'],
  ['rsync', '-e --rsh -f --filter --exclude --include --exclude-from --files-from --rsync-path --chown --chmod'],
]);
export const CONTAINER_PROGRAM_PATTERN = /^(?:docker|podman|nerdctl|incus|lxc)(?:-compose)?$/;
const REMOTE_PATH_PATTERN = /^(?:[^\s/@:]+@)?([^\s/@:]{2,}):/;

/** Creates a host target from `[scheme://][user@]host[:port]`. */
const createHostTarget = (destination: string): Target =>
  createTarget('host', destination.slice(destination.lastIndexOf('@') + 1).replace(/^\w+:\/\/|:\d+$/g, ''));

/** Returns the path operands of `scp` or `rsync`, of which the last is the destination. Otherwise returns none. */
export function listCopyOperands({ words }: SimpleCommand): { host?: string; path: string }[] {
  const valueOptions = COPY_VALUE_OPTIONS.get(getProgramName(words[0]));
  if (!valueOptions) return [];
  return parseShellArguments(words.slice(1), valueOptions).operands.map((operand) => {
    const [prefix = '', host] = REMOTE_PATH_PATTERN.exec(operand.replace(/^(?:rsync|scp):\/\/([^/:]+)/, '$1:')) ?? [];
    return { host, path: operand.slice(prefix.length) };
  });
}

/** Returns the hosts that an SSH client, `scp` or `rsync` connects to. */
export function listSshTargets(command: SimpleCommand): Target[] {
  const { words } = command;
  const program = getProgramName(words[0]);
  // A site alias, such as `@production` or `shop.live`, names the host that the command runs on.
  const siteAlias = program === 'terminus' && /^(?:wp|drush)$/.test(words[1] ?? '') ? words[2] : undefined;
  if (siteAlias) return [createTarget('host', siteAlias)];
  if (/^(?:wp|drush)$/.test(program) && /^@(?!self$)[\w.-]+$/.test(words[1] ?? ''))
    return [createHostTarget(words[1] ?? '')];
  const sshIndex = /^(?:gcloud|tailscale|tsh|doctl)$/.test(program) ? words.indexOf('ssh') : -1;
  if (sshIndex < 0 && !/^(?:ssh|autossh|mosh|sftp|ssh-copy-id)$/.test(program))
    return listCopyOperands(command).flatMap(({ host }) => (host ? [createHostTarget(host)] : []));
  const valueOptions = `${SSH_VALUE_OPTIONS} --zone --project --command`;
  const [destination] = parseShellArguments(words.slice(Math.max(sshIndex, 0) + 1), valueOptions, true).operands;
  return destination ? [createHostTarget(destination)] : [];
}

/**
 * Returns the remote daemon and the container or Compose project of a container command. A container is disposable
 * unless its name shows otherwise, or `outerTargets` include a host or cluster that is not disposable.
 */
export function listContainerTargets({ words, env }: SimpleCommand, outerTargets: readonly Target[]): Target[] {
  const program = getProgramName(words[0]);
  if (/^(?:ddev|lando|sail|wp-env)$/.test(program)) return [{ kind: 'container', name: program, scope: 'disposable' }];
  if (!CONTAINER_PROGRAM_PATTERN.test(program)) return [];
  const parseWords = (argumentWords: string[]) => parseShellArguments(argumentWords, CONTAINER_VALUE_OPTIONS, true);
  const globalArguments = parseWords(words.slice(1));
  const hasGroup = /^(?:compose|container)$/.test(globalArguments.operands[0] ?? '');
  const groupArguments = hasGroup ? parseWords(globalArguments.operands.slice(1)) : globalArguments;
  const [subcommand = '', ...subcommandWords] = groupArguments.operands;
  const daemonTargets = [
    ...globalArguments.getOptionValues('-H', '--host', '-c', '--context'),
    env.DOCKER_HOST,
    env.DOCKER_CONTEXT,
  ]
    .flatMap((daemon) => (daemon && !/^(?:unix:|npipe:|default$|colima|rootless$)/.test(daemon) ? [daemon] : []))
    .map(createHostTarget);
  const listScopedNames = (...options: string[]) =>
    groupArguments
      .getOptionValues(...options)
      .map((path) => path.slice(path.lastIndexOf('/') + 1))
      .filter((name) => createTarget('container', name).scope !== 'unknown');
  const operands = /^(?:exec|run)$/.test(subcommand) ? parseWords(subcommandWords).operands.slice(0, 1) : [];
  // The operand of `docker run` is an image, whereas that of `docker compose run` is a service.
  const runsImage = subcommand === 'run' && !program.endsWith('-compose') && globalArguments.operands[0] !== 'compose';
  const hintNames = [...listScopedNames('-f', '--file', '--env-file'), ...(runsImage ? operands : [])];
  const names = [...hintNames, ...listScopedNames('-p', '--project-name'), ...(runsImage ? [] : operands)];
  const hosts = [...outerTargets, ...daemonTargets].filter(({ kind }) => kind === 'host' || kind === 'cluster');
  const defaultScope = hosts.some(({ scope }) => scope === 'shared')
    ? 'shared'
    : hosts.some(({ scope }) => scope === 'unknown')
      ? 'unknown'
      : 'disposable';
  const containerTargets = names.map((name): Target => {
    const target = createTarget('container', name);
    if (hintNames.includes(name)) target.isScopeHint = true;
    return target.scope === 'unknown' ? { ...target, scope: defaultScope } : target;
  });
  return [...daemonTargets, ...containerTargets];
}
