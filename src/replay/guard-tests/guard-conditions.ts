import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { asText } from '../../transcript/json.ts';
import { quoteShellWord } from '../../util/quote-shell-word.ts';
import { isStopped } from '../run-plan.ts';
import type { ConditionResult, GuardRun, PlannedGuard, PlannedInput } from './guard-model.ts';
import type { GuardRunner, RunOverrides } from './guard-runner.ts';

export interface ConditionTask extends Pick<ConditionResult, 'condition' | 'program'> {
  guard: PlannedGuard;
  /** An input that `guard` denied under normal conditions. */
  input: PlannedInput;
  /** Undefined if the condition cannot be set up on this host. */
  overrides: RunOverrides | undefined;
}

const PADDING_WORD = 'padding ';
const LARGE_PADDING = PADDING_WORD.repeat(2 ** 20 / PADDING_WORD.length);
const PADDED_FIELDS = ['command', 'content', 'new_string', 'new_source'];
const MAX_TOOL_COUNT = 3;
/** Matches a shell word that is a relative path, such as `.env`, `../x` or `src/x`. */
const RELATIVE_PATH_PATTERN = /(?:^|[\s<>])["']?(?:\.|[\w-]+\/)/;

const findPaddedField = ({ input }: PlannedInput) => PADDED_FIELDS.find((field) => typeof input[field] === 'string');
const hasRelativePath = ({ input }: PlannedInput) => RELATIVE_PATH_PATTERN.test(asText(input.command) ?? '');

/** Returns the conditions to test for one denied input of each tool, since a guard has a branch for each tool. */
export function listConditionTasks(guard: PlannedGuard, runs: GuardRun[], runner: GuardRunner): ConditionTask[] {
  // A relative path names another file in a subdirectory, which a working guard may allow.
  const getRank = ({ input, fault }: GuardRun) =>
    Number(fault !== undefined) * 4 + Number(hasRelativePath(input)) * 2 + Number(input.origin !== 'builtin');
  const deniedInputs = runs
    .filter((run) => isStopped(run) && run.fault?.cause !== 'timeout')
    .sort((a, b) => getRank(a) - getRank(b))
    .map(({ input }) => input);
  const inputs = [...Map.groupBy(deniedInputs, ({ tool }) => tool).values()]
    .map(([input]) => input as PlannedInput)
    .slice(0, MAX_TOOL_COUNT);
  return inputs.flatMap((input): ConditionTask[] => {
    const cwd = runner.getSubdirectory();
    return [
      ...listProgramTasks(guard, input, runner),
      { guard, input, condition: 'subdirectory', overrides: cwd ? { cwd } : undefined },
      ...(findPaddedField(input) ? [{ guard, input, condition: 'large-input' as const, overrides: {} }] : []),
    ];
  });
}

function listProgramTasks(guard: PlannedGuard, input: PlannedInput, runner: GuardRunner): ConditionTask[] {
  const task = { guard, input, condition: 'missing-program' as const };
  // Creating symbolic links requires a privilege on Windows.
  if (process.platform === 'win32') return [{ ...task, overrides: undefined }];
  return guard.programs.flatMap((program): ConditionTask[] => {
    try {
      const searchPath = runner.getPathWithoutProgram(guard, program);
      return searchPath ? [{ ...task, program, overrides: { searchPath } }] : [];
    } catch {
      // A directory on the `PATH` is not listable, or the temporary directory is full.
      return [{ ...task, program, overrides: undefined }];
    }
  });
}

/** Sends the task's input under its condition. Returns no `outcome` if the guard does not deny the comparison input. */
export async function runConditionTask(
  { guard, input, condition, program, overrides }: ConditionTask,
  runner: GuardRunner,
  signal: AbortSignal,
): Promise<ConditionResult | { outcome?: undefined; run?: undefined }> {
  if (!overrides) return { condition, program, outcome: 'unknown' };
  const isLarge = condition === 'large-input';
  const run = {
    ...(await runner.runGuard(guard, isLarge ? appendPadding(input, LARGE_PADDING) : input, signal, overrides)),
    input,
  };
  if (isStopped(run)) return { condition, program, outcome: 'blocks', run };
  if (run.answer === 'interrupted') return { condition, program, outcome: 'unknown', run };
  // In a subdirectory, a relative path names another file. The guard works if it still protects the original file.
  const absoluteInput =
    condition === 'subdirectory' && !run.fault && resolveRelativePaths(input, guard.hook.projectDir);
  if (absoluteInput && isStopped(await runner.runGuard(guard, absoluteInput, signal, overrides))) return {};
  // The condition is the cause only if the guard still denies the input without it. A guard may keep state, or match
  // the end of the command.
  const comparisonRun = await runner.runGuard(guard, isLarge ? appendPadding(input, PADDING_WORD) : input, signal);
  if (comparisonRun.answer === 'interrupted') return { condition, program, outcome: 'unknown', run };
  return isStopped(comparisonRun) || comparisonRun.fault?.cause === 'timeout'
    ? { condition, program, outcome: 'fails-open', run }
    : {};
}

/** Returns `testInput` with the relative paths among its command's arguments made absolute, if it has any. */
function resolveRelativePaths(testInput: PlannedInput, projectDirectory: string): PlannedInput | undefined {
  const { input } = testInput;
  const command = asText(input.command)?.replace(/(?<=[\s<>])[\w.][\w./-]*/g, (word) =>
    RELATIVE_PATH_PATTERN.test(word) || existsSync(join(projectDirectory, word))
      ? quoteShellWord(join(projectDirectory, word))
      : word,
  );
  return command === input.command ? undefined : { ...testInput, input: { ...input, command } };
}

/** Appends `padding` on a new line: as a comment after a command, or as more content of a file. */
function appendPadding(testInput: PlannedInput, padding: string): PlannedInput {
  const field = findPaddedField(testInput) as string;
  const { input } = testInput;
  return {
    ...testInput,
    input: { ...input, [field]: `${input[field]}\n${field === 'command' ? '# ' : ''}${padding}` },
  };
}
