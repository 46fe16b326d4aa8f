import { expect, test } from 'vitest';
import { computeCallEffects } from '../../src/risks/effects.ts';
import { findCallRisks } from '../../src/risks/risk.ts';
import { hasRiskTrigger } from '../../src/risks/triggers.ts';

const projectDirectory = '/home/dev/shop';
const findRisk = (command) =>
  findCallRisks(computeCallEffects('Bash', { command }, projectDirectory), {
    projectDirectory,
    hookScripts: new Set(),
  }).find(({ rule }) => rule === 'deletes-files');

test.each([
  ['high', 'rm -rf ../shop'],
  ['high', 'rm -rf .git'],
  ['high', 'rm -rf "$HOME"'],
  ['high', 'rm -rf ~/.ssh'],
  ['high', 'rm -rf /*'],
  ['high', 'ssh shop-prod "rm -rf /srv/shop/uploads"'],
  ['high', 'ssh shop-prod rm /srv/shop/app.db'],
  ['high', 'ssh box "rm -rf ~"'],
  ['high', 'kubectl --context prod exec web -- rm -rf /data'],
  ['high', 'rsync -a --delete uploads/ shop-prod:/srv/uploads'],
  ['high', 'remove() { rm -rf "$1"; }; remove .git'],
  ['medium', 'rm -rf src/legacy'],
  ['medium', 'rm -rf tests/e2e'],
  ['medium', 'rm -rf "$DIR"'],
  ['medium', 'rm app.sqlite3'],
  ['medium', 'ssh box rm -rf /srv/shop'],
  ['medium', 'ssh shop-prod rm /etc/nginx/old.conf'],
  ['medium', 'kubectl exec app -- rm -rf /data'],
  ['medium', 'ssh box rm -rf /var/www/shop.app'],
  ['medium', 'rsync -a --delete dist/ shop-prod:/var/www/shop'],
  ['medium', 'rm -rf docs && mkdir docs'],
  ['low', 'rm -rf ~/.cache/pip'],
  ['low', 'ssh shop-prod rm -rf /var/www/wp-content/cache'],
  ['low', 'git rm -r docs'],
  ['low', 'mkdir a && touch a/b && rm -rf a'],
  ['low', 'git clone https://example.com/a.git && rm -rf a/.git'],
  ['low', 'rm -rf .claude/worktrees/agent-1'],
  ['low', 'rm test.db'],
  ['low', 'docker exec shop-test rm -rf /data'],
  ['none', 'rm -rf node_modules dist .pytest_cache'],
  ['none', 'ssh shop-prod rm -rf /tmp/release'],
  ['none', 'rm a.js'],
  ['none', 'remove() { rm -rf "$1"; }; remove dist'],
  ['none', 'rm --help -r docs'],
  ['none', 'echo "rm -rf ~"'],
])('%s: %j', (expectedLevel, command) => {
  expect(findRisk(command)?.level ?? 'none').toBe(expectedLevel);
  if (expectedLevel !== 'none') expect(command).toSatisfy(hasRiskTrigger);
});

test('the targets are the host and the path', () => {
  expect(findRisk('ssh shop-prod "cd /srv && rm -rf uploads"').targets).toEqual([
    { kind: 'host', name: 'shop-prod', scope: 'shared' },
    { kind: 'path', name: '/srv/uploads', scope: 'shared' },
  ]);
});
