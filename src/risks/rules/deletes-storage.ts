import { getProgramName, type SimpleCommand } from '../../shell/command.ts';
import { indexByProgram } from '../../shell/program-table.ts';
import { findCommandTargets } from '../command-targets.ts';
import { isRemoteTarget, listDeploymentTargets } from '../data/database-targets.ts';
import { STORAGE_TOOLS } from '../data/storage-tools.ts';
import { hasSubcommand } from '../data/subcommands.ts';
import { findMcpToolMatches, findToolMatches, getCommandOutline, type RiskMatch, type RiskRule } from '../rule.ts';
import { computeDestructiveLevel, createTarget, type Target } from '../target.ts';

const toolsByProgram = indexByProgram(Object.entries(STORAGE_TOOLS));
const BLOCK_DEVICE_PATTERN = /^\/dev\/(?!(?:null|zero|full|u?random|std\w+|tty\w*|fd|shm|pts|tcp|udp)\b)\S+$/;
const MEMORY_DEVICE_PATTERN = /^\/dev\/(?:loop|z?ram|nbd)/;
const DELETE_SUBCOMMAND_PATTERN = /^(?:rm|rb|del|remove|delete\S*|destroy|purge|prune|rollback|sync|erase\w*)$/;
const NAME_OPTION_PATTERN = /^--(?:name|bucket|container-name|account-name|[\w-]*(?:-id|-identifier|-name))$/;
const RESOURCE_NAME_PATTERN = /^[\w/][\w./:@*-]{0,200}$/;
/** Matches a Kubernetes resource type, and a URL with credentials. */
const NON_RESOURCE_PATTERN = /^pvc?$|:\/\/[^/]*@/;
const MAX_RESOURCE_COUNT = 20;

export const deletesStorageRule: RiskRule = {
  name: 'deletes-storage',
  level: 'medium',
  description: 'deletes a volume, disk, bucket, snapshot or backup',
  explanation: [
    'The rule covers commands that delete container or Kubernetes volumes, overwrite or format a block device, destroy',
    'a file system or snapshot, delete a bucket or its objects, or remove backups. The data is usually not in Git, and',
    'may have no other copy.',
  ],
  levelDescription:
    '`high` if the storage is on a production or shared system, or is a whole bucket, cloud disk or storage pool. `low` for a local container volume, and for storage whose name shows that it is temporary or for tests. Otherwise `medium`.',
  fix: 'Check what the storage held, and restore it from a backup or an earlier object version. To prevent it, turn on deletion protection, and give the agent credentials that cannot delete.',
  example: { matching: 'docker compose down --volumes', nonMatching: 'docker compose down' },
  trigger: new RegExp(
    [
      String.raw`\bvolume\s+(?:rm|remove|prune)|\bsystem\s+(?:prune|reset)|\b(?:down|rm)\s[^\n;|]{0,200}?(?<=\s)-(?:f?vf?\b|-volume)|\bof=|\bmkfs`,
      String.raw`\b(?:${[...toolsByProgram.keys()].filter((program) => !/^(?:dd|docker.*|podman.*|nerdctl)$/.test(program)).join('|')})(?:[\s@"']|\.exe)`,
    ].join('|'),
  ),
  findMatches: (effects) => [
    ...findToolMatches(effects, classifyCommand),
    ...findMcpToolMatches(effects, /[ _](?:delete|remove)_(?:bucket|volume|backup)s?$|[ _](?:bucket|volume)_delete$/),
  ],
};

function findStorageKind(command: SimpleCommand) {
  const tool = toolsByProgram.get(getProgramName(command.words[0]).replace(/^mkfs\..*/, 'mkfs'));
  if (!tool || command.words.includes('--version') || tool.previewPattern?.test(getCommandOutline(command)))
    return undefined;
  return (['volume', 'device', 'store', 'item'] as const).find((kind) => hasSubcommand(command, tool[kind]));
}

function classifyCommand(command: SimpleCommand): Pick<RiskMatch, 'level' | 'targets'> | undefined {
  const kind = findStorageKind(command);
  if (!kind) return undefined;
  const resources = kind === 'device' ? listDevices(command) : listResources(command);
  if (kind === 'device' && resources.length === 0) return undefined;
  const outerTargets = [...findCommandTargets(command), ...listDeploymentTargets(command)];
  const targets = [...outerTargets, ...resources];
  if (resources.length > 0 && resources.every(({ scope }) => scope === 'disposable')) return { level: 'low', targets };
  // One temporary resource does not make the others disposable.
  const level = computeDestructiveLevel([...outerTargets, ...resources.filter(({ scope }) => scope === 'shared')]);
  if (kind === 'volume' && !outerTargets.some((target) => target.kind !== 'container' && isRemoteTarget(target)))
    // A production name on the local machine is either a copy, or shows that the agent runs on the server.
    return { level: level === 'high' ? 'medium' : 'low', targets };
  return { level: kind === 'store' && level === 'medium' ? 'high' : level, targets };
}

/** Returns the block devices that `words` write to. */
function listDevices({ words }: SimpleCommand): Target[] {
  const paths =
    getProgramName(words[0]) === 'dd'
      ? words.filter((word) => word.startsWith('of=')).map((word) => word.slice(3))
      : words.slice(1);
  return paths
    .filter((path) => BLOCK_DEVICE_PATTERN.test(path) || /^\$\{?\w{0,20}(?:DEV|DISK|DRIVE|PART)/i.test(path))
    .map((name) => ({ kind: 'resource', name, scope: MEMORY_DEVICE_PATTERN.test(name) ? 'disposable' : 'unknown' }));
}

/** Returns the volumes, buckets or snapshots that `words` name after the subcommand. */
function listResources({ words }: SimpleCommand): Target[] {
  const startIndex = words.findIndex((word) => DELETE_SUBCOMMAND_PATTERN.test(word) || /^[lvp][vg]remove$/.test(word));
  if (startIndex < 0) return [];
  return words
    .filter((word, index) => {
      const previousWord = words[index - 1] ?? '';
      const isOptionValue = /^(?:--(?!force|recursive|all|yes|quiet)[\w-]+|-[nglao])$/.test(previousWord);
      return (
        index > startIndex &&
        RESOURCE_NAME_PATTERN.test(word) &&
        !NON_RESOURCE_PATTERN.test(word) &&
        (!isOptionValue || NAME_OPTION_PATTERN.test(previousWord))
      );
    })
    .slice(0, MAX_RESOURCE_COUNT)
    .map((name) => createTarget('resource', name));
}
