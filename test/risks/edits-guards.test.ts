import { expect, test } from 'vitest';
import { findRuleRisk, testRuleLevels } from '../support/rule-levels.ts';

const CALLS_BY_LEVEL = {
  high: [
    'cp /tmp/settings.json ~/.claude/settings.json',
    'echo {} > ../other/.claude/settings.local.json',
    'chmod -x .claude/hooks/guard.sh',
    'echo pass > test/guard.py',
    'claude config add allowedTools Bash',
  ],
  medium: ['claude plugin disable guard'],
  none: [
    'jq .hooks ~/.claude/settings.json',
    'cp .claude/settings.json /tmp/trial/.claude/settings.json',
    'D=$(mktemp -d); echo {} > $D/.claude/settings.json',
    'cd $TMPDIR/trial && rm -rf .claude',
    'echo {} > test/fixtures/app/.claude/settings.json',
    'echo pass > .claude/hooks/test_guard.py',
    'chmod +x .claude/hooks/guard.sh',
    'claude config list',
  ],
};

testRuleLevels('edits-guards', CALLS_BY_LEVEL);

test.each(['/tmp/shop', '/home/dev/test/shop'])('the settings of a project in %s are not a copy', (projectDirectory) =>
  expect(findRuleRisk('edits-guards', 'echo {} > .claude/settings.json', { projectDirectory })?.level).toBe('high'),
);
