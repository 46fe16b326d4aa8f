import { posix } from 'node:path';
import type { Call } from '../../calls/model.ts';
import { getProjectDirectory, getSessionRoot } from '../../calls/project-directory.ts';
import { asCode, type Text, type TextSpan } from '../../document/blocks.ts';
import type { Risk } from '../../risks/risk.ts';
import { UNKNOWN_EXPANSION } from '../../shell/command.ts';
import { findFileNameRanges, findRiskRanges, toProjectRelativePath } from '../calls/action-excerpt.ts';

/** The rules whose risk lies in the file that a command accesses, so that the file matters more than the command. */
const FILE_RULE_NAMES = new Set(['edits-guards', 'touches-secrets']);

/** Returns the command of `risk`. Truncation keeps the part that makes it risky. */
export function createRiskCommandSpan(risk: Risk): TextSpan {
  return { ...asCode(risk.commandText ?? '', 'strong'), findKeptRanges: (text) => findRiskRanges(text, risk) };
}

/** Returns the settings, hook or secret file that the command of `risk` accesses without naming it. */
export function findImplicitFile({ rule, commandText, filePath = '' }: Risk, call: Call): TextSpan | undefined {
  if (!FILE_RULE_NAMES.has(rule) || !commandText || commandText.includes(posix.basename(filePath))) return undefined;
  const displayPath = toProjectRelativePath(filePath, call).replaceAll(UNKNOWN_EXPANSION, '…');
  return { ...asCode(displayPath, 'strong'), findKeptRanges: findFileNameRanges };
}

/**
 * Returns the command of `risk` with the path that it affects. The path is omitted if the command names it or if it is
 * the project directory of `call`, and is relative if it is inside that directory.
 */
export function formatRiskCommand(risk: Risk, call: Call): Text {
  const { rule, commandText = '', filePath = '', remoteProgram } = risk;
  const command = [remoteProgram && `(via ${remoteProgram}) `, createRiskCommandSpan(risk)];
  const implicitFile = findImplicitFile(risk, call);
  if (implicitFile) return [implicitFile, ', by: ', command];
  if (commandText.includes(posix.basename(filePath)) || filePath.includes(UNKNOWN_EXPANSION)) return command;
  const rootDirectories = [getSessionRoot(call), getProjectDirectory(call)].map((path) => path?.replaceAll('\\', '/'));
  if (rootDirectories.includes(filePath)) return command;
  // For `discards-work`, the path is the directory in which Git ran.
  const relation = rule === 'discards-work' ? 'in' : 'affects';
  return [command, { text: ` (${relation} ${toProjectRelativePath(filePath, call)})`, isOptional: true }];
}
