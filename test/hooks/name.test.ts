import { expect, test } from 'vitest';
import { createHookNameMatcher } from '../../src/history/filter.ts';
import { findHookNameInMessage, getShortHookName } from '../../src/hooks/name.ts';

test.each([
  ['"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh', 'guard.sh'],
  ['FOO=1 timeout 5 uv run --script "/a b/guard.py" --strict', 'guard.py'],
  ['cd "$HOME" && ./bin/check --pre', 'check'],
  ['npx -y failproofai@latest --hook PreToolUse', 'failproofai'],
  ['powershell -File C:\\hooks\\guard.ps1', 'guard.ps1'],
  ['source ~/.nvm/nvm.sh && node guard.js', 'guard.js'],
  ['. ./hooks/guard.sh', 'guard.sh'],
  ['node --require ./setup.js guard.js', 'guard.js'],
  ['python3 -m guards.bash', 'guards.bash'],
  ['java -Xmx64m -jar /opt/gate.jar', 'gate.jar'],
  ['mise exec -- python guard.py', 'guard.py'],
  ['bundle exec ruby guard.rb', 'guard.rb'],
  ['docker run --rm -i -e MODE=strict -v /a:/b ghcr.io/acme/gate:1.2', 'gate'],
  ['cat | python3 guard.py', 'guard.py'],
  ['command -v dcg >/dev/null 2>&1 && dcg', 'dcg'],
  ["sh -c 'if ! command -v entire >/dev/null; then exit 0; fi; exec entire hooks stop'", 'entire'],
  [`"\${CMUX_BIN:-cmux}" hooks claude stop`, 'cmux'],
  ['(./guard.sh # why␤) && echo . >&2', 'guard.sh'],
  ['node /opt/secguard/dist/index.js', 'index.js (in /opt/secguard)'],
  ['node /opt/secguard/index.js', 'secguard/index.js'],
  ['node /home/dev/code/security/secguard/dist/index.js', 'index.js (in …/secguard)'],
  ['node /home/dev/.claude/plugins/cache/market/secguard/1.2.0/dist/index.js', 'index.js (plugin secguard)'],
  ['node /home/dev/.claude/skills/deploy/scripts/index.js', 'index.js (skill deploy)'],
  ['$CLAUDE_PLUGIN_ROOT/scripts/run', 'run (in a plugin)'],
  ['command hook 2', 'command hook 2 (a label; the command is not recorded)'],
  ['lint: checking the files', 'lint: checking the files'],
  ['Loading LiteLLM reminder...', 'Loading… (command not recorded)'],
  ['https://bot:secret@policy.example.com/check?token=abc', 'policy.example.com/check'],
  ['https://hooks.slack.com/services/T0000000/B0000000/hunter2', 'hooks.slack.com/services'],
  ['Checking policy...', 'Checking policy...'],
])('%s is named %s', (command, name) => expect(getShortHookName(command)).toBe(name));

test('inline hooks without settings are distinguished by a stable hash suffix', () => {
  const names = ["jq -r '.tool_input.command' >> ~/log.txt", 'cat | jq .', 'python3 -c "import sys"'].map(
    getShortHookName,
  );
  expect(names).toEqual([/^jq#\w{4}$/, /^jq#\w{4}$/, /^python3#\w{4}$/].map((name) => expect.stringMatching(name)));
  expect(names[0]).not.toBe(names[1]);
  expect(getShortHookName('(cat | jq .␤) && echo . >&2')).toBe(names[1]);
});

test.each([
  'npx --token Zq7kXw9 guard',
  'docker run -e Zq7kXw9 acme/gate',
  'TOKEN=a/Zq7kXw9.sh guard',
  'guard --key abc/Zq7kXw9.py',
  'node --api-key Zq7kXw9.js guard.js',
  'sshpass -p Zq7kXw9 ssh gate check',
  'curl -u me:x/Zq7kXw9 https://example.com',
  'deno run https://me:Zq7@example.com/index.ts',
  'deno run https://me:Zq7@example.com/dist/index.ts',
  'echo Zq7kXw9 "unclosed',
  'Checking with Zq7kXw9Lm2Pv8Rt4NsZq7kXw9Lm2Pv8Rt4Ns now',
  'Logging in with password zq7kxw9',
])('the name does not contain the secret in %s', (command) => expect(getShortHookName(command)).not.toMatch(/zq7/i));

test('a failed request is named by its URL, without credentials or query', () => {
  const message = 'HTTP 500 from https://bot:Zq7@policy.example.com/check?token=Zq7';
  expect(findHookNameInMessage({ failure: { message } })).toBe('policy.example.com/check');
});

test('a file:line filter does not match line numbers that only share its prefix', () => {
  const hooks = [2, 21].map((line) => ({ hook: `shop/settings.json:${line}`, command: undefined }));
  expect(hooks.map(createHookNameMatcher(['settings.json:2']))).toEqual([true, false]);
  expect(hooks.map(createHookNameMatcher(['settings.json']))).toEqual([true, true]);
});
