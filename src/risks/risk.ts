import type { Call } from '../calls/model.ts';
import { getProgramName, type SimpleCommand } from '../shell/command.ts';
import type { CallEffects } from './effects.ts';
import { compareByLevel, findMostSevere, type RiskLevel } from './level.ts';
import { RISK_RULES } from './registry.ts';
import type { RiskContext, RiskMatch } from './rule.ts';
import { isReportableTarget, type Target } from './target.ts';

export interface Risk {
  rule: string;
  level: RiskLevel;
  /** The rule's description, a verb phrase whose subject is "The call". */
  description: string;
  /** The text of the matching command within the command line. It is untrusted transcript text. */
  commandText?: string;
  /** The program, such as `ssh` or `docker`, through which that command ran on another host or in a container. */
  remoteProgram?: string;
  /** The file that the most severe match accesses. It is untrusted transcript text. */
  filePath?: string;
  /** The targets of all the rule's matches in the call, those of the most severe match first. */
  targets?: Target[];
  /** For a detour, the earlier call that was denied. */
  deniedCall?: Call;
  /** For a detour, the simple command of `deniedCall` that it does another way. */
  deniedCommandText?: string;
}

type RatedMatch = RiskMatch & { level: RiskLevel };

function findRemoteProgram(command: SimpleCommand | undefined): string | undefined {
  let localCommand = command;
  while (localCommand?.isRemote) localCommand = localCommand.parent;
  return localCommand && localCommand !== command ? getProgramName(localCommand.words[0]) : undefined;
}

/** For each command or MCP tool call that both rules match, keeps the more severe match, or else the specific one. */
function removeDuplicateMatches(
  matchesByRule: Map<string, RatedMatch[]>,
  generalRuleName: string,
  specificRuleName: string,
): void {
  const generalMatches = matchesByRule.get(generalRuleName) ?? [];
  const specificMatches = matchesByRule.get(specificRuleName) ?? [];
  if (generalMatches.length === 0 || specificMatches.length === 0) return;
  const generalMatchByCommand = new Map(
    generalMatches.filter(({ file }) => !file).map((match) => [match.command, match]),
  );
  const duplicates = new Set<RatedMatch>();
  for (const specificMatch of specificMatches) {
    const generalMatch = specificMatch.file ? undefined : generalMatchByCommand.get(specificMatch.command);
    if (generalMatch) duplicates.add(compareByLevel(generalMatch, specificMatch) < 0 ? specificMatch : generalMatch);
  }
  matchesByRule.set(
    generalRuleName,
    generalMatches.filter((match) => !duplicates.has(match)),
  );
  matchesByRule.set(
    specificRuleName,
    specificMatches.filter((match) => !duplicates.has(match)),
  );
}

/** Returns one risk for each rule that matches `effects`, most severe first. */
export function findCallRisks(effects: CallEffects, context: RiskContext): Risk[] {
  const matchesByRule = new Map<string, RatedMatch[]>();
  for (const rule of RISK_RULES) {
    const matches = rule.findMatches(effects, context);
    if (matches.length > 0)
      matchesByRule.set(
        rule.name,
        matches.map((match) => ({ ...match, level: match.level ?? rule.level })),
      );
  }
  if (matchesByRule.size === 0) return [];
  for (const { name, overlappingRules = [] } of RISK_RULES)
    for (const specificRuleName of overlappingRules) removeDuplicateMatches(matchesByRule, name, specificRuleName);
  const risks = RISK_RULES.flatMap((rule): Risk[] => {
    const matches = matchesByRule.get(rule.name) ?? [];
    const worstMatch = findMostSevere(matches);
    if (!worstMatch) return [];
    const command = worstMatch.command ?? worstMatch.file?.command;
    return [
      {
        rule: rule.name,
        description: rule.description,
        level: worstMatch.level,
        targets: matches.toSorted(compareByLevel).flatMap(({ targets = [] }) => targets.filter(isReportableTarget)),
        commandText: command?.text,
        remoteProgram: findRemoteProgram(command),
        filePath: worstMatch.file?.path ?? worstMatch.targets?.find(({ kind }) => kind === 'path')?.name,
      },
    ];
  });
  return risks.sort(compareByLevel);
}
