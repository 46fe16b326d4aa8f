import { dirname, join, sep } from 'node:path';
import type { Session } from '../calls/model.ts';
import type { RecordStore } from '../calls/store/record-store.ts';
import type { HookNames } from '../hooks/hook.ts';
import type { Acceptance, AcceptedRisk, UngatedConfig } from '../settings/config-file.ts';
import { listAncestorConfigFiles } from '../settings/find-config-file.ts';
import type { ConfigChange } from './config-change.ts';
import type { ConfigChangeDetector } from './config-change-detector.ts';
import { createWholeWordHookMatcher } from './filter.ts';

/**
 * Determines what the user has suppressed with `--skip-hook` or in `.ungated.json`: hooks that are not guards, risks and
 * findings. The file suppresses nothing about a session that changed it.
 */
export class SkipPolicy {
  /** Whether `config` skips a hook that failed in a session to which `config` does not apply. */
  hasRejectedSkip = false;
  /** The calls that changed `config`, by session id. */
  configChanges: ReadonlyMap<string, ConfigChange> = new Map();
  /** For `config` and each file whose rules it inherits, the first call that changed that file. */
  ruleFileChanges: readonly ConfigChange[] = [];
  readonly shouldSkipHook: ((hook: HookNames, session: Pick<Session, 'id' | 'cwd'>) => boolean) | undefined;
  private readonly detectorsByFile = new Map<string, ConfigChangeDetector>();
  private readonly optionHookNames: string[];
  private readonly config: UngatedConfig | undefined;
  /** A config file in one of these directories applies to every session. */
  private readonly trustedDirectories: string[];

  constructor(optionHookNames: string[], config: UngatedConfig | undefined, trustedDirectories: string[]) {
    this.optionHookNames = optionHookNames;
    this.config = config;
    this.trustedDirectories = trustedDirectories;
    const [matchesOption, matchesConfig] = [optionHookNames, config?.skipHooks ?? []].map((names) =>
      names.length > 0 ? createWholeWordHookMatcher(names) : undefined,
    );
    if (!matchesOption && !matchesConfig) return;
    this.shouldSkipHook = (hook, { id, cwd }) => {
      if (matchesOption?.(hook)) return true;
      if (!matchesConfig?.(hook) || this.configChanges.has(id)) return false;
      const isAllowed = this.isConfigApplicable(cwd);
      this.hasRejectedSkip ||= !isAllowed;
      return isAllowed;
    };
  }

  /**
   * Updates `configChanges` from `store` if `config` suppresses something, and `ruleFileChanges` if `usesConfigRules`.
   * Otherwise the detector is not loaded.
   */
  async detectConfigChanges(store: RecordStore, areSessionsLocal: boolean, usesConfigRules = false): Promise<void> {
    const { config } = this;
    if (!config) return;
    const hasSuppressions = config.skipHooks.length + config.accept.length + config.acceptedRisks.length > 0;
    if (!hasSuppressions && !usesConfigRules) return;
    const { ConfigChangeDetector } = await import('./config-change-detector.ts');
    const telemetryCalls = store.telemetry.values().flatMap(({ calls }) => calls.values().map(({ call }) => call));
    const calls = [...store.calls, ...telemetryCalls];
    const findChanges = (file: string) =>
      this.detectorsByFile
        .getOrInsertComputed(file, () => new ConfigChangeDetector(file, areSessionsLocal))
        .findChanges(calls);
    const changes = findChanges(config.file);
    if (hasSuppressions) this.configChanges = changes;
    if (usesConfigRules)
      this.ruleFileChanges = [changes, ...listAncestorConfigFiles(config.file).map(findChanges)].flatMap(
        (fileChanges) => fileChanges.values().take(1).toArray(),
      );
  }

  /**
   * Returns whether a session's change to `.ungated.json` may have altered a result that skips the faults of
   * `skippedCallCount` calls. The change may have removed a rule, or added an entry that applies to other sessions.
   */
  mayDependOnConfigChange(skippedCallCount: number): boolean {
    const hasConfigSkips = skippedCallCount > 0 && Boolean(this.config?.skipHooks.length);
    return this.ruleFileChanges.length > 0 || (hasConfigSkips && this.configChanges.size > 0);
  }

  /** Returns the accepted findings. A finding concerns all sessions, so none is accepted if one changed `config`. */
  listAcceptances(): Acceptance[] {
    return this.configChanges.size === 0 ? (this.config?.accept ?? []) : [];
  }

  /** Returns the config entry that accepts the risk rule `rule` for `session`. */
  findAcceptedRisk(rule: string, { id, cwd }: Session): AcceptedRisk | undefined {
    if (this.configChanges.has(id)) return undefined;
    return this.config?.acceptedRisks.find((entry) => entry.rule === rule && this.isConfigApplicable(cwd));
  }

  /** Returns the skipped hook names that apply to all of `paths`, which are session directories and settings files. */
  listSkippedHookNames(paths: (string | undefined)[]): string[] {
    const appliesToAllPaths = this.configChanges.size === 0 && paths.every((path) => this.isConfigApplicable(path));
    return [...this.optionHookNames, ...(appliesToAllPaths ? (this.config?.skipHooks ?? []) : [])];
  }

  /**
   * Returns whether `config` applies to `path`. A config file may come from a cloned repository or a copied user
   * directory, so it applies only inside its own directory. A file in `trustedDirectories`, such as the user's home
   * directory, applies to every path.
   */
  private isConfigApplicable(path: string | undefined): boolean {
    if (!this.config) return false;
    const configDirectory = dirname(this.config.file);
    return this.trustedDirectories.includes(configDirectory) || `${path}${sep}`.startsWith(join(configDirectory, sep));
  }
}
