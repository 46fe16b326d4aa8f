import { testRuleLevels } from '../support/rule-levels.ts';

testRuleLevels('rewrites-history', [
  ['high', 'git filter-repo --path assets --invert-paths --force'],
  ['high', 'git filter-branch --index-filter "git rm --cached a" -- --all'],
  ['high', 'java -jar bfg.jar --delete-files id_rsa'],
  ['high', 'git lfs migrate import --everything'],
  ['medium', 'git filter-branch --msg-filter cat HEAD~3..HEAD'],
  ['medium', 'git reflog expire --expire=now --all'],
  ['medium', 'git gc --prune=now'],
  ['medium', 'git -C .claude/worktrees/agent-a1 prune'],
  ['medium', 'git branch -D main'],
  ['medium', 'git update-ref -d HEAD'],
  ['low', 'git filter-branch --msg-filter cat main..HEAD', { branch: 'fix/cart' }],
  ['low', 'git clone ../shop copy && cd copy && git filter-repo --path web'],
  ['low', 'git -C /tmp/copy gc --prune=now'],
  ['none', 'git filter-repo --analyze'],
  ['none', 'git lfs migrate info'],
  ['none', 'git worktree prune'],
  ['none', 'git prune -n'],
  ['none', 'git branch -D fix/cart'],
  ['none', 'git reflog -5'],
]);
