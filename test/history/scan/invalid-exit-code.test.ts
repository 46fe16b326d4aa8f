import { describe, expect, test } from 'vitest';
import { createSessionBuilder, linkParentUuids, scanFiles, toJsonLines } from '../../support/transcript.ts';

describe.each(['NaN', '"NaN"', '"1"', 'null', '1e999', '{}'])('a notice whose exitCode is %s', (exitCodeJson) => {
  test.each([
    ['hook_non_blocking_error', exitCodeJson === 'NaN' ? 'blind' : 'ungated'],
    ['hook_success', 'blind'],
    ['async_hook_response', 'blind'],
  ])('and whose type is %s makes the call %s', async (type, expectedVerdict) => {
    const builder = createSessionBuilder();
    const records = [builder.createPrompt('go'), builder.createCall('a'), builder.createResult('a')];
    const isAsync = type === 'async_hook_response';
    const notice = builder.createNotice(type, isAsync ? undefined : 'a', { stdout: '{}', stderr: '', exitCode: 1 });
    const transcript = toJsonLines(linkParentUuids(records.toSpliced(isAsync ? 3 : 2, 0, notice)));
    for (const options of [{}, { skipsScanner: true }]) {
      const { calls } = await scanFiles(transcript.replace('"exitCode":1', `"exitCode":${exitCodeJson}`), options);
      expect(calls.map((call) => call.verdict)).toEqual([expectedVerdict]);
    }
  });
});
