// The sentences and labels of `list --file`, which the browser's file search shares.

import {
  countFileChanges,
  countUncheckedFileCalls,
  type FileChangeCall,
  groupFileChangesBySession,
  listFileChangeCalls,
} from '../../analysis/file-changes.ts';
import { getEventProjectName } from '../../analysis/groups.ts';
import type { UncheckedReason } from '../../history/match.ts';
import { isRelativePath } from '../../history/path-relation.ts';
import type { Selection } from '../../history/select-calls.ts';
import { formatCount, formatCountWithNoun } from '../../util/format.ts';
import { formatUncheckedSentence, UNCHECKED_LABELS } from './unchecked-messages.ts';

/** Returns what happened to the file, such as "edited" or "possibly deleted (with its directory)". */
export function formatFileChangeLabel({ call, change, certainty }: FileChangeCall): string {
  const { matchedBy, commandText = '' } = change;
  const action = change.action === 'restored' ? 'restored from git' : change.action;
  if (certainty === 'stopped') return `not ${action} (call was stopped)`;
  switch (matchedBy) {
    case 'output':
      return `changed (listed in ${/^patch\b/.test(commandText) ? 'patch' : 'git'}'s output)`;
    case 'directory':
      return `possibly ${change.action} (with its directory)`;
    case 'pattern':
      return `possibly ${change.action} (by a wildcard)`;
    case 'child':
    case 'path':
      // A script that writes a file may replace all of it or edit a part.
      if (certainty === 'certain')
        return action === 'written' ? `created or ${commandText ? 'modified' : 'replaced'}` : action;
      return `possibly ${change.action} (${call.outcome === 'unknown' ? 'no result recorded' : 'command failed'})`;
  }
}

/** Returns whether `files` is the only filter that selects among the calls in scope. */
export function selectsOnlyByFile({ filter }: Selection): boolean {
  const { files, verdicts, risks, gates, outcomes, stoppedBy, hooks, causes, grep } = filter;
  return Boolean(files) && !(verdicts || risks || gates || outcomes || stoppedBy || hooks || causes || grep);
}

/** Returns how many sessions and calls changed `subject`, which defaults to the requested paths. */
export function formatFileAnswer(selection: Selection, subject = selection.filter.files?.join(' or ')): string {
  const { coverage, filter } = selection;
  const { certain, possible } = countFileChanges(listFileChangeCalls(selection));
  const sessionCounts = groupFileChangesBySession(selection).map(({ counts }) => counts);
  const sessionCount = sessionCounts.filter((counts) => counts.certain > 0).length;
  const otherSessionCount = sessionCounts.filter((counts) => counts.certain === 0 && counts.possible > 0).length;
  const totalText = formatCountWithNoun(coverage.sessions, 'session');
  const answer =
    certain > 0
      ? `${formatCount(sessionCount)} of ${totalText} changed ${subject}, in ${formatCountWithNoun(certain, 'call')}.`
      : `No session is known to have changed ${subject} (${totalText} read).`;
  const possibleText = formatCountWithNoun(possible, certain > 0 ? 'other call' : 'call');
  const pronoun = filter.files?.length === 1 ? 'it' : 'one of them';
  const otherSessionsText =
    certain > 0 && otherSessionCount > 0
      ? ` ${formatCountWithNoun(otherSessionCount, 'more session has', 'more sessions have')} only possible changes.`
      : '';
  return possible > 0
    ? `${answer} ${possibleText} possibly changed ${pronoun} (through a directory or wildcard, or in a command that may not have finished).${otherSessionsText}`
    : answer;
}

/** Returns how many calls could not be checked for a change, with the main reason, or undefined if there are none. */
export function formatUncheckedFileCalls(selection: Selection): string | undefined {
  const { uncheckedCalls, uncheckedReasons } = countUncheckedFileCalls(selection);
  const [mainEntry, ...otherEntries] = Object.entries(uncheckedReasons).sort(([, a], [, b]) => b - a);
  if (!mainEntry) return undefined;
  const [reason, count] = mainEntry as [UncheckedReason, number];
  const label =
    reason === 'unlisted-changes'
      ? 'a command such as git pull did not list the files it changed'
      : UNCHECKED_LABELS[reason];
  const countPrefix = otherEntries.length > 0 ? `in ${formatCount(count)} of them, ` : '';
  return `${formatCountWithNoun(uncheckedCalls, 'call')} could not be checked: ${countPrefix}${label}.`;
}

/** Returns the sentence about the unchecked calls, and the one about the other gaps. Either can be undefined. */
export function formatFileUncheckedSentences(selection: Selection): (string | undefined)[] {
  const { coverage } = selection;
  const checkedCalls = coverage.checkedCalls + coverage.uncheckedCalls;
  return [
    formatUncheckedFileCalls(selection),
    formatUncheckedSentence({ ...coverage, uncheckedCalls: 0, checkedCalls }),
  ];
}

/** Returns a note if a relative path matched in several projects, in each of which it names a different file. */
export function formatProjectCountNote({ filter, calls }: Selection): string | undefined {
  if (!filter.files?.every(isRelativePath)) return undefined;
  const projectCount = new Set(calls.map(getEventProjectName)).size;
  return projectCount > 1
    ? `These sessions are in ${formatCount(projectCount)} projects, and the path is relative to each; --project NAME selects one.`
    : undefined;
}
