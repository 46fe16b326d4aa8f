import { type Blocks, createEntry, createList, createSentence } from '../../document/blocks.ts';
import type { Redactor } from '../../document/redact/redactor.ts';
import { type PlannedHook, willRunHook } from '../../replay/hook-planner.ts';
import type { ReplayPlan } from '../../replay/plan.ts';
import { formatHookCommand } from '../../settings/hook-command.ts';
import { formatCountWithNoun, formatDuration } from '../../util/format.ts';

/** Builds the untruncated list of the hooks that `plan` will run, for the user to confirm. */
export function buildPlanBlocks(plan: ReplayPlan, redactor: Redactor | undefined): Blocks {
  const hooks = plan.hooks.filter(willRunHook);
  const callCount = plan.calls.filter((call) => call.hooks.some(willRunHook)).length;
  return buildConsentBlocks(
    `Replay will send the recorded input of ${formatCountWithNoun(callCount, 'call')}`,
    hooks,
    redactor,
  );
}

/** Builds the list of `hooks` that the user confirms. `opening` states what will be sent to them. */
export function buildConsentBlocks(opening: string, hooks: PlannedHook[], redactor: Redactor | undefined): Blocks {
  const hooksPhrase = hooks.length === 1 ? 'this hook' : `these ${hooks.length} hooks`;
  const commands = hooks.map((hook) => `${hook.handler.type === 'http' ? 'POST ' : ''}${formatHookCommand(hook)}`);
  return [
    createSentence(`${opening} to ${hooksPhrase}:`, 'strong'),
    hooks.map((hook, index) =>
      createEntry({ title: commands[index], style: 'accent' }, createList(formatHookDetails(hook))),
    ),
    createSentence(
      'The calls themselves are not run. The hooks do run, with your permissions and any side effects that they have.',
    ),
    commands.some((command) => redactor && redactor.redactAllSecrets(command) !== command) &&
      createSentence('Part of a command is redacted above. Add --no-redact to see it in full.', 'warning'),
  ];
}

function formatHookDetails({
  handler,
  source,
  event,
  callCount,
  timeoutMs,
  projectDir,
  workingDirectory,
  env,
  replacedHookNames,
}: PlannedHook): string[] {
  const origin = source ? `${source.file}:${source.line}` : '--command';
  const variableNames = Object.keys(env).join(', ');
  return [
    `${event}, ${formatCountWithNoun(callCount, 'call')}, limit ${formatDuration(timeoutMs)}, from ${origin}`,
    ...(handler.type === 'command' ? [`runs in ${workingDirectory}`] : []),
    ...(handler.type === 'command' && projectDir !== workingDirectory ? [`CLAUDE_PROJECT_DIR=${projectDir}`] : []),
    ...(variableNames ? [`with ${variableNames} from the settings' env`] : []),
    ...(replacedHookNames.size > 0
      ? [`used in place of ${[...replacedHookNames].join(', ')}, whose recorded command is no longer in the settings`]
      : []),
  ];
}
