import { isSdkHost } from './entrypoint.ts';
import type { RecordFields } from './fields.ts';
import { asText } from './json.ts';
import { type Envelope, UNNAMED_AGENT } from './records.ts';

const MAX_RECENT_ENVELOPE_COUNT = 8;
/**
 * The distinct envelopes of the last records, newest first. A session's records alternate between a few envelopes, and
 * reusing those lets later comparisons succeed by identity.
 */
const recentEnvelopes: Envelope[] = [];

/** Returns the envelope of `record`. `copiedAgent` is the subagent whose record it contains, if it is a progress copy. */
export function getEnvelope(record: RecordFields, copiedAgent?: string): Envelope {
  const { sessionId } = record;
  const isHeadless = sessionId === undefined && record.session_id !== undefined;
  const sidechainAgent = record.isSidechain === true ? (asText(record.agentId) ?? UNNAMED_AGENT) : undefined;
  const session = asText(isHeadless ? record.session_id : sessionId);
  const cwd = asText(record.cwd);
  const release = asText(record.version ?? record.claude_code_version);
  const agent = copiedAgent ?? (isHeadless ? asText(record.parent_tool_use_id) : sidechainAgent);
  const isProgressCopy = copiedAgent !== undefined;
  const isSdkHosted = isSdkHost(asText(record.entrypoint)) || undefined;
  const envelope = {
    session,
    cwd,
    release,
    agent,
    isHeadless,
    isForked: Boolean(record.forkedFrom),
    isProgressCopy,
    isSdkHosted,
  };
  for (const recentEnvelope of recentEnvelopes) if (isSameEnvelope(envelope, recentEnvelope)) return recentEnvelope;
  if (recentEnvelopes.unshift(envelope) > MAX_RECENT_ENVELOPE_COUNT) recentEnvelopes.pop();
  return envelope;
}

export function isSameEnvelope(a: Envelope, b: Envelope): boolean {
  return (
    a === b ||
    (a.session === b.session &&
      a.cwd === b.cwd &&
      a.release === b.release &&
      a.agent === b.agent &&
      a.isHeadless === b.isHeadless &&
      a.isSdkHosted === b.isSdkHosted &&
      a.isForked === b.isForked &&
      a.isProgressCopy === b.isProgressCopy)
  );
}

/** The maximum time value of a `Date`. */
const MAX_DATE_MS = 8.64e15;
const ISO_TIME_PATTERN = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?$/i;

/**
 * Parses `value` into milliseconds since the Unix epoch. Accepts an ISO 8601 string, which defaults to UTC, or a number
 * of milliseconds. Returns NaN for any other value.
 */
export function parseTimestamp(value: unknown): number {
  if (typeof value !== 'string')
    return typeof value === 'number' && Math.abs(value) <= MAX_DATE_MS ? Math.trunc(value) : Number.NaN;
  const [, date, timeOfDay, zone = 'Z'] = ISO_TIME_PATTERN.exec(value) ?? [];
  return date ? Date.parse(`${date}T${timeOfDay}${zone}`) : Number.NaN;
}
