import type { HookTiming, TimeoutAnalysis } from '../../analysis/timeouts/model.ts';
import { asCode, type Blocks, createSentence, suggestCommand } from '../../document/blocks.ts';
import type { Coverage } from '../../history/coverage-model.ts';
import { shortenCallId } from '../../history/find-by-id.ts';
import type { HistorySnapshot } from '../../history/history-snapshot.ts';
import { hasTimingWrapper } from '../../settings/timed-command.ts';
import { buildCoverageSection, omitGateCounts } from '../calls/coverage-messages.ts';
import type { Output } from '../output.ts';
import { buildTimeoutsBlocks } from './timeouts-document.ts';
import { serializeTimeouts } from './timeouts-json.ts';
import { formatDamagedLineSentence } from './uncertainty-messages.ts';

export function buildTimeoutsOutput(snapshot: HistorySnapshot, result: TimeoutAnalysis, isExpanded: boolean): Output {
  const { evidence } = snapshot;
  return {
    buildDocument: () => ({
      title: 'Timeouts',
      blocks: [
        buildTimeoutsBlocks(result, evidence),
        buildCoverageSection(getUnreportedCoverage(result, isExpanded)),
        buildNextStepBlocks(result),
      ],
    }),
    serializeJson: () => serializeTimeouts(result, snapshot, evidence),
  };
}

/**
 * Returns `coverage` without the blind calls, missing calls and damaged lines that the timeout blocks already report.
 * Unless `isExpanded` is set, it also omits the other damage and the logs of other tools, which cannot hide a timeout.
 */
function getUnreportedCoverage(timeouts: TimeoutAnalysis, isExpanded: boolean): Coverage {
  const { coverage } = timeouts;
  const isDamageReported = !timeouts.unobservedData.hasNoCalls && formatDamagedLineSentence(timeouts);
  const verdicts = { ...coverage.verdicts, caught: 0 };
  return {
    ...omitGateCounts(coverage),
    verdicts,
    uncheckedCalls: 0,
    blindReasons: {},
    missingCalls: 0,
    missingSubagents: 0,
    untiedRuns: 0,
    damagedLines: isDamageReported ? coverage.unlinkedFiles : coverage.damagedLines,
    ...(isExpanded ? {} : { damagedLines: 0, unlinkedFiles: 0, otherAgentFiles: 0 }),
  };
}

/** Returns whether `setup --time-gates` can wrap the hook, which must be a shell command in the user's own settings. */
function canAddTimingWrapper({ event, configuredEntry }: HookTiming): boolean {
  if (event !== 'PreToolUse' || !configuredEntry) return false;
  const { handler, source } = configuredEntry;
  const isShellCommand = handler.type === 'command' && !handler.args && handler.shell !== 'powershell';
  return isShellCommand && ['user', 'project', 'local', 'named'].includes(source.scope);
}

/** Returns whether `setup --time-gates` has not been run, and would add run times that are missing. */
function needsTimingSetup({ hooks, settings }: TimeoutAnalysis): boolean {
  const gateTimings = hooks.filter((timing) => timing.isGate);
  const hasWrappedRun = ({ measuredRuns }: HookTiming) =>
    measuredRuns.some(({ recordedCommand = '' }) => hasTimingWrapper(recordedCommand));
  if (settings?.hasTimingWrapper || gateTimings.some(hasWrappedRun)) return false;
  // Without the timing wrapper or telemetry, a duration is recorded only for runs that print output.
  const untimedGates = gateTimings.filter(
    ({ measuredRuns }) => !measuredRuns.some(({ context }) => context.isTelemetry),
  );
  return settings ? untimedGates.some(canAddTimingWrapper) : gateTimings.length === 0 || untimedGates.length > 0;
}

function buildNextStepBlocks(timeouts: TimeoutAnalysis): Blocks {
  const lastTimedOutCall = timeouts.hits.findLast((hit) => hit.call)?.call;
  return [
    lastTimedOutCall &&
      createSentence(
        [
          'To see the last call whose hook timed out, run: ',
          suggestCommand(`show ${shortenCallId(lastTimedOutCall.id)}`),
        ],
        'dim',
      ),
    needsTimingSetup(timeouts) &&
      createSentence(['To record hook run times from now on, run: ', asCode('ungated setup --time-gates')], 'dim'),
  ];
}
