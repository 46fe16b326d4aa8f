import { resolve } from 'node:path';
import type { Filter } from '../history/filter.ts';
import type { CustomRule } from '../settings/custom-rules.ts';
import { CommandError, type Io } from './io.ts';
import type { SharedOptions } from './shared-options.ts';

export async function parseFilterOptions(
  options: SharedOptions,
  io: Io,
  customRules: readonly CustomRule[] = [],
): Promise<Filter> {
  const nowMs = Date.now();
  const parseTimeOption = async (option: 'since' | 'until') => {
    const text = options[option];
    return text === undefined ? undefined : (await import('./parse-time.ts')).parseTime(text, option, nowMs);
  };
  const [since, until] = [await parseTimeOption('since'), await parseTimeOption('until')];
  if (since !== undefined && until !== undefined && since > until)
    throw new CommandError('--since is after --until, so no call can match; swap the two times');
  return {
    since,
    until,
    projects: options.project?.map((project) =>
      /^\.\.?(?:$|[/\\])/.test(project) ? resolve(io.cwd(), project) : project,
    ),
    sessions: options.session,
    tools: options.tool,
    files: options.file,
    modes: options.mode,
    hooks: options.hook,
    causes: options.cause,
    verdicts: options.verdict,
    risks: options.risk && (await parseRiskNames(options.risk, customRules)),
    gates: options.gate,
    outcomes: options.outcome,
    stoppedBy: options.stoppedBy,
    grep: options.grep === undefined ? undefined : parseGrepPattern(options.grep),
    all: options.all,
  };
}

/**
 * Returns `values` in lower case, and throws if one is not a risk rule or level. Commander does not validate `--risk`,
 * because the valid names come from the rule registry, which most runs do not load.
 */
async function parseRiskNames(values: string[], customRules: readonly CustomRule[]): Promise<string[]> {
  const { RISK_FILTER_VALUES } = await import('../risks/registry.ts');
  const validNames = [...new Set(customRules.map(({ name }) => name)), ...RISK_FILTER_VALUES];
  const names = values.map((name) => name.toLowerCase());
  const unknownName = names.find((name) => !validNames.includes(name));
  if (unknownName)
    throw new CommandError(
      `--risk: "${unknownName}" is not a risk rule or level. Choose from ${validNames.join(', ')}.`,
    );
  return names;
}

function parseGrepPattern(source: string): RegExp {
  try {
    return new RegExp(source, 'im');
  } catch (error) {
    throw new CommandError(
      `--grep: ${(error as Error).message}; put a backslash before a character that is meant literally`,
    );
  }
}
