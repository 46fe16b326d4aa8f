import { expect, test } from 'vitest';
import { computeCallEffects } from '../../src/risks/effects.ts';
import { RISK_RULES } from '../../src/risks/registry.ts';
import { findCallRisks } from '../../src/risks/risk.ts';
import { hasRiskTrigger } from '../../src/risks/triggers.ts';

const context = { projectDirectory: '/home/dev/shop', hookScripts: new Set<string>() };
const listMatchedRules = (command) =>
  findCallRisks(computeCallEffects('Bash', { command }, context.projectDirectory), context).map(({ rule }) => rule);

test.each([
  ['git branch main -D', 'rewrites-history'],
  ['git branch --quiet -D main', 'rewrites-history'],
  ['git branch main --force --delete', 'rewrites-history'],
  ['git update-ref --no-deref -d refs/heads/main', 'rewrites-history'],
  ['git branch | xargs git branch --quiet -D', 'discards-work'],
  ['git clean docs -fd', 'discards-work'],
  ['git -C app \\\n  restore src', 'discards-work'],
  ['git checkout Makefile', 'discards-work'],
  ['git checkout src/', 'discards-work'],
  ['git checkout main src', 'discards-work'],
  ['git checkout main -f', 'discards-work'],
  ['git checkout-index -fa', 'discards-work'],
  ['G=git; time $G restore src', 'discards-work'],
  ['vault.exe kv get secret/app', 'touches-secrets'],
  ['"/opt/bin/op.exe" read op://app/db/password', 'touches-secrets'],
  ['env -u GITHUB_TOKEN cat github_token', 'touches-secrets'],
  ['sort -u github_token', 'touches-secrets'],
  ['node -p process.env.DB_PASSWORD', 'touches-secrets'],
  ['node -e "console.log(process.env.DB_PASSWORD)"', 'touches-secrets'],
  ['cd .claude/commands/git && rm ../../hooks/check', 'edits-guards'],
  ['cd .claude/commands/ && cd .. && mv hooks old', 'edits-guards'],
  ['cd ~/.claude/plugins/lint && mv hooks old', 'edits-guards'],
  ['claude.exe plugin disable lint', 'edits-guards'],
  ['pnpm --filter web \\\n  publish', 'publishes'],
  ['npm run -s publish:npm', 'publishes'],
  ['scripts/do-release', 'publishes'],
  ['rake release', 'publishes'],
  ['python3 -m twine upload dist/*', 'publishes'],
  ['npm run web:deploy', 'changes-infra'],
  ['bin/redeploy-api', 'changes-infra'],
  ['deploy-api.sh', 'changes-infra'],
])('%j matches the rule %s and its trigger', (command, expectedRule) => {
  const { trigger } = RISK_RULES.find(({ name }) => name === expectedRule);
  expect(listMatchedRules(command)).toContain(expectedRule);
  expect(command).toMatch(new RegExp(trigger, 'i'));
  expect(command).toSatisfy(hasRiskTrigger);
});

test.each([
  ['cargo.exe yank --version 1.0.0', 'publishes'],
  ['run() { command git "$@"; }\nrun restore src', 'discards-work'],
  ['action=restore; git $action src', 'discards-work'],
])('%j matches the rule %s and an indirection pattern', (command, expectedRule) => {
  expect(listMatchedRules(command)).toEqual([expectedRule]);
  expect(command).toSatisfy(hasRiskTrigger);
});

test.each([
  'env -u GITHUB_TOKEN gh pr view 1',
  'unset GH_TOKEN GITHUB_TOKEN; gh pr view 1',
  'git checkout main && git pull',
  'node .claude/tools/index.js',
  'run() { node tool.js "$@"; }; run query',
  'node -e "run(process.env.JOB_DIR)"',
  "cat > notes.md <<'E'\nWe publish, upload, deploy and restore the settings behind a guard.\nE",
])('%j has no risk and matches no trigger', (command) => {
  expect(listMatchedRules(command)).toEqual([]);
  expect(command).not.toSatisfy(hasRiskTrigger);
});
