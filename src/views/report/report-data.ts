import type { RiskAnalysis } from '../../analysis/analyze-risks.ts';
import type { HookHealth } from '../../analysis/hooks/hook-health.ts';
import type { ReportScope } from '../../analysis/report/report-scope.ts';
import type { TimeoutAnalysis } from '../../analysis/timeouts/model.ts';
import type { Evidence } from '../../history/evidence/evidence.ts';
import type { ScannedHistory } from '../../history/scan/scan.ts';
import type { Selection } from '../../history/select-calls.ts';

/** The analysis results from which a report is built. */
export interface ReportData {
  history: ScannedHistory;
  selection: Selection;
  riskAnalysis: RiskAnalysis;
  scope: ReportScope;
  timeouts: TimeoutAnalysis;
  health: HookHealth;
  evidence: Evidence;
  /** The shell-quoted paths and options that each suggested command repeats. */
  inputArguments: string[];
  /** True if every incident, call and outage is shown in detail. */
  isExpanded: boolean;
}
