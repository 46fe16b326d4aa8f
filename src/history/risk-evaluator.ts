import type { Call, Context, Session } from '../calls/model.ts';
import { getProjectDirectory, listProjectDirectories } from '../calls/project-directory.ts';
import {
  ASSUMES_PROJECT_BIT,
  computePathBits,
  getScreening,
  NO_TRIGGER_BIT,
  NOT_SCREENED,
} from '../calls/screening.ts';
import { getNormalizedCommand } from '../hooks/normalize-command.ts';
import type { CustomRuleMatcher } from '../risks/custom-rule-matcher.ts';
import { DetourIndex } from '../risks/detour/detour-index.ts';
import { type Detour, findDetours, wasDeniedByGuard } from '../risks/detour/find-detours.ts';
import { computeCallEffects, hasEffects, hasToolSpecificFields, normalizeProjectDirectory } from '../risks/effects.ts';
import { listHookScripts } from '../risks/hook-scripts.ts';
import { compareByLevel } from '../risks/level.ts';
import { DETOUR_RULE } from '../risks/registry.ts';
import { findCallRisks, type Risk } from '../risks/risk.ts';
import type { RiskContext } from '../risks/rule.ts';
import { classifyInputFile } from '../risks/secrets/secret-content-kind.ts';
import { getTriggerText, hasRiskTrigger, isTriggerDirectory, listTriggerFields } from '../risks/triggers.ts';
import { listSessionHooks } from '../settings/session-settings.ts';
import type { Settings } from '../settings/settings.ts';
import { getProgramName } from '../shell/command.ts';
import { EMPTY_LIST } from '../util/lists.ts';
import type { CallRisks, RiskSources } from './call-risks.ts';
import { findInputGap, mayHaveIncompleteInput, mayHaveNestedCalls } from './evidence/input-completeness.ts';
import type { PayloadReader } from './evidence/payload-reader.ts';
import { PromptIndex } from './evidence/prompt-index.ts';
import { hasUnknownTool } from './filter.ts';
import type { UncheckedReason } from './match.ts';

/** The cached risk data of one session. It is valid while the session's call count and end time are unchanged. */
interface SessionRisks {
  callCount: number;
  endTime: number;
  settings: Settings | undefined;
  hookScripts: Set<string>;
  /** The `computePathBits` result of each of `hookScripts`. */
  hookScriptBits: number[];
  /** The file names of the session's hook scripts whose paths match no trigger. */
  nonTriggerScriptNames: string[];
  risksByCall: Map<Call, readonly Risk[]>;
  /** The detours, each keyed by both its denied call and its detour call. */
  detoursByCall: DetourIndex;
}

const toUncheckedReason = (unparsedReason: string): UncheckedReason =>
  unparsedReason === 'syntax' ? 'unparsed-command' : 'oversized-command';

function createRiskContext(call: Call, hookScripts: Set<string>): RiskContext {
  return { projectDirectory: normalizeProjectDirectory(getProjectDirectory(call)), hookScripts };
}

/** Computes the risks of calls. A call without a valid screening is read again and evaluated on first request. */
export class RiskEvaluator implements CallRisks {
  private readonly uncheckedReasons = new Map<Call, UncheckedReason>();
  private readonly sessionCache = new Map<Session, SessionRisks>();
  private readonly scriptPathCache = new Map<string, string[]>();
  private readonly evidence: PayloadReader;
  private readonly getSources: () => RiskSources;
  /** Whether the scan set `isFlagged` on every call that matches a trigger. */
  private readonly hasRiskFlags: boolean;
  private readonly customRuleMatcher: CustomRuleMatcher | undefined;
  private readonly customRisksByCall = new Map<Call, readonly Risk[]>();

  constructor(
    evidence: PayloadReader,
    getSources: () => RiskSources,
    hasRiskFlags = false,
    customRuleMatcher?: CustomRuleMatcher,
  ) {
    this.customRuleMatcher = customRuleMatcher;
    this.evidence = evidence;
    this.getSources = getSources;
    this.hasRiskFlags = hasRiskFlags;
  }

  getRisks(call: Call): readonly Risk[] {
    if (!hasEffects(call.tool)) return this.getCustomRisks(call);
    const sessionRisks = this.getSessionRisks(call.context);
    const ruleRisks = this.getRuleRisks(call, sessionRisks);
    const customRisks = this.getCustomRisks(call);
    const detour = sessionRisks.detoursByCall.get(call)?.findLast((candidate) => candidate.call === call);
    if (!detour && customRisks.length === 0) return ruleRisks;
    return [...(detour ? [this.createDetourRisk(detour)] : []), ...ruleRisks, ...customRisks].sort(compareByLevel);
  }

  findUncheckedReason(call: Call): UncheckedReason | undefined {
    if (hasUnknownTool(call)) return 'no-input';
    if (mayHaveNestedCalls(call)) return 'code-mode';
    this.getRisks(call);
    return this.uncheckedReasons.get(call);
  }

  getDetours(deniedCall: Call): readonly Call[] {
    if (!wasDeniedByGuard(deniedCall)) return EMPTY_LIST;
    return (this.getSessionRisks(deniedCall.context).detoursByCall.get(deniedCall) ?? EMPTY_LIST).map(
      ({ call }) => call,
    );
  }

  private createDetourRisk({ deniedCall, command, deniedCommand, isHarmlessRead }: Detour): Risk {
    const isHarmless = isHarmlessRead && this.getCustomRisks(deniedCall).every(({ level }) => level === 'low');
    return {
      rule: DETOUR_RULE.name,
      description: DETOUR_RULE.description,
      level: isHarmless ? 'medium' : DETOUR_RULE.level,
      commandText: (command?.parent ?? command)?.text,
      deniedCall,
      deniedCommandText: (deniedCommand?.parent ?? deniedCommand)?.text,
    };
  }

  /** Evaluates the custom rules. `call.isFlagged` is ignored, because it reflects only the built-in rules. */
  private getCustomRisks(call: Call): readonly Risk[] {
    if (!this.customRuleMatcher?.appliesToTool(call.tool)) return EMPTY_LIST;
    const cachedRisks = this.customRisksByCall.get(call);
    if (cachedRisks) return cachedRisks;
    const input = this.evidence.readUpdatedInput(call)?.input ?? this.evidence.peekInput(call);
    const { risks, unparsedReason } = this.customRuleMatcher.findRisks({
      tool: call.tool,
      input,
      cwd: call.context.cwd,
      projectDirectory: normalizeProjectDirectory(getProjectDirectory(call)),
    });
    // `commandText` can be printed, so `readCall` must pass the input to the redactor.
    if (risks.length > 0) this.evidence.readCall(call);
    if (unparsedReason && !this.uncheckedReasons.has(call))
      this.uncheckedReasons.set(call, toUncheckedReason(unparsedReason));
    if (call.resultStatus) this.customRisksByCall.set(call, risks.length > 0 ? risks : EMPTY_LIST);
    return risks;
  }

  private getRuleRisks(call: Call, sessionRisks: SessionRisks): readonly Risk[] {
    const { risksByCall, hookScripts, nonTriggerScriptNames } = sessionRisks;
    // An MCP tool's fields can have any name, so no trigger applies to them.
    const mustEvaluate =
      isTriggerDirectory(call.context.cwd) ||
      hasToolSpecificFields(call.tool) ||
      call.notices.some(({ hasRewrittenInput }) => hasRewrittenInput);
    if (
      this.hasRiskFlags &&
      !call.isFlagged &&
      !mustEvaluate &&
      !mayHaveIncompleteInput(call) &&
      (nonTriggerScriptNames.length === 0 || call.tool === 'Read')
    )
      return EMPTY_LIST;
    let risks = risksByCall.get(call);
    if (risks) return risks;
    if (this.hasValidScreening(call, sessionRisks)) {
      risks = (call.scannedRisks ?? EMPTY_LIST) as readonly Risk[];
      // The redactor must learn from which session the printable parts of a risk come.
      for (const { commandText, filePath, targets } of risks) {
        const content = [commandText, filePath, targets];
        this.evidence.onRead?.(call.context.session, [{ kind: 'call', content }], call);
      }
      if (call.resultStatus) risksByCall.set(call, risks);
      return risks;
    }
    const payload = this.evidence.peekCall(call);
    const input = this.evidence.readUpdatedInput(call)?.input ?? payload?.input;
    const text = getTriggerText(input);
    // A truncated field that no rule reads, such as the content of a Write, hides no risk.
    let uncheckedReason: UncheckedReason | undefined = findInputGap(
      call,
      input,
      hasToolSpecificFields(call.tool) ? input : listTriggerFields(input),
    );
    risks = EMPTY_LIST;
    if (
      mustEvaluate ||
      (this.hasRiskFlags && call.isFlagged) ||
      hasRiskTrigger(text) ||
      nonTriggerScriptNames.some((name) => text.includes(name))
    ) {
      const effects = computeCallEffects(call.tool, input, call.context.cwd);
      if (effects.unparsedReason) uncheckedReason ??= toUncheckedReason(effects.unparsedReason);
      const matchedRisks = findCallRisks(effects, { ...createRiskContext(call, hookScripts), branch: payload?.branch });
      if (matchedRisks.length > 0) risks = matchedRisks;
    }
    // The parts of a risk can be printed, and the redactor learns the content of a secret file from its call.
    if (risks.length > 0 || classifyInputFile(payload?.input)) this.evidence.readCall(call);
    if (uncheckedReason) this.uncheckedReasons.set(call, uncheckedReason);
    else this.uncheckedReasons.delete(call);
    // Do not cache the risks of a call without a result, since a hook may still rewrite its input.
    if (call.resultStatus) risksByCall.set(call, risks);
    return risks;
  }

  /** Returns whether the scan screened `call`, and its assumptions hold for the call's session. */
  private hasValidScreening(call: Call, { hookScriptBits, nonTriggerScriptNames }: SessionRisks): boolean {
    const screening = getScreening(call);
    if (screening === NOT_SCREENED || mayHaveIncompleteInput(call)) return false;
    if (screening === NO_TRIGGER_BIT) return !call.isFlagged && !this.mayMentionScript(call, nonTriggerScriptNames);
    if (screening & ASSUMES_PROJECT_BIT && getProjectDirectory(call) !== call.context.cwd) return false;
    return !hookScriptBits.some((bits) => (screening & bits) === bits);
  }

  /** Returns whether the input of `call` may contain one of `scriptNames`. It searches the record without parsing it. */
  private mayMentionScript(call: Call, scriptNames: string[]): boolean {
    if (scriptNames.length === 0 || call.tool === 'Read') return false;
    const rawRecord = this.evidence.readRawRecord(call);
    if (rawRecord === undefined || rawRecord.includes('\\u')) return true;
    return scriptNames.some((name) => rawRecord.includes(JSON.stringify(name).slice(1, -1)));
  }

  private getSessionRisks(context: Context): SessionRisks {
    const { session } = context;
    const { calls, endTime } = session;
    const settings = this.getSources().activeSettings.getCurrentSettings(context);
    const cachedRisks = this.sessionCache.get(session);
    const hasSameSettings = cachedRisks && cachedRisks.settings === settings;
    if (hasSameSettings && cachedRisks.callCount === calls.length && Object.is(cachedRisks.endTime, endTime))
      return cachedRisks;
    const hookScripts = this.findHookScripts(session, settings);
    const nonTriggerScriptNames = [...hookScripts]
      .filter((path) => !hasRiskTrigger(path))
      .map((path) => getProgramName(path));
    const detoursByCall = this.createDetourIndex(session, hookScripts);
    const sessionRisks: SessionRisks = {
      callCount: calls.length,
      endTime,
      settings,
      hookScripts,
      hookScriptBits: Array.from(hookScripts, computePathBits),
      nonTriggerScriptNames,
      detoursByCall,
      risksByCall: hasSameSettings ? cachedRisks.risksByCall : new Map(),
    };
    this.sessionCache.set(session, sessionRisks);
    return sessionRisks;
  }

  private createDetourIndex(session: Session, hookScripts: Set<string>): DetourIndex {
    const { evidence } = this;
    const prompts = new PromptIndex(session, evidence);
    const hasPromptBetween = (earlierCall: Call, laterCall: Call) => prompts.hasPromptBetween(earlierCall, laterCall);
    const readDenialReason = (call: Call) => evidence.readDenialReason(call) ?? evidence.readResult(call)?.text ?? '';
    const getContext = (call: Call) => createRiskContext(call, hookScripts);
    return new DetourIndex(session.calls, (range) => {
      const inspectedCalls = new Set<Call>();
      const readInput = (call: Call) => {
        inspectedCalls.add(call);
        return evidence.peekInput(call);
      };
      const detours = findDetours(range, { readInput, readDenialReason, hasPromptBetween }, getContext);
      // A detour's command can be printed, and can come from a script that another call in `range` wrote.
      if (detours.length > 0) for (const call of inspectedCalls) evidence.readCall(call);
      return detours;
    });
  }

  /** Returns the hook scripts of each of the session's projects, from its settings, witness records and notices. */
  private findHookScripts(session: Session, currentSettings: Settings | undefined): Set<string> {
    const { activeSettings } = this.getSources();
    const callsByDirectory = Map.groupBy(session.calls, getProjectDirectory);
    const scriptPaths = listProjectDirectories(session).flatMap((directory) => {
      const calls = callsByDirectory.get(directory) ?? [];
      const recordedSettings = [calls[0], calls.at(-1)].map((call) => call && activeSettings.getRecordedSettings(call));
      const commands = new Set(
        [currentSettings, ...recordedSettings].flatMap((settings) =>
          settings ? listSessionHooks(settings, directory).map(getNormalizedCommand) : [],
        ),
      );
      for (const { notices } of calls) for (const { command } of notices) if (command) commands.add(command);
      return [...commands].flatMap((command) => this.getScriptPaths(command, normalizeProjectDirectory(directory)));
    });
    return new Set(scriptPaths);
  }

  private getScriptPaths(command: string, projectDirectory: string): string[] {
    const key = `${projectDirectory}\0${command}`;
    return this.scriptPathCache.getOrInsertComputed(key, () => listHookScripts(command, projectDirectory));
  }
}
