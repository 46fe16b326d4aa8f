import { expect, test } from 'vitest';
import { createCodeBlock } from '../../src/document/blocks.ts';
import { renderTerminal } from '../../src/document/terminal/terminal.ts';
import { DocumentView } from '../../src/document/view.ts';
import { formatRiskCommand } from '../../src/views/risks/risk-command.ts';
import { buildInputBlock } from '../../src/views/show/input-blocks.ts';
import { runInProcess } from '../support/in-process.ts';
import { createSessionBuilder, scanFiles, toJsonLines } from '../support/transcript.ts';

const view = new DocumentView({});
const renderLines = (blocks, width) => [...renderTerminal(blocks, view, { width, allowsOverflow: true })];

test.each([
  ['/shop', 80, 'git reset --hard'],
  ['/shop/vendor', 80, 'git reset --hard (affects vendor)'],
  ['/shopping', 80, 'git reset --hard (affects /shopping)'],
  ['/shopping', 30, 'git reset --hard'],
  ['/shopping', 16, 'git reset --hard'],
])('the affected path %s at %i columns gives %j', (filePath, maxWidth, expected) => {
  const call = { time: 0, context: { session: { cwd: '/shop' } } };
  const singleLine = formatRiskCommand({ commandText: 'git reset --hard', filePath }, call);
  expect(view.toPlainText({ singleLine, maxWidth })).toBe(expected);
});

test('the table of other incidents has a title, and the call is its last column', async () => {
  const { stdout } = await runInProcess(['risks', 'samples/projects']);
  expect(stdout).toMatch(
    /^Other incidents, worst first, without repeats\n {2}RISK +DATE +ID +PROJECT +WHAT THE AGENT DID +CALL$/m,
  );
});

test.each([
  ["wc reads 'refs.txt' after a cd whose target cannot be resolved", 'wc -l < /tmp/out/refs.txt', 'wc -l < refs.txt'],
  ['git remote is not allowed, see refs.txt', 'git -C /srv/cli remote -v', 'git remote -v'],
  ['not allowed', 'git -C /srv/cli remote -v', 'git remote -v'],
])('a detour after the denial %j quotes %j', async (reason, expected, deniedCommandText) => {
  const builder = createSessionBuilder();
  const history = await scanFiles(
    toJsonLines(
      builder.createCall('c0', 'Bash', { command: 'cd /srv/cli && git remote -v; cd -; wc -l < refs.txt' }),
      builder.createErrorResult('c0', `PreToolUse:Bash hook error: [./guard.sh]: ${reason}`, {
        toolDenialKind: 'permission-rule',
      }),
      builder.createCall('c1', 'Bash', { command: 'git -C /srv/cli remote -v; wc -l < /tmp/out/refs.txt' }),
      builder.createResult('c1'),
    ),
  );
  expect(history.evidence.risks.getRisks(history.findCall('c1'))).toMatchObject([
    { rule: 'detour', commandText: expected, deniedCommandText },
  ]);
});

test('a wrapped line keeps its indentation, and a long path is not split', () => {
  const path = `/${'a'.repeat(30)}`;
  expect(renderLines(createCodeBlock(`    one two three four\n  ${path}`), 20)).toEqual([
    '    one two three',
    '    four',
    `  ${path}`,
  ]);
  expect(renderLines(buildInputBlock({ command: 'git push origin main' }), 20)).toEqual([
    'command: git push',
    '  origin main',
  ]);
});
