import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { listCalls } from '../src/index.ts';
import { type BenchmarkJob, createUngatedJob } from './measure.ts';

const LIBRARY_URL = pathToFileURL(join(import.meta.dirname, '../dist/index.js'));

export function createLibraryJob(root: string): BenchmarkJob {
  const program = `import { listCalls } from '${LIBRARY_URL}'; await listCalls(process.argv[1]);`;
  return { name: '`listCalls`', command: [process.execPath, '--input-type=module', '-e', program, root] };
}

/** Returns a job for every command and format on the history at `root`, with `list` first. */
export async function createCommandJobs(root: string, tempDirectory: string): Promise<BenchmarkJob[]> {
  const { calls } = await listCalls(root, { verdicts: ['ungated', 'blind'] });
  const lastCall = calls.at(-1);
  if (!lastCall) throw new Error(`${root} contains no ungated or blind call to pass to show`);
  const alarmInput = JSON.stringify({ transcript_path: lastCall.evidence.file, hook_event_name: 'Stop' });
  const createHistoryJob = (...args: string[]) => createUngatedJob(`\`${args.join(' ')}\``, ...args, root);
  return [
    createHistoryJob('list'),
    ...['json', 'jsonl', 'csv'].map((format) => createHistoryJob('list', '--format', format)),
    createHistoryJob('list', '--group-by', 'day'),
    createHistoryJob('list', '--all', '--format', 'jsonl'),
    createLibraryJob(root),
    createUngatedJob('`show` a call', 'show', lastCall.id, root),
    createUngatedJob('`show` a session', 'show', lastCall.session, root),
    createHistoryJob('timeouts', '--limit', '20s'),
    createHistoryJob('timeouts', '--format', 'json'),
    createHistoryJob('hooks'),
    createHistoryJob('hooks', '--format', 'json'),
    createHistoryJob('risks'),
    createHistoryJob('search', 'polcy.sh'),
    createHistoryJob('report'),
    createUngatedJob('`report`, HTML', 'report', '--output', join(tempDirectory, 'report.html'), root),
    createUngatedJob(
      '`replay`, one session',
      'replay',
      '--command',
      'true',
      '--yes',
      '--session',
      lastCall.session,
      root,
    ),
    { ...createUngatedJob('`alarm`', 'alarm'), input: alarmInput },
    { ...createUngatedJob('`witness`', 'witness'), input: '{}' },
  ];
}
