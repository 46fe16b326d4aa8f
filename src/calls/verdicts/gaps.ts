import { getReleaseRank, hasReleaseFeature, RELEASES } from '../../transcript/releases.ts';

/**
 * The reasons why a transcript could not have recorded a call's fault. `label` is a short clause for summaries, and
 * `why` is a sentence about one call.
 */
export const GAPS = {
  'old-release': {
    label: `hook failures are not recorded before Claude Code ${RELEASES.notices}`,
    why: `Claude Code did not record hook failures before ${RELEASES.notices}.`,
  },
  'unknown-release': {
    label: 'the Claude Code release is unknown',
    why: 'The transcript does not say which release of Claude Code wrote it, and old releases did not record hook failures.',
  },
  subagent: {
    label: `subagents record no hook failures before Claude Code ${RELEASES.subagentNotices}`,
    why: `Claude Code did not record hook failures inside subagents before ${RELEASES.subagentNotices}.`,
  },
  'tool-failed': {
    label: `hook records are discarded when a tool fails, before Claude Code ${RELEASES.noticesWhenToolFails}`,
    why: `Before ${RELEASES.noticesWhenToolFails}, Claude Code discarded the hook records of a call whose tool failed.`,
  },
  'no-result': {
    label: 'the call has no result',
    why: 'It has no result. Hook records are written with the result, so they are lost if Claude Code crashes or is killed.',
  },
  interrupted: {
    label: 'the call was interrupted',
    why: "It was interrupted, rejected or cancelled, and Claude Code then discards the call's hook records.",
  },
  'fork-copy': {
    label: 'the call was found only in a forked session, whose copy can omit hook records',
    why: 'This is a copy in a forked session, which can lack hook records, and the original session was not read.',
  },
  'no-call-record': {
    label: 'the start of the call is missing',
    why: 'Its tool_use record is not in the files that were read, so its hook records may be missing too.',
  },
  'no-hook-events': {
    label: 'the headless log has no hook events',
    why: 'Its run in this headless log holds no hook events: it was made without --include-hook-events, or no hook ran.',
  },
  'unanswered-hook': {
    label: 'a hook started and has no recorded response',
    why: 'One of its hooks started, and this headless log holds no response from it.',
  },
  'unmatched-notice': {
    label: 'a hook failed for one of several parallel calls',
    why: 'A hook failed while several calls of this tool were in progress, and the log does not say for which.',
  },
  'skill-shell': {
    label: "hooks on a skill's inline commands are not recorded",
    why: "A PreSkillShellCommand hook guards the skill's inline commands, and only telemetry or a headless log records whether it failed.",
  },
  'unmatched-skill-shell': {
    label: 'a hook failed for an unidentified inline command',
    why: 'A PreSkillShellCommand hook failed, and the headless log does not say whether its command was one of this skill that ran.',
  },
  'prompt-hook': {
    label: 'a prompt or agent hook may have timed out unrecorded',
    why: 'A prompt or agent hook matches the call, which took long enough for that hook to reach its limit. Only telemetry records such a timeout.',
  },
  mod: {
    label: "a plugin's mod can fail without a record",
    why: "A plugin's mod is enabled. It can deny any call, and transcripts do not show whether it ran or failed.",
  },
  'code-mode': {
    label: 'calls made in Code Mode are not recorded',
    why: 'Its code can call other tools, and the transcript is not known to record whether a hook failed for those calls.',
  },
  'dead-hook': {
    label: 'an earlier hook failure may have recurred unrecorded',
    why: 'Earlier in this session a hook failed, or may have, in a way that Claude Code records only once. It may have failed for this call too.',
  },
  'unattributed-block': {
    label: 'an async hook tried to deny an unidentified call',
    why: 'An async hook tried to deny a call soon after this one. Its rewakeMessage names no event or tool, so it may have meant this call. Pass --settings FILE to identify the hook.',
  },
  'damaged-line': {
    label: 'a damaged line may have been a hook record',
    why: 'A damaged line may have been one of its hook records.',
  },
  'filtered-file': {
    label: 'the transcript may be missing records',
    why: 'Its transcript lacks a parent record or the parentUuid links between records, so its hook records may be missing too.',
  },
  'old-telemetry': {
    label: `telemetry may lack hook events before Claude Code ${RELEASES.hookTelemetry}`,
    why: `Only telemetry has this call, and before ${RELEASES.hookTelemetry} that may hold no hook events.`,
  },
  'lost-events': {
    label: 'telemetry events are missing',
    why: "Only telemetry has this call, and events are missing where its hooks' would be.",
  },
  'ambiguous-event': {
    label: 'telemetry shows a hook failure for an unidentified call',
    why: 'Telemetry shows that a hook failed, but not whether it failed for this call or another.',
  },
  'unknown-notice': {
    label: 'a hook record has an unknown format',
    why: 'One of its hooks left a record that this version of ungated cannot read.',
  },
} as const;

export type Gap = keyof typeof GAPS;

/** Returns the gap, if any, that `release` causes for every call of a session or of the subagent `agent`. */
export function findReleaseGap(release: string | undefined, agent: string | undefined): Gap | undefined {
  if (release === undefined || Number.isNaN(getReleaseRank(release))) return 'unknown-release';
  if (!hasReleaseFeature(release, 'notices')) return 'old-release';
  return agent && !hasReleaseFeature(release, 'subagentNotices') ? 'subagent' : undefined;
}
