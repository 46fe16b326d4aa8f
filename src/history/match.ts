import type { FileChange } from './file-change.ts';

/** The reasons why a filter or a rule cannot be evaluated for a call. They are the keys of `uncheckedReasons`. */
export type UncheckedReason =
  | 'blind'
  | 'no-time'
  | 'no-project'
  | 'no-tool'
  | 'no-mode'
  | 'no-input'
  | 'truncated-input'
  | 'oversized-command'
  | 'unparsed-command'
  | 'unlisted-changes'
  | 'code-mode'
  | 'unknown-gate'
  | 'unknown-outcome'
  | 'unknown-stop-source'
  | 'unknown-hook'
  | 'grep-timeout'
  | 'possible-timeout'
  | 'not-searched';

/** The result of a filter or a rule for one call. An unknown result is represented by its reason. */
export type Match = 'match' | 'no-match' | UncheckedReason;

/** The result of `--file`. A match is represented by the change that the call made. */
export type FileMatch = FileChange | Exclude<Match, 'match'>;

export type TernaryMatcher<Item> = (item: Item) => Match;

export const getUncheckedReason = (match: Match): UncheckedReason | undefined =>
  match === 'match' || match === 'no-match' ? undefined : match;

/**
 * Returns the three-valued conjunction of `matchers`: `no-match` if any returns it, or else the first unknown result,
 * or else `match`. An undefined entry is a filter that is not set.
 */
export function combineMatchers<Item>(...matchers: (TernaryMatcher<Item> | undefined)[]): TernaryMatcher<Item> {
  const activeMatchers = matchers.filter((matcher) => matcher !== undefined);
  if (activeMatchers.length <= 1) return activeMatchers[0] ?? (() => 'match');
  return (item) => {
    let combinedMatch: Match = 'match';
    for (const matcher of activeMatchers) {
      const match = matcher(item);
      if (match === 'no-match') return match;
      if (combinedMatch === 'match') combinedMatch = match;
    }
    return combinedMatch;
  };
}
