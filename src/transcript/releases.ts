/** Maps each behavior change in Claude Code to the first release that is known to have it. */
export const RELEASES = {
  /** A hook's default timeout is 600 s, up from 60 s. */
  longDefaultTimeout: '2.1.3',
  /** A hook's `tool_name` is `Agent` instead of `Task`. */
  agentToolName: '2.1.63',
  /** Hook notices are written to the transcript. */
  notices: '2.1.97',
  /** A call's notices are written even if its tool then fails. */
  noticesWhenToolFails: '2.1.110',
  /** An unknown event in the settings is ignored, and no longer invalidates the whole file. */
  unknownEventIgnored: '2.1.150',
  /** A hook's JSON deny is recorded only as its reason text, with no prefix, until the `denialKind` release. */
  denyAsPlainText: '2.1.133',
  /** Telemetry has an event for each run of hooks. */
  hookTelemetry: '2.1.133',
  /** Esc or a rejection discards the call's notices, and both produce the same result text. */
  interruptDropsNotices: '2.1.154',
  /** `hook_cancelled` has `timedOut`, which distinguishes a timeout from Esc. */
  timedOutFlag: '2.1.196',
  /** A matcher can list tools with commas. */
  commaMatchers: '2.1.196',
  /** A spawn failure is written once per session, not once per call. */
  spawnFailureOnce: '2.1.198',
  /** A stopped call's result has `toolDenialKind`. */
  denialKind: '2.1.198',
  /** Notices are written inside subagents. */
  subagentNotices: '2.1.259',
  /** A malformed hook invalidates the whole settings file only if it is on a gate event. */
  malformedEntryIgnored: '2.1.259',
  /** A fork copies notices along with calls and results. */
  forkKeepsNotices: '2.1.261',
  /** A headless session also records Stop hooks that printed nothing. */
  silentStopHookSummaries: '2.1.274',
  /** The last hook that rewrites an input takes precedence. Previously, a later plain allow discarded the rewrite. */
  lastRewriteWins: '2.1.281',
  /** A hook can fail closed with `onFailure: "block"`. */
  onFailure: '2.1.295',
  /** A project's `"disableAllHooks": false` does not override `true` in the user settings. In 2.1.352 it did. */
  userDisableAllHooksPrecedence: '2.1.353',
  /** `if` and permission rules skip wrappers such as `sudo`, and also match the files that a command names. */
  extendedRuleMatching: '2.1.358',
  /** Hooks that match Bash also run for a Monitor call. In the lab, earlier releases have no Monitor tool. */
  bashHooksMatchMonitor: '2.1.358',
  /** A hook's input has `session_root_dir`. */
  sessionRootInput: '2.1.359',
  /** The deny and ask rules of a rejected settings file still apply. */
  rejectedFileKeepsRules: '2.1.359',
  /** The newest release that the lab has recorded and scored. */
  newestVerified: '2.1.361',
} as const;

export type ReleaseFeature = keyof typeof RELEASES;

const rankCache = new Map<string, number>();

/** Returns a number that sorts in the same order as `release`, or NaN if `release` is not a version number. */
export function getReleaseRank(release: string): number {
  return rankCache.getOrInsertComputed(release, computeRank);
}

function computeRank(release: string): number {
  const [, major, minor, patch] = /^v?(\d{1,4})\.(\d{1,4})\.(\d{1,5})/.exec(release) ?? [];
  return Number(major) * 1e9 + Number(minor) * 1e5 + Number(patch);
}

/** Returns whether `release` is known to have `feature`. Returns false if `release` is undefined or invalid. */
export function hasReleaseFeature(release: string | undefined, feature: ReleaseFeature): boolean {
  return release !== undefined && getReleaseRank(release) >= getReleaseRank(RELEASES[feature]);
}
