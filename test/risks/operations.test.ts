import { expect, test } from 'vitest';
import { computeCallEffects } from '../../src/risks/effects.ts';
import { findCallRisks } from '../../src/risks/risk.ts';
import { hasRiskTrigger } from '../../src/risks/triggers.ts';

const context = { projectDirectory: '/home/dev/shop', hookScripts: new Set<string>() };

function listRisks(command) {
  const effects = computeCallEffects('Bash', { command }, context.projectDirectory);
  return findCallRisks(effects, context).map(({ rule, level }) => `${level} ${rule}`);
}

test.each([
  ['kubectl config use-context prod-eu && kubectl delete deployment api', 'high changes-infra'],
  ['kubectl config use-context kind-dev && kubectl delete ns shop', 'low changes-infra'],
  ['kubectx prod && kubectl --context kind-dev delete ns shop', 'low changes-infra'],
  ['kubectl delete ns shop; kubectx prod', 'medium changes-infra'],
  ['tofu workspace select production && tofu destroy', 'high changes-infra'],
  ['gcloud config set project shop-prod && gcloud sql instances delete main', 'high changes-infra'],
  ['wp @production plugin update --all', 'medium changes-infra'],
  ['terminus wp shop.live -- db reset --yes', 'high changes-data'],
  ['ddev wp db import dump.sql', 'low changes-data'],
  ["ssh web1 'chown -R www-data /var/www/html'", 'medium changes-infra'],
  ["ssh web1 'shutdown -h'", 'medium changes-infra'],
  ["ssh prod 'docker compose down -v'", 'high deletes-storage'],
  ['kubectl -n production delete pvc data-0', 'high deletes-storage'],
  ['aws s3 sync ./empty s3://shop-prod-backups --delete', 'high deletes-storage'],
  ['aws dynamodb delete-table --table-name orders', 'high changes-data'],
  ['gh secret set API_KEY --body value', 'medium touches-secrets'],
])('%s has the single risk %s', (command, expectedRisk) => {
  expect(listRisks(command)).toEqual([expectedRisk]);
  expect(command).toSatisfy(hasRiskTrigger);
});

test.each(['tofu apply -help', 'npm publish -h', 'aws s3 rb help', 'git reset --hard -h'])(
  '%s has no risk',
  (command) => {
    expect(listRisks(command)).toEqual([]);
  },
);
