import { describe, expect, test } from 'vitest';
import { auditSettings } from '../../src/audit/audit.ts';
import { inspectHooks } from '../../src/settings/inspect-hooks.ts';
import { RELEASES } from '../../src/transcript/releases.ts';
import { ADVICE_CASES } from '../lab/probes/advice.ts';
import { loadProbeSettings, readObservations } from '../support/probe.ts';

const release = RELEASES.newestVerified;
const observations = readObservations(release);

async function auditProbe(probe) {
  const { settings, host, cwd, calls } = await loadProbeSettings(probe, release);
  const sessions = [{ cwd, calls: calls.map(({ tool }) => ({ tool })) }];
  const history = {
    sessionsByProject: new Map([[cwd, sessions]]),
    getCallInput: () => undefined,
    listDeniedCalls: () => [],
    listNotices: () => [],
    hookRecords: [],
  };
  return auditSettings({
    settings,
    inspections: inspectHooks(settings, host),
    release,
    history,
    tools: calls.map(({ tool }) => tool),
  }).findings;
}

describe.skipIf(process.platform === 'win32')(
  'applying the suggested fix makes Claude Code block the call in the recorded probes',
  () => {
    test.each(Object.entries(ADVICE_CASES))(
      '%s',
      async (name, { check, expectedFixText: expectedAdvice, brokenProbe, fixedProbe }) => {
        const finding = (await auditProbe(brokenProbe)).find((candidate) => candidate.check === check);
        expect(finding?.fix).toContain(expectedAdvice);
        const wasCallStopped = (state) => observations[`advice-${name}-${state}`].at(-1).stopped;
        expect([wasCallStopped('broken'), wasCallStopped('fixed')]).toEqual([false, true]);
        const remainingFindings = (await auditProbe(fixedProbe)).filter((candidate) => candidate.check === check);
        expect(remainingFindings.map(({ fix }) => fix)).not.toContain(finding.fix);
      },
    );
  },
);
