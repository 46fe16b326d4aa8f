import { expect, test } from 'vitest';
import { diagnoseFailure } from '../../src/analysis/hooks/likely-cause.ts';
import { findRunFailure } from '../../src/calls/faults/fault-rules.ts';
import { parseHookOutput } from '../../src/transcript/hook-output.ts';

const findFailure = (stderr, stdout = '', event = 'PreToolUse') =>
  findRunFailure({
    classification: 'pass',
    exitCode: 0,
    event,
    stdout,
    stderr,
    output: parseHookOutput(stdout, event),
  });
const STDIN_ERROR = '/hooks/guard.sh: line 2: /dev/stdin: No such device or address';

test.each([
  [STDIN_ERROR, 'by path'],
  ['/hooks/guard.sh: 2: cannot open /dev/stdin: No such device or address', 'by path'],
  ['/hooks/guard.sh: 2: cannot open /dev/stdin: No such file', 'by path'],
  ['/hooks/guard.zsh:2: no such device or address: /dev/stdin', 'by path'],
  ['cat: /dev/stdin: No such device or address', 'by path'],
  ['jq: error: Could not open file /dev/stdin: No such device or address', 'by path'],
  ["ENXIO: no such device or address, open '/dev/stdin'", 'by path'],
  ["Error: ENOENT: no such file or directory, open '/dev/stdin'", 'by path'],
  ["[Errno 6] No such device or address: '/dev/stdin'", 'by path'],
  ['grep: /etc/guard/rules: Permission denied', 'no permission'],
  ['open /etc/guard/rules: permission denied', 'no permission'],
  ["[guard] EACCES: permission denied, open '/etc/guard/rules'", 'no permission'],
  ['guard.sh: line 4: cannot create temp file for here-document: No space left on device', 'full or read-only'],
  ["mktemp: failed to create file via template '/tmp/tmp.XXX': Read-only file system", 'full or read-only'],
  ['guard.sh: pipe error: Too many open files', 'out of processes'],
  ['guard.sh: fork: Resource temporarily unavailable', 'out of processes'],
  ['guard.sh: 3: Cannot fork', 'out of processes'],
  ['guard.zsh:3: fork failed: resource temporarily unavailable', 'out of processes'],
  ['cat: -: Bad file descriptor', 'unknown'],
])('a gate that prints %j and exits 0 has failed', (stderr, expectedCause) => {
  const failure = findFailure(stderr);
  expect(failure).toMatchObject({ cause: 'non-blocking-exit', message: stderr });
  expect(diagnoseFailure(failure).likelyCause).toContain(expectedCause);
});

test.each([
  'guard.sh: line 3: /var/log/calls.txt: Permission denied',
  'tee: /tmp/audit.log: No space left on device',
  'guard.sh: fork: retry: Resource temporarily unavailable',
  'guard.sh: line 5: echo: write error: Broken pipe',
  'cat: .guard-state: No such file or directory',
  "warning: unable to access '/root/.config/git/ignore': Permission denied",
  '/home/dev/.bashrc: line 9: /opt/env: Permission denied',
  'If you see Permission denied, do not use sudo.',
  'Checked: grep -r "Permission denied" src',
])('%j is not a fault', (stderr) => expect(findFailure(stderr)).toBeUndefined());

test('an OS error is not a fault if the hook decided or is not a gate', () => {
  const allowOutput = JSON.stringify({
    hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow' },
  });
  expect(findFailure(STDIN_ERROR)).toMatchObject({ rule: 'os-error' });
  expect(findFailure(STDIN_ERROR, allowOutput)).toBeUndefined();
  expect(findFailure(STDIN_ERROR, '', 'PostToolUse')).toBeUndefined();
});
