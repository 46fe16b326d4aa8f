import { useMemo } from 'react';
import type { Verdict } from '../../calls/model.ts';
import {
  asVerbatim,
  type Blocks,
  createList,
  createSection,
  type Text,
  type TextStyle,
} from '../../document/blocks.ts';
import { VERDICT_STYLES } from '../../views/calls/call-messages.ts';
import { Page } from '../components/page.tsx';
import { KEY_BINDINGS, type KeyAction } from '../keys.ts';
import { useBrowser } from '../state/browser.ts';

const VERDICT_DESCRIPTIONS: Record<Verdict, string> = {
  ungated: 'its hook failed, and the call ran anyway',
  unresolved: 'its hook failed, and the call may have run',
  caught: 'its hook failed, and something else stopped the call',
  blind: 'could not be checked: a failure may not be recorded',
  clear: 'no hook failure is recorded; it may have had no hook',
};
const TERM_COLUMN_WIDTH = 20;

const formatDefinition = (name: string, style: TextStyle, description: string): Text => [
  asVerbatim(`${name} `.padEnd(TERM_COLUMN_WIDTH), style),
  asVerbatim(description),
];

function buildKeyHelpBlocks(actions: KeyAction[], width: number): Blocks {
  const bindings = Object.entries(KEY_BINDINGS).flatMap(([action, binding]) =>
    actions.includes(action as KeyAction) ? binding : [],
  );
  const rows = [...bindings.filter(({ screens }) => screens), ...bindings.filter(({ screens }) => !screens)].flatMap(
    ({ keys, reverseKeys, description }) => {
      const keyList = [keys, reverseKeys].flatMap((keyNames) => keyNames?.join(' ') ?? []).join(', ');
      // If the keys overflow the column, each key and its reverse key get a separate row.
      const names =
        keyList.length < TERM_COLUMN_WIDTH
          ? [keyList]
          : keys.map((key, index) => [key, reverseKeys?.[index] ?? []].flat().join(', '));
      return names.map((name) => ({
        text: formatDefinition(name, 'accent', description),
        length: TERM_COLUMN_WIDTH + description.length,
      }));
    },
  );
  const leftColumnWidth = Math.max(...rows.map(({ length }) => length)) + 3;
  // Two columns are used if they fit, so that the verdict descriptions are also visible.
  const leftRowCount = width >= 2 * leftColumnWidth ? Math.ceil(rows.length / 2) : rows.length;
  return [
    createList(
      rows
        .slice(0, leftRowCount)
        .map(({ text, length }, index) => [
          text,
          rows[leftRowCount + index] && [' '.repeat(leftColumnWidth - length), rows[leftRowCount + index]?.text],
        ]),
    ),
    createSection(
      'Verdicts, as named by --verdict',
      createList(
        Object.entries(VERDICT_DESCRIPTIONS).map(([name, text]) =>
          formatDefinition(name, VERDICT_STYLES[name as Verdict], text),
        ),
      ),
    ),
  ];
}

/** Renders the key bindings for `actions`, which belong to the screen from which help was opened. */
export function HelpScreen({ screen, actions }: { screen: string; actions: KeyAction[] }) {
  const { width } = useBrowser();
  return (
    <Page title={`Keys in ${screen}`} blocks={useMemo(() => buildKeyHelpBlocks(actions, width), [actions, width])} />
  );
}
