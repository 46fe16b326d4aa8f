import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  findAncestorCommandLine,
  readCommandLine,
  splitPsCommandLine,
} from '../../../src/session-hooks/witness/read-command-line.ts';

const PS_OUTPUT = `    0     0 kernel_task
    1     0 /sbin/launchd
  400     1 (claude)
  500   400 claude --setting-sources user
  501   500 /bin/sh -c ungated witness
  502   501 node ungated witness
  600     1 claude
`;

test.each([
  [500, 'claude --setting-sources user'],
  [400, undefined],
  [600, undefined],
  [700, undefined],
])('the command line of PID %i as an ancestor is %s', (pid, expectedCommandLine) => {
  expect(findAncestorCommandLine(PS_OUTPUT, 502, pid)).toBe(expectedCommandLine);
});

test('a PID with two rows is ambiguous', () => {
  expect(findAncestorCommandLine(`${PS_OUTPUT}  500   400 claude\n`, 502, 500)).toBeUndefined();
});

test.each([
  'claude',
  'claude fix the build',
  'claude --setting-sources user fix the build',
  'claude -p --model opus --setting-sources=user,local',
  '/Application Support/claude --setting-sources=user,project,local',
])('%s is unambiguous', (commandLine) => {
  expect(splitPsCommandLine(commandLine)).toEqual(commandLine.split(' '));
});

test.each([
  'claude -p explain --setting-sources user',
  'claude --setting-sources user --setting-sources project',
  'claude --setting-sources user, project',
  'claude --setting-sources user ,project',
  'claude --setting-sources  user',
  'claude --setting-sources',
  'claude -- --setting-sources user',
])('%s is ambiguous', (commandLine) => {
  expect(splitPsCommandLine(commandLine)).toBeUndefined();
});

test.runIf(existsSync('/bin/ps'))('on macOS, the command line is read with /bin/ps', async () => {
  expect((await readCommandLine(String(process.pid), 'darwin'))?.join(' ')).toContain('node');
});

test('on Windows, the command line is unknown', async () => {
  expect(await readCommandLine(String(process.pid), 'win32')).toBeUndefined();
});
