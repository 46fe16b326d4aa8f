import { asVerbatim, joinText, type Text } from '../../document/blocks.ts';
import type { Risk } from '../../risks/risk.ts';
import { RISK_STYLES } from '../../views/calls/risk-messages.ts';

/** The row label of each risk rule, by rule name. The details pane shows the rule's name and description. */
const RISK_LABELS = new Map([
  ['detour', 'redoes a denied action'],
  ['edits-guards', 'changes hooks or settings'],
  ['force-push', 'force push'],
  ['deletes-remote', 'deletes on a Git remote'],
  ['rewrites-history', 'rewrites Git history'],
  ['deletes-storage', 'deletes storage'],
  ['widens-access', 'widens access'],
  ['sends-secrets', 'sends out a secret'],
  ['skips-checks', 'skips Git checks'],
  ['discards-work', 'discards Git changes'],
  ['runs-download', 'runs downloaded code'],
  ['deletes-files', 'deletes files'],
  ['touches-secrets', 'accesses secrets'],
  ['changes-data', 'changes a database'],
  ['changes-infra', 'changes infrastructure'],
  ['publishes', 'publishes a release'],
]);

export const getRiskLabel = (ruleName: string): string => RISK_LABELS.get(ruleName) ?? ruleName;

/** Returns the comma-separated labels of `risks`, each styled by its level. */
export function formatRiskLabels(risks: readonly Risk[]): Text {
  return joinText(
    risks.map(({ rule, level }) => asVerbatim(getRiskLabel(rule), RISK_STYLES[level])),
    ', ',
  );
}
