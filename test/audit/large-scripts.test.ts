import { expect, test } from 'vitest';
import { diagnoseMissingPath } from '../../src/analysis/hooks/missing-path.ts';
import { listFieldReads } from '../../src/audit/input/field-reads.ts';
import { listToolTests } from '../../src/audit/input/tool-tests.ts';
import { sourcesOtherFile } from '../../src/audit/source-text.ts';
import { parseArgv } from '../../src/shell/parse-shell.ts';

/** The inputs in this file are large enough that quadratic backtracking exceeds this limit. */
const MAX_CPU_TIME_MS = 2000;

function expectLinearTime(callback) {
  const startUsage = process.threadCpuUsage();
  const result = callback();
  expect(process.threadCpuUsage(startUsage).user / 1000).toBeLessThan(MAX_CPU_TIME_MS);
  return result;
}

test('a source command is found after many blank lines', () => {
  const code = `${'\n'.repeat(250_000)}true\n  . ./lib.sh`;
  expect(expectLinearTime(() => sourcesOtherFile(code))).toBe(true);
});

test('a tool test is found before a long run of whitespace', () => {
  const lines = ['if tool_name == "Bash" or debug:', ...Array(100).fill(' '.repeat(1000)), '    check()'];
  expect(expectLinearTime(() => listToolTests({ lines }))).toMatchObject([{ tools: ['Bash'], effect: 'other' }]);
});

test('a field is found in a jq filter with an unterminated string', () => {
  const { commands } = parseArgv(['jq', `.command + "${'\\"'.repeat(100_000)}`]);
  expect(expectLinearTime(() => listFieldReads({ lines: [], commands }))).toMatchObject([{ name: 'command' }]);
});

test('a missing script is diagnosed for a command with a long quoted word', () => {
  const command = `/opt/guard.sh "${'a '.repeat(100_000)}"b`;
  const diagnosis = expectLinearTime(() => diagnoseMissingPath('sh: 1: /opt/guard.sh: not found', { command }));
  expect(diagnosis.likelyCause).toContain('was not found');
});
