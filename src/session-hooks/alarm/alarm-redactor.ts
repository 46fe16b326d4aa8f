import { globSync } from 'node:fs';
import { join } from 'node:path';
import type { Call, Notice } from '../../calls/model.ts';
import { Redactor } from '../../document/redact/redactor.ts';
import { trackSessionSecrets } from '../../document/redact/session-secrets.ts';
import type { Evidence } from '../../history/evidence/evidence.ts';
import { getSubagentsDirectory } from '../../history/scan/find-files.ts';

/**
 * Returns a redactor for the `calls` of one turn. An earlier subagent can have marked a secret, so the transcripts of
 * all subagents of `transcriptPath` are added to the files of the calls' sessions.
 */
export function createAlarmRedactor(
  transcriptPath: string,
  { calls, evidence, notices }: { calls: Call[]; evidence: Evidence; notices: readonly Notice[] },
  env: Record<string, string | undefined>,
): Redactor {
  const directory = getSubagentsDirectory(transcriptPath);
  const paths = [transcriptPath, ...globSync('**/*.jsonl', { cwd: directory }).map((name) => join(directory, name))];
  const sessions = [...new Set(calls.map((call) => call.context.session))];
  for (const { files } of sessions) {
    for (const path of new Set(paths).difference(new Set(files.map((file) => file.path)))) {
      const file = { path, source: transcriptPath, byteSource: { path } };
      files.push(file);
    }
  }
  const redactor = new Redactor(env);
  trackSessionSecrets(redactor, { evidence, sessions, notices });
  return redactor;
}
