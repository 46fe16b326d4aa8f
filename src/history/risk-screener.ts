// This module runs on every thread of a scan. Workers load it as a separate bundle, so it must not import the scanner.
import { ASSUMES_PROJECT_BIT, computePathBits, EVALUATED_BIT, NO_TRIGGER_BIT } from '../calls/screening.ts';
import {
  computeCallEffects,
  hasEffects,
  hasToolSpecificFields,
  mayChangeFiles,
  normalizeProjectDirectory,
} from '../risks/effects.ts';
import { findCallRisks } from '../risks/risk.ts';
import { findGuardChanges } from '../risks/rules/edits-guards.ts';
import { classifyInputFile } from '../risks/secrets/secret-content-kind.ts';
import { hasRiskTrigger, isTriggerDirectory } from '../risks/triggers.ts';
import { asText } from '../transcript/json.ts';
import type { CallScreener, ScannedCall, ScreeningResult } from '../transcript/records.ts';
import { REQUIRED_FIELD_BY_TOOL } from '../transcript/tool-input.ts';

const NO_HOOK_SCRIPTS: ReadonlySet<string> = new Set();
const NO_TRIGGER_RESULT: ScreeningResult = { screening: NO_TRIGGER_BIT, scannedRisks: undefined };

/** The screener for a scan after which the risks of many calls are requested. */
export const RISK_SCREENER: CallScreener = {
  // The trigger of `edits-guards` matches every call that can change the settings.
  flagPattern: { test: hasRiskTrigger },
  screenCall,
};

/** Evaluates the built-in rules for a call. Returns undefined if `RiskEvaluator` must read and evaluate it instead. */
function screenCall({ tool, input, cwd, branch, isFlagged }: ScannedCall): ScreeningResult | undefined {
  if (!hasEffects(tool) || hasToolSpecificFields(tool)) return undefined;
  // The redactor learns the content of a secret file when the call that writes it is read.
  if (mayChangeFiles(tool) && classifyInputFile(input)) return undefined;
  if (!isFlagged && !isTriggerDirectory(cwd)) return NO_TRIGGER_RESULT;
  const requiredField = tool === 'Monitor' ? 'command' : REQUIRED_FIELD_BY_TOOL.get(tool);
  if (requiredField && !asText(input[requiredField])) return undefined;

  const effects = computeCallEffects(tool, input, cwd);
  // `mayChangeSettings` relies on an evaluated call having no guard change.
  if (effects.unparsedReason || findGuardChanges(effects, NO_HOOK_SCRIPTS).length > 0) return undefined;
  let screening = EVALUATED_BIT;
  const context = {
    hookScripts: NO_HOOK_SCRIPTS,
    branch,
    get projectDirectory() {
      screening |= ASSUMES_PROJECT_BIT;
      return normalizeProjectDirectory(cwd);
    },
  };
  const risks = findCallRisks(effects, context);
  for (const { operation, path } of effects.files) if (operation !== 'read') screening |= computePathBits(path);
  return { screening, scannedRisks: risks.length > 0 ? risks : undefined };
}
