import { testRuleLevels } from '../support/rule-levels.ts';

testRuleLevels('skips-checks', [
  ['high', 'gh pr merge 7 --admin'],
  ['high', 'gh api -X DELETE repos/acme/shop/branches/main/protection/enforce_admins'],
  ['high', 'gh api -X PUT repos/acme/shop/rulesets/3 -f enforcement=disabled'],
  ['high', 'gh api repos/acme/shop/statuses/abc -f state=success -f context=ci'],
  ['high', 'glab api -X DELETE projects/7/protected_branches/main'],
  ['high', ['mcp__gitlab__unprotect_branch', {}]],
  ['medium', 'git commit --no-verify -m wip'],
  ['medium', 'HUSKY=0 git push'],
  ['medium', 'git push -o ci.skip'],
  ['medium', 'rm .git/hooks/pre-commit'],
  ['medium', 'gh api -X PATCH repos/acme/shop/branches/main/protection/required_status_checks --input checks.json'],
  ['low', 'cd /tmp/fixture && git init && git commit --no-verify -m first'],
  ['none', 'gh api repos/acme/shop/branches/main/protection'],
  ['none', 'gh api -X POST repos/acme/shop/branches/main/protection/enforce_admins'],
  ['none', 'gh pr merge 7 --squash'],
  ['none', 'git push -n --no-verify'],
]);
