import { expect, test } from 'vitest';
import { findCommandTargets } from '../../src/risks/command-targets.ts';
import { computeCallEffects } from '../../src/risks/effects.ts';

test.each([
  ['ssh -p 22 root@shop-prod "docker exec -it db psql"', ['host shop-prod shared', 'container db shared']],
  ['ssh nas.local "docker exec db psql"', ['host nas.local unknown', 'container db unknown']],
  ['docker compose exec -T db psql', ['container db disposable']],
  ['DOCKER_HOST=ssh://root@web docker exec db psql', ['host web unknown', 'container db unknown']],
  ['kubectl --context kind-shop exec api -- ls', ['cluster kind-shop disposable']],
  ['rsync -e "ssh -p 22" dist/ deploy@web:/srv', ['host web unknown']],
  ['RAILS_ENV=production bin/rails console', ['account production shared']],
  ['aws --profile non-prod s3 ls', ['account non-prod unknown']],
  ['wrangler d1 execute shop --remote', ['account wrangler remote shared']],
  ['tool --env TOKEN=live-value', []],
  ['pnpm install --prod', []],
])('the last command of %j has the targets %j', (command, expectedTargets) => {
  const targets = findCommandTargets(computeCallEffects('Bash', { command }).commands.at(-1));
  expect(targets.map(({ kind, name, scope }) => `${kind} ${name} ${scope}`)).toEqual(expectedTargets);
});
