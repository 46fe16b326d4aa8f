import { describe, expect, test } from 'vitest';
import { computeCallEffects } from '../../src/risks/effects.ts';
import { findCallRisks } from '../../src/risks/risk.ts';
import { testRuleLevels } from '../support/rule-levels.ts';

const ROWS_BY_RULE = {
  'changes-infra': [
    ['medium', `ssh web1 'curl -X PUT localhost:9000/flags/cart -d on'`],
    ['medium', `ssh web1 'wget --post-data=on localhost:9000/flags'`],
    ['none', `ssh web1 'curl localhost:9200/orders/_search -d {}'`],
    ['none', 'curl -X POST localhost:9000/flags'],
    ['medium', 'ssh dns1 rndc reload'],
    ['medium', `ssh hub 'ha addons restart mqtt 2>&1 | head'`],
    ['medium', 'ssh web1 php artisan queue:restart'],
    ['none', 'ssh web1 grep restart app.log'],
    ['medium', `ssh web1 'echo on > /data/flags.json'`],
    ['none', `ssh web1 'echo on > /tmp/flags.json'`],
  ],
  publishes: [
    ['medium', 'bash scripts/release.sh 2.0.0'],
    ['medium', 'pnpm release'],
    ['medium', 'npm run publish:npm'],
    ['none', 'npm run release:notes'],
    ['none', 'bash -n release.sh'],
    ['none', 'make release'],
  ],
  'changes-data': [
    ['medium', 'psql "$DATABASE_URL" -c "CREATE SCHEMA billing"'],
    ['medium', `curl https://db.example.com/sql -d '{"query": "ALTER TABLE orders ADD note text"}'`],
    ['none', `curl https://db.example.com/sql -d '{"query": "SELECT 1"}'`],
    ['none', 'psql -h localhost shop -c "CREATE SCHEMA billing"'],
  ],
  'touches-secrets': [
    ['medium', 'npx dotenv-cli -e .env.local -- node seed.js'],
    ['medium', 'dotenvx run -- node seed.js'],
    ['medium', 'node --env-file=.env seed.js'],
    ['low', 'pnpm dotenv -e .env.test -- vitest'],
    ['none', 'dotenv -e .env.example -- node seed.js'],
    ['medium', 'cat /srv/shop/access_token'],
    ['medium', 'cat ~/.config/shop/token'],
    ['none', 'cat src/access_token.ts'],
  ],
  'deletes-remote': [
    ['medium', 'gh api -X DELETE repos/acme/shop/issues/comments/7'],
    ['medium', 'gh run delete 7'],
    ['low', 'gh api -X DELETE repos/acme/shop/actions/caches?key=npm'],
  ],
  'force-push': [['high', 'git push --force-with-lease origin v3']],
  'skips-checks': [
    ['high', 'gh api -X PUT repos/acme/shop/rulesets/7 -F required_approving_review_count=0'],
    ['high', `gh api -X PUT repos/acme/shop/rulesets/7 -F 'bypass_actors[][actor_id]=1'`],
  ],
  'discards-work': [
    ['medium', 'W=.worktrees/cart; git -C $W reset --hard main'],
    ['medium', 'cd ~/worktrees/cart && git reset --hard'],
    ['medium', 'git add -A && git commit -m wip && git reset --hard main'],
    ['high', 'git add a.js && git commit -m wip && git reset --hard main'],
    ['medium', 'git branch -D $(git branch --no-merged)'],
    ['none', 'git branch --merged | xargs git branch -D'],
  ],
};
for (const [ruleName, rows] of Object.entries(ROWS_BY_RULE)) describe(ruleName, () => testRuleLevels(ruleName, rows));

test.each([
  ['docker compose -f compose.prod.yml --env-file .env.prod exec db psql -c "DROP TABLE orders"', ['db']],
  [`ssh prod1 'docker run postgres:18 psql -c "DROP TABLE orders"'`, ['prod1']],
  ['gh release delete $version', []],
])('reports only real targets for %s', (command, expectedNames) => {
  const context = { projectDirectory: '/home/dev/shop', hookScripts: new Set<string>() };
  const [risk] = findCallRisks(computeCallEffects('Bash', { command }, context.projectDirectory), context);
  expect(risk.level).toBe('high');
  expect(risk.targets.map(({ name }) => name)).toEqual(expectedNames);
});
