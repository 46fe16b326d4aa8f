import type { Call } from '../../calls/model.ts';
import { getScreening, NO_MATCH_BIT } from '../../calls/screening.ts';
import { computeCallEffects } from '../../risks/effects.ts';
import { findGuardChanges } from '../../risks/rules/edits-guards.ts';
import type { PayloadReader } from '../evidence/payload-reader.ts';
import { SETTINGS_REFERENCE_PATTERN } from './settings-pattern.ts';

/** Matches protected paths that are not settings. Editing a hook's script does not deactivate the hook. */
const NON_SETTINGS_PATH_PATTERN = /\.ungated\.json$|\/hooks(?:$|\/(?!hooks\.json$))/;
const READ_ONLY_TOOL_PATTERN = /^(?:Read|Grep|NotebookRead)$/;

/** Returns whether `call` may have changed the active hooks. Only the few calls that pass a prefilter are parsed. */
export function mayChangeSettings(call: Call, evidence: PayloadReader): boolean {
  if (getScreening(call) & NO_MATCH_BIT) return false;
  const { tool } = call;
  // The scan cannot flag an MCP call, whose field names are arbitrary, so the raw record is tested instead.
  const mayReferenceSettings = () =>
    /^mcp__.*(?:move|rename|write|edit|delete|exec)/i.test(tool) &&
    SETTINGS_REFERENCE_PATTERN.test(evidence.readRawRecord(call) ?? '');
  if (!(call.isFlagged || mayReferenceSettings()) || call.outcome === 'stopped' || READ_ONLY_TOOL_PATTERN.test(tool))
    return false;
  const effects = computeCallEffects(
    tool,
    evidence.readUpdatedInput(call)?.input ?? evidence.readInput(call),
    call.context.cwd,
  );
  return findGuardChanges(effects, new Set()).some(({ file }) => !file || !NON_SETTINGS_PATH_PATTERN.test(file.path));
}
