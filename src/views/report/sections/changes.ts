import { getToolEffect, type ToolEffect } from '../../../analysis/report/effect.ts';
import { type Call, compareByTime } from '../../../calls/model.ts';
import { asCode, type Blocks, createSection, createSentence, createTable } from '../../../document/blocks.ts';
import { summarizeToolInput } from '../../../transcript/tool-input.ts';
import { formatCount } from '../../../util/format.ts';
import { formatCallResult } from '../../calls/call-messages.ts';
import { createCallColumns } from '../../calls/call-table.ts';
import type { ReportData } from '../report-data.ts';
import { MAX_ROW_ACTION_WIDTH } from '../select-detailed-calls.ts';

type CallGroup = [Call, ...Call[]];

/**
 * Builds the section that lists each distinct file written and command run by the selected calls that were not stopped.
 */
export function buildChangesSection({ scope, evidence, isExpanded }: ReportData): Blocks {
  const calls = scope.calls.filter(({ outcome }) => outcome !== 'stopped').sort(compareByTime);
  const {
    time,
    action,
    evidence: evidenceColumn,
  } = createCallColumns(evidence, ([firstCall]: CallGroup) => firstCall, isExpanded ? undefined : MAX_ROW_ACTION_WIDTH);
  const buildEffectSection = (title: string, columnTitle: string, effect: ToolEffect) => {
    const effectCalls = calls.filter(({ tool }) => getToolEffect(tool) === effect);
    // The key of a shell call includes `cwd`, because the effect of a command depends on its working directory.
    const getGroupKey = (call: Call) =>
      `${effect === 'shell' && call.context.cwd}\0${summarizeToolInput(call.tool, evidence.readUpdatedInput(call)?.input ?? evidence.readInput(call))}`;
    const rows = [...Map.groupBy(effectCalls, getGroupKey).values()] as CallGroup[];
    return createSection(
      `${title} (${formatCount(rows.length)})`,
      createTable(rows, [
        { ...time, title: 'First' },
        { ...action, title: columnTitle },
        effect === 'shell' && {
          title: 'Directory',
          minWidth: 10,
          getCell: ([call]) => asCode(call.context.cwd ?? 'unknown'),
        },
        { title: 'Result', minWidth: 10, getCell: formatResultCounts },
        evidenceColumn,
      ]),
    );
  };
  const sections = [
    buildEffectSection('Files written', 'File', 'write'),
    buildEffectSection('Commands run', 'Command', 'shell'),
  ];
  const note = createSentence(
    'A command or an MCP tool can write files too, and a transcript does not say which.',
    'dim',
  );
  return sections.some(Boolean) && createSection('What the calls changed', note, sections);
}

function formatResultCounts(calls: Call[]): string {
  return Array.from(Map.groupBy(calls, formatCallResult), ([resultText, { length }]) =>
    calls.length > 1 ? `${formatCount(length)} × ${resultText}` : resultText,
  ).join('; ');
}
