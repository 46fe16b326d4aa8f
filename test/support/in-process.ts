import { PassThrough, Writable } from 'node:stream';
import { runCli } from '../../src/cli/program.ts';
import { REPOSITORY_ROOT } from './ungated.ts';

/**
 * Runs the CLI with `args` in the current process, for tests that run too many commands to spawn each one.
 * If `columns` is set, stdout is a terminal of that width.
 */
export async function runInProcess(args, { cwd = REPOSITORY_ROOT, env = {}, columns = 0 } = {}) {
  const output = { stdout: '', stderr: '' };
  const createCapturingStream = (streamName) =>
    new Writable({
      write(chunk, _, onWritten) {
        output[streamName] += chunk;
        onWritten();
      },
    });
  const streams = {
    stdin: new PassThrough(),
    stdout: createCapturingStream('stdout'),
    stderr: createCapturingStream('stderr'),
  };
  if (columns > 0) Object.assign(streams.stdout, { isTTY: true, columns });
  const status = await runCli(args, { ...streams, env: { ...process.env, ...env }, cwd: () => cwd });
  return { status, ...output };
}
