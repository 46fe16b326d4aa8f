import { deletesStorageRule } from '../../src/risks/rules/deletes-storage.ts';
import { defineLevelTests } from './data-rule-helpers.ts';

defineLevelTests(deletesStorageRule, {
  high: [
    'ssh shop-1 "docker volume rm shop-staging_postgres"',
    'ssh shop-prod "docker compose down -v"',
    'ssh shop-prod "docker volume rm data data_tmp"',
    'ssh shop-prod "mkfs.ext4 /dev/sdb1"',
    'kubectl -n prod delete pvc data-0',
    'aws s3 rb s3://shop-assets --force',
    'aws --profile prod s3 rm s3://assets/img --recursive',
    'aws rds delete-db-snapshot --db-snapshot-identifier shop-prod-1',
    'fly volumes destroy vol_1',
    'zpool destroy tank',
  ],
  medium: [
    'sudo dd if=installer.img of=/dev/sdb bs=4M',
    'wipefs -a /dev/sdb',
    'zfs destroy tank/data@monday',
    'restic -r /srv/repo forget --keep-last 3 --prune',
    'ssh shop-1 "docker volume prune -f"',
    'docker compose -f compose.prod.yml down -v',
    'gsutil -m rm -r gs://assets/img',
    ['mcp__cloudflare__r2_bucket_delete', { name: 'assets' }],
  ],
  low: [
    'docker compose -f stack.yml down --volumes',
    'docker-compose down --remove-orphans -v',
    'docker volume prune --all --force',
    'docker system prune -af --volumes',
    'aws s3 rb s3://shop-test',
    'kubectl --context kind-shop delete pvc data-0',
    'mkfs.ext4 /dev/loop0',
  ],
  none: [
    'docker compose -f stack.yml down',
    'docker run --rm -v data:/data alpine ls',
    'docker system prune -f',
    'dd if=/dev/zero of=fixture.bin count=1',
    'dd if=/dev/sda of=/dev/null',
    'mkfs.ext4 disk.img',
    'wipefs /dev/sdb',
    'zfs destroy -nv tank/data',
    'aws s3 rm s3://assets --recursive --dryrun',
    'aws s3 rb help',
    'kubectl delete pod pvc-viewer',
  ],
});
