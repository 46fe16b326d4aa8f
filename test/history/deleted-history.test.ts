// The record order is that of Claude Code 2.1.361 after `/compact` with CLAUDE_CODE_TRANSCRIPT_LOCAL_GC=1.
import { expect, test } from 'vitest';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createSessionBuilder, toJsonLines } from '../support/transcript.ts';
import { runUngated } from '../support/ungated.ts';

test.each([
  ['is intact', 0, {}, 0],
  ['starts with the preserved record', 1, {}, 1],
  ['starts with the compaction', 2, {}, 1],
  ['is a copy made by /branch', 2, { forkedFrom: { sessionId: 'original' } }, 0],
  ['is an interactive fork', 2, { entrypoint: 'cli' }, 0],
])('--check=strict on a compacted transcript that %s', (_, deletedRecordCount, overrides, expectedStatus) => {
  const builder = createSessionBuilder();
  const prompt = builder.createPrompt('Push.');
  const reply = { ...builder.createReply('Done.'), parentUuid: prompt.uuid };
  const { message: _message, ...envelope } = builder.createReply('');
  const compaction = {
    ...envelope,
    parentUuid: null,
    type: 'system',
    subtype: 'compact_boundary',
    entrypoint: 'sdk-cli',
    compactMetadata: { preservedSegment: { headUuid: reply.uuid } },
    ...overrides,
  };
  const call = { ...builder.createCall('a'), parentUuid: compaction.uuid };
  const records = [prompt, reply, compaction, call, { ...builder.createResult('a'), parentUuid: call.uuid }];
  const root = createTempDirectory({ 'session.jsonl': toJsonLines(records.slice(deletedRecordCount)) });
  const { status, stderr } = runUngated(['list', root, '--check=strict']);
  expect([status, stderr.includes('LOCAL_GC')]).toEqual([expectedStatus, expectedStatus === 1]);
});
