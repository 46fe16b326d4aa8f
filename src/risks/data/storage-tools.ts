import { ANY_ARGUMENTS } from './subcommands.ts';

/** The subcommands of one group of programs, by what they delete. Each is the source of a regular expression. */
interface StorageTool {
  /** A container's volumes, which are disposable on the local machine. */
  volume?: string;
  /** The contents of a block device. The command must name one. */
  device?: string;
  /** A whole bucket, cloud disk, storage pool or set of backups, which others are assumed to depend on. */
  store?: string;
  /** Objects in a bucket, or a snapshot, backup or volume that may be the agent's own. */
  item?: string;
  /** Matches the command's outline if it only lists or previews. */
  previewPattern?: RegExp;
}

const ANY_SUBCOMMAND = String.raw`\S+`;
const COMPOSE_DOWN = `(?:down|rm) ${ANY_ARGUMENTS}(?:-f?vf?|--volumes?)`;

/** The programs that delete storage, by space-separated program names. `mkfs` includes `mkfs.ext4` and the like. */
export const STORAGE_TOOLS: Record<string, StorageTool> = {
  'docker podman nerdctl': {
    volume: String.raw`volume (?:rm|remove|prune)|system reset|system prune ${ANY_ARGUMENTS}--volumes|compose (?:-\S+ (?:[^-\s]\S* )?){0,8}${COMPOSE_DOWN}`,
  },
  'docker-compose podman-compose': { volume: COMPOSE_DOWN },
  'incus lxc': { item: 'storage (?:volume (?:snapshot )?)?(?:delete|rm)|snapshot (?:delete|rm|restore)' },
  'kubectl oc': {
    item: String.raw`delete (?:-\S+ (?:[^-\s]\S* )?){0,4}(?:\w+,){0,8}(?:pvc?|persistentvolume(?:claim)?s?|volumesnapshots?)(?:[/,]\S+)?`,
  },
  'dd mkfs mke2fs mkswap blkdiscard shred': { device: ANY_SUBCOMMAND },
  wipefs: { device: String.raw`${ANY_ARGUMENTS}(?:-f?[ao]f?|--all|--offset\S*)`, previewPattern: / (?:-n|--no-act) / },
  sgdisk: { device: String.raw`${ANY_ARGUMENTS}(?:-[Zzod]|--zap(?:-all)?|--clear|--delete\S*)` },
  parted: { device: `${ANY_ARGUMENTS}(?:mklabel|mktable|rm)` },
  cryptsetup: { device: 'luksFormat|luksErase|erase' },
  nvme: { device: 'format|sanitize' },
  mdadm: { device: `${ANY_ARGUMENTS}(?:--zero-superblock|--create)` },
  diskutil: { item: 'erase(?:Disk|Volume)|zeroDisk|secureErase|partitionDisk|apfs delete(?:Volume|Container)' },
  'lvremove vgremove pvremove': { item: ANY_SUBCOMMAND, previewPattern: / (?:-t|--test) / },
  zfs: { item: 'destroy|rollback', previewPattern: / -[a-zA-Z]{0,4}n[a-zA-Z]{0,4} / },
  zpool: { store: 'destroy|labelclear' },
  btrfs: { item: 'sub(?:vol(?:ume)?)? del(?:ete)?' },
  'qm pct': { item: 'delsnapshot|rollback' },
  pvesm: { item: 'free|prune-backups' },
  virsh: { item: 'vol-(?:delete|wipe)|snapshot-(?:delete|revert)|pool-delete' },
  rbd: { item: 'rm|remove|snap (?:rm|remove|purge)' },
  ceph: { store: 'osd pool (?:delete|rm)' },
  tmutil: { item: 'delete|deletelocalsnapshots' },
  'restic rustic': { item: 'forget|prune', previewPattern: / -n / },
  borg: { item: 'delete|prune', previewPattern: / -n / },
  kopia: { item: 'snapshot (?:delete|rm)' },
  velero: { item: 'backup delete|delete backups?' },
  pgbackrest: { store: 'stanza-delete', item: 'expire' },
  aws: {
    store: 's3 rb|s3api delete-bucket|ec2 delete-volume|efs delete-file-system|backup delete-backup-vault',
    item: `s3 rm|s3 sync (?:-\\S+ )*[^-\\s]\\S* s3://\\S*(?:backup|upload|data)\\S* ${ANY_ARGUMENTS}--delete|s3api delete-objects?|(?:ec2|rds|elasticache|redshift) delete-(?:db-)?(?:cluster-)?snapshot|backup delete-recovery-point|dynamodb delete-backup`,
  },
  gcloud: {
    store: '(?:storage buckets|compute disks|filestore instances) delete',
    item: 'storage rm|(?:compute snapshots|sql backups) delete',
  },
  'gsutil s3cmd mc': { store: 'rb', item: 'rm|del', previewPattern: / --fake / },
  az: {
    store: '(?:storage (?:account|container|share)|disk) delete',
    item: 'storage blob delete(?:-batch)?|snapshot delete',
  },
  rclone: { item: 'purge|delete|deletefile', previewPattern: / -n / },
  doctl: { store: 'compute volume (?:delete|rm)', item: 'compute snapshot (?:delete|rm)' },
  hcloud: { store: 'volume delete' },
  'fly flyctl': { store: '(?:volumes?|vol|storage) (?:destroy|delete|rm)' },
  railway: { store: 'volume (?:delete|remove|rm)' },
  heroku: { item: 'pg:backups:delete' },
  wrangler: { store: 'r2 bucket delete', item: 'r2 object delete' },
};
