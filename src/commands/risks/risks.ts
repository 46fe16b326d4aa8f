import { analyzeRisks, hasRiskCheckFailure } from '../../analysis/analyze-risks.ts';
import type { RiskGrouping } from '../../analysis/groups.ts';
import { groupRiskyCalls } from '../../analysis/risk-groups.ts';
import { createSourceIndex } from '../../analysis/sources.ts';
import { buildRisksOutput } from '../../views/risks/risks-output.ts';
import { type OutputOptions, printOutput, shouldExpand } from '../formats.ts';
import type { Io } from '../io.ts';
import { runHistoryCommand } from '../run-history-command.ts';
import type { CheckOptions, SharedOptions } from '../shared-options.ts';

export async function runRisksCommand(
  paths: string[],
  options: SharedOptions & CheckOptions & OutputOptions & { groupBy?: RiskGrouping },
  io: Io,
): Promise<number> {
  return runHistoryCommand(
    { paths, options, io, scan: { detail: 'gates' }, needsAllRisks: true, requiresSettings: true },
    async (snapshot, { filter, transcriptPaths }) => {
      const analysis = analyzeRisks(snapshot, filter);
      const { groupBy } = options;
      const { sessions, settings } = snapshot;
      const grouping = groupBy && {
        groupBy,
        groups: groupRiskyCalls(
          analysis.incidents,
          groupBy,
          createSourceIndex(transcriptPaths, settings.userDirectories, sessions),
          sessions,
        ),
      };
      await printOutput(
        buildRisksOutput(snapshot, analysis, { grouping, isExpanded: shouldExpand(options) }),
        { ...options, inputPaths: paths },
        io,
      );
      return { status: 'completed', coverage: analysis.selection.coverage, failsCheck: hasRiskCheckFailure(analysis) };
    },
  );
}
