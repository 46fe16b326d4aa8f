import { expect, test } from 'vitest';
import { diagnoseFailure } from '../../../src/analysis/hooks/likely-cause.ts';
import { summarizeError } from '../../../src/calls/decisive-line.ts';
import { findRunFailure } from '../../../src/calls/faults/fault-rules.ts';
import { runInProcess } from '../../support/in-process.ts';
import { createTempDirectory } from '../../support/temp-directory.ts';
import { createSessionBuilder, toJsonLines } from '../../support/transcript.ts';

const createFailure = (stderr, exitCode = 1) =>
  findRunFailure({ classification: 'error', event: 'PreToolUse', stdout: '', output: {}, stderr, exitCode });
const getCause = (command, stderr, exitCode, cwd = '/shop/api', projectDirectory = '/shop') =>
  diagnoseFailure(createFailure(stderr, exitCode), { command, cwd, projectDirectory }).likelyCause;
const formatNodeError = (path, suffix = '') =>
  `node:internal/modules/cjs/loader:1433\n  throw err;\n  ^\n\nError: Cannot find module '${path}'${suffix}\n    at load (node:internal/main:1:1)`;
const formatTraceback = (exception, frameCount = 1) =>
  `Traceback (most recent call last):\n${'  File "/shop/g.py", line 3, in main\n    check(blocked)\n'.repeat(frameCount)}${exception}`;

test.each([
  ['node hooks/g.js', (cwd) => formatNodeError(`${cwd}/hooks/g.js`), 1],
  ['node "$PWD/g.js"', (cwd) => formatNodeError(`${cwd}/g.js`), 1],
  ['python3 ./hooks/g.py', (cwd) => `python3: can't open file '${cwd}/./hooks/g.py': [Errno 2] No such file`, 1],
  ['bash hooks/g.sh', () => 'bash: hooks/g.sh: No such file or directory', 127],
  ['./guard', () => '/bin/sh: 1: ./guard: not found', 127],
  ['sh g.sh', () => 'sh: 0: cannot open g.sh: No such file', 127],
  ['hooks/g.sh', () => 'zsh:1: no such file or directory: hooks/g.sh', 127],
  ['uv run hooks/g.py', () => 'error: Failed to spawn: `hooks/g.py`\n  Caused by: No such file or directory', 1],
  ['bun hooks/g.ts', () => 'error: Module not found "hooks/g.ts"', 1],
  ['ruby hooks/g.rb', () => 'ruby: No such file or directory -- hooks/g.rb (LoadError)', 1],
  ['pwsh -File hooks/g.ps1', () => "The argument 'hooks/g.ps1' to the -File parameter does not exist.", 64],
])('%s has a relative path in a subdirectory, and a missing script at the root', (command, formatError, exitCode) => {
  expect(getCause(command, formatError('/shop/api'), exitCode)).toContain('is relative');
  expect(getCause(command, formatError('/shop'), exitCode, '/shop')).toContain('was not found at');
});

test('Windows paths are compared regardless of their separators', () => {
  const stderr = formatNodeError('C:\\shop\\api\\hooks\\g.js');
  expect(getCause('node hooks/g.js', stderr, 1, 'C:\\shop\\api', 'C:\\shop')).toContain('is relative');
  expect(getCause('node hooks/g.js', stderr, 1, 'C:\\shop\\api', 'c:/shop/api')).toContain('was not found at');
});

test.each([
  ['node "$CLAUDE_PROJECT_DIR"/api/g.js', formatNodeError('/shop/api/g.js'), 1, 'script was not found'],
  ['cd "$CLAUDE_PROJECT_DIR" && sh h/g.sh', 'sh: h/g.sh: No such file or directory', 127, 'script was not found'],
  ['/opt/v22/node h/g.js', '/bin/sh: /opt/v22/node: No such file or directory', 127, 'interpreter does not exist'],
  ['node h/g.js', '/bin/sh: node: command not found', 127, '(node) is not on the PATH'],
  ['/shop/g.py', "/usr/bin/env: 'python': No such file or directory", 127, '(python) is not on the PATH'],
  ['/shop/g.sh', 'sh: /shop/g.sh: /bin/fish: bad interpreter: No such file or directory', 126, '#! line'],
  ['python g.py', 'Python was not found; run without arguments to install', 9009, 'interpreter is not installed'],
  ['node h/g.js', formatNodeError('yaml', '\nRequire stack:\n- /shop/h/g.js'), 1, 'library that it imports'],
  ['node h/g.js', formatNodeError('./lib/a', '\nRequire stack:\n- /shop/h/g.js'), 1, 'file that it imports'],
  ['node h/g.js', 'dyld[4]: Library not loaded: /opt/libuv.dylib', 134, 'shared library'],
  ['node "$ROOT/h/g.js"', formatNodeError('/h/g.js'), 1, 'ROOT in its path was empty'],
  ['node "~/g.js"', formatNodeError('/shop/api/~/g.js'), 1, '~ in its path was not expanded'],
  ['g.py', formatTraceback("ModuleNotFoundError: No module named 'yaml'", 60), 1, 'library that it imports'],
  ['g.py', formatTraceback("KeyError: 'command'"), 1, `unknown. The error was: "KeyError: 'command'".`],
  ['g.sh', 'curl: (7) Connection refused', 7, 'unknown.'],
  [
    '/bin/g',
    "Error occurred while executing hook command: ENOENT: no such file or directory, posix_spawn '/bin/g'",
    1,
    'was not found at',
  ],
  ['g.sh', 'no policy', 255, 'unknown.'],
  ['g.sh', 'g.sh: line 2: exec: bad option', 127, 'unknown.'],
  [
    'g.sh',
    'Hook JSON output validation failed — (root): Invalid input\n\nThe hook\'s output was: {"hookSpecificOutput": {}}',
    0,
    'no hookEventName',
  ],
])('%s with the error %j', (command, stderr, exitCode, expectedCause) => {
  expect(getCause(command, stderr, exitCode)).toContain(expectedCause);
});

test.each([
  [formatNodeError('/g.js'), "Error: Cannot find module '/g.js'"],
  [formatTraceback('policy.Invalid: no rules', 500), 'policy.Invalid: no rules'],
  [`${formatTraceback('KeyError: 1')}\n\nDuring handling:\n\n${formatTraceback('OSError: 2', 60)}`, 'OSError: 2'],
  [`/g.js:1\n${'a = 1; '.repeat(400)}\n^\n\nTypeError: a is not a function`, 'TypeError: a is not a function'],
  [`${'checking\n'.repeat(200)}g.sh: line 3: jq: command not found`, 'g.sh: line 3: jq: command not found'],
  ['warning: old lockfile\nerror: Failed to fetch\n  Caused by: offline', 'error: Failed to fetch Caused by: offline'],
  [
    'Get-Item: g.ps1:2\nLine |\n   2 |  Get-Item x\n     |  ~~~~~~~~~~\n     | Cannot find\n     | x.',
    'Cannot find x.',
  ],
  ['At line:1 char:5\n+ "a" b\n+     ~\nUnexpected token b in expression.', 'Unexpected token b in expression.'],
])('the decisive line of error %# survives truncation', (stderr, expectedLine) => {
  const { message } = createFailure(stderr);
  expect(message.length).toBeLessThanOrEqual(1001);
  expect(summarizeError(message)).toBe(expectedLine);
});

test('a hook gets one remedy for each cause, with advice for the newest release in the history', async () => {
  const oldBuilder = createSessionBuilder({ version: '2.1.200', cwd: '/shop' });
  const createFailedCall = (id, cwd) =>
    [
      oldBuilder.createCall(id),
      oldBuilder.createExitNotice(id, 1, formatNodeError(`${cwd}/hooks/g.js`), { command: 'node hooks/g.js' }),
      oldBuilder.createResult(id),
    ].map((record) => ({ ...record, cwd, sessionId: 'old' }));
  const newBuilder = createSessionBuilder({ version: '2.1.361' });
  const root = createTempDirectory({
    'a.jsonl': toJsonLines(...createFailedCall('a', '/shop'), ...createFailedCall('b', '/shop/api')),
    'b.jsonl': toJsonLines(newBuilder.createCall('c'), newBuilder.createResult('c')),
  });
  expect(JSON.parse((await runInProcess(['hooks', root, '--format', 'json'])).stdout).remedies).toMatchObject([
    { fix: expect.stringMatching(/^Restore the file.* Add "onFailure"/) },
    { fix: expect.stringMatching(/^Start the path with .* Add "onFailure"/) },
  ]);
});
