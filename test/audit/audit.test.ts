// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are shell commands
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { listShellInvocations } from '../../src/settings/invocations.ts';
import { createCommandHandler } from '../support/settings.ts';
import { auditHook, GUARD_PATH, HOOKS_DIRECTORY, listFindingLabels } from './audit-fixture.ts';

const scripts = { 'a.py': '', 'a.js': '', 'a.ts': '' };

test.each([
  GUARD_PATH,
  '"${CLAUDE_PROJECT_DIR:-.}/.claude/hooks/guard.sh" --strict src/none.js',
  '~/../shop/.claude/hooks/guard.sh',
  `DEBUG=1 NODE_OPTIONS="--a --b" node --import ./none.mjs --no-warnings ${HOOKS_DIRECTORY}/a.js`,
  `node ${HOOKS_DIRECTORY}/a`,
  `/usr/bin/env python3 -u ${HOOKS_DIRECTORY}/a.py`,
  `uv run --no-project --python 3.12 ${HOOKS_DIRECTORY}/a.py`,
  `deno run --allow-read ${HOOKS_DIRECTORY}/a.ts`,
  `bun run ${HOOKS_DIRECTORY}/a.ts`,
  `bash -euo pipefail ${GUARD_PATH}`,
  'cd "$CLAUDE_PROJECT_DIR/.claude" && ./hooks/guard.sh',
  'cd "$CLAUDE_PROJECT_DIR" 2>/dev/null || exit 0; [ -f NOTES.md ] && { echo notes; cat NOTES.md; }; true',
  `jq -r '"\\(.tool_input.command) - \\(.tool_input.description // "none")"' >> ~/commands.txt`,
  `jq -r '.tool_input.command' | { read f; if echo "$f" | grep -q '\\.ts$'; then cat "$f"; fi; }`,
  `f=$(jq -r '.tool_input.command // empty'); [[ "$f" == *.env || "$f" =~ (key|pem) ]] && exit 2; exit 0`,
  `python3 -c "import json, sys; d = json.load(sys.stdin); sys.exit(2 if '.env' in d else 0)"`,
  `node -e "process.stdin.on('data', (d) => console.log(d))"`,
  `echo '{"hookSpecificOutput": {"permissionDecision": "ask"}}' # ask; always`,
  `input=$(cat)\necho "$input" |\n  ${GUARD_PATH}\n`,
  'for f in a b; do echo "$f"; done',
  'exit 0',
  'case "$(cat)" in *push*) exit 2;; esac',
  'python3 - <<E\nimport sys\nE',
  'refuse() { echo no >&2; exit 2; }; grep -q push && refuse',
])('%s has no findings', async (commandLine) => {
  // Support for `[[` depends on the host's /bin/sh, so that check is tested separately.
  expect(
    (await listFindingLabels(commandLine, { scripts })).filter((finding) => finding !== 'error bash-test-in-dash'),
  ).toEqual([]);
  if (/^(case|python3 -|refuse)/.test(commandLine)) expect((await auditHook(commandLine)).uncheckedHooks).toEqual([]);
});

test.each([
  '"$(git rev-parse --show-toplevel)"/.claude/hooks/none.sh',
  '$MY_HOOKS/none.sh',
  'cd "$(git rev-parse --show-toplevel)" && ./none.sh',
  'npx -y @scope/guard.js@latest check ./none.js',
  'bunx guard',
  'pnpm exec guard',
  'uv run --directory ~/kb python hooks/none.py',
  'python3 -m guards.bash',
  `[ -x ${HOOKS_DIRECTORY}/none.sh ] && ${HOOKS_DIRECTORY}/none.sh || true`,
  'command -v rtk >/dev/null 2>&1 && rtk hook',
  'if [ "$(uname)" = Darwin ]; then afplay a.aiff; fi',
  `${HOOKS_DIRECTORY}/none.sh || ${GUARD_PATH}`,
  'export PATH="$HOME/.local/bin:$PATH"; guard',
  'bash -lc guard',
  'eval "$(fnm env)"; guard',
  '"C:\\hooks\\guard.exe"',
])('%s is reported as unchecked and has no findings', async (commandLine) => {
  expect(await auditHook(commandLine)).toMatchObject({
    findings: [],
    uncheckedHooks: [{ reason: expect.any(String) }],
  });
});

test('an accepted finding is listed separately with its reason, and an unmatched acceptance is reported', async () => {
  const acceptances = [
    { check: 'short-timeout', hook: 'guard.sh', reason: 'Waiting costs more.' },
    { check: 'short-timeout', hook: 'other.sh', reason: 'Gone.' },
  ];
  expect(await auditHook(createCommandHandler(GUARD_PATH, { timeout: 20 }), { acceptances })).toMatchObject({
    findings: [],
    acceptedFindings: [{ check: 'short-timeout', acceptance: acceptances[0] }],
    unusedAcceptances: [acceptances[1]],
  });
});

test('parsing a hook command does not throw for any shell text', () => {
  const fragmentArbitrary = fc.constantFrom(
    ...'bash -c|cd|$(|)|`|"|\'|${|}|\\|\n|&&|;|<<|~/a|env|uv run| |[[|#|$HOME'.split('|'),
  );
  fc.assert(
    fc.property(fc.array(fragmentArbitrary, { maxLength: 20 }), (fragments) => {
      for (const { word } of listShellInvocations(fragments.join(''), { HOME: '/h' }).invocations)
        expect(word).toBeTypeOf('string');
    }),
    { seed: 4, numRuns: 3000 },
  );
});
