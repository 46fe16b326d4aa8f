// `npm run lab:test`: see docs/internals/lab.md.
import { mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { program } from 'commander';
import { installRelease } from '../install.ts';
import { runSandboxed } from '../sandbox.ts';

program
  .name('npm run lab:test --')
  .description('Record which calls a Claude Code release stops for each guard, and compare that with `ungated test`.')
  .argument('<version>', 'a release such as 2.1.361, or latest')
  .argument('[prefix...]', 'run only the scenarios whose names start with one of these prefixes')
  .option('--no-record', "reuse the previous run's recording instead of running Claude Code")
  .action((requestedVersion: string, prefixes: string[], { record }: { record: boolean }) => {
    const { version, executable } = installRelease(requestedVersion);
    const outputDirectory = join(tmpdir(), 'ungated-guard-recordings');
    mkdirSync(outputDirectory, { recursive: true });
    const recordingPath = join(outputDirectory, `${version}.json`);
    try {
      runSandboxed(new URL('compare.ts', import.meta.url), [
        executable,
        recordingPath,
        record ? 'record' : 'reuse',
        ...prefixes,
      ]);
    } catch {
      process.exitCode = 1;
    }
  })
  .parse();
