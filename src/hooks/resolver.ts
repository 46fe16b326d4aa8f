import type { Notice } from '../calls/model.ts';
import { getProjectDirectory } from '../calls/project-directory.ts';
import type { ConfiguredHook } from '../settings/configured-hook.ts';
import { findProjectSettings } from '../settings/session-settings.ts';
import type { Settings } from '../settings/settings.ts';
import { isGateEvent } from '../transcript/gate-events.ts';
import { findCandidateHooks, findUniqueHook } from './candidate-hooks.ts';
import { createHookAliases } from './describe-command.ts';
import { assignHookNames } from './disambiguate-names.ts';
import type {
  ActiveSettings,
  HookNames,
  HookRegistry,
  HookStanding,
  IdentifiedHook,
  WitnessRecordSettings,
} from './hook.ts';
import { type CandidateName, findHookNameInMessage, getShortHookName, getShortLegacyName } from './name.ts';
import {
  getNormalizedCommand,
  isHookNamedBy,
  matchesStatusMessage,
  normalizeHookCommand,
  splitCommandRoot,
} from './normalize-command.ts';

/** The result of resolving a notice. Equivalent notices share one instance. */
interface Resolution {
  hook: IdentifiedHook;
  statusMessage: string | undefined;
  entry?: ConfiguredHook;
  /** Whether a witness record is the only evidence that the notice belongs to `hook`. */
  isWitnessOnly?: boolean;
}

interface CacheNode {
  resolution?: Resolution;
  children?: Map<unknown, CacheNode>;
}

/**
 * Resolves each notice to the hook that wrote it. Results are cached, because a history repeats a few notices many
 * times.
 */
export class HookResolver implements HookRegistry {
  readonly allHooks: IdentifiedHook[] = [];
  private readonly hooksByKey = new Map<string, IdentifiedHook>();
  private readonly hooksByEntry = new Map<ConfiguredHook, IdentifiedHook>();
  /** The unconfigured hooks, keyed by their command without its root directory, and then by that root. */
  private readonly unconfiguredHooksByRoot = new Map<string, Map<string | undefined, IdentifiedHook>>();
  private readonly cacheRoot: CacheNode = {};
  private readonly candidateNameCache = new Map<unknown, CandidateName[]>();
  private readonly verifiedNamesByCommand = new Map<string, HookNames>();
  private namedHookCount = 0;
  private readonly activeSettings: ActiveSettings;

  constructor(activeSettings: ActiveSettings) {
    this.activeSettings = activeSettings;
    for (const { settings, userDirectory } of activeSettings.fileSettings) {
      for (const hook of settings.hooks) this.defineHook(hook, 'configured', userDirectory);
      for (const hook of settings.inactiveHooks) this.defineHook(hook, 'inactive', userDirectory);
    }
    const fileHooks = [...this.allHooks];
    // The newest records come first, so a hook whose entry was edited is defined by its latest entry.
    for (const record of activeSettings.witnessedSettings) this.defineWitnessedHooks(record, fileHooks);
  }

  /**
   * Sets the hook name and command of each notice. A name can become longer if a newly found hook has the same name.
   */
  resolveNotices(notices: readonly Notice[]): void {
    const resolutions = notices.map((notice) => this.getResolution(notice));
    if (this.namedHookCount < this.allHooks.length) assignHookNames(this.allHooks, this.candidateNameCache);
    this.namedHookCount = this.allHooks.length;
    notices.forEach((notice, index) => {
      const { hook, statusMessage } = resolutions[index] ?? {};
      notice.hook = hook?.hook ?? formatUnnamedHook(notice);
      notice.command = hook?.command;
      notice.statusMessage = statusMessage;
      notice.aliases = hook?.aliases;
    });
  }

  findHook(notice: Notice): IdentifiedHook | undefined {
    return this.getResolution(notice)?.hook;
  }

  findHookByEntry(entry: ConfiguredHook): IdentifiedHook | undefined {
    return this.hooksByEntry.get(entry);
  }

  findEntry(notice: Notice): ConfiguredHook | undefined {
    return this.getResolution(notice)?.entry;
  }

  /**
   * Returns the names that a skip filter may match. Names that depend only on a witness record are excluded, because
   * that record is untrusted transcript text and must never clear a fault.
   */
  getVerifiedNames(notice: Notice): HookNames {
    if (!this.getResolution(notice)?.isWitnessOnly) return notice;
    const { recordedCommand: command } = notice;
    if (command === undefined) return { hook: findHookNameInMessage(notice) ?? formatUnnamedHook(notice), command };
    return this.verifiedNamesByCommand.getOrInsertComputed(command, () => {
      const hook = getShortHookName(command);
      return { hook, command, aliases: createHookAliases(getShortLegacyName(command), normalizeHookCommand(command)) };
    });
  }

  /** Registers the hook for `entry`. All copies of a hook that is enabled per project have the same `location`. */
  private defineHook(
    entry: ConfiguredHook,
    standing: HookStanding,
    userDirectory: string | undefined,
    location: unknown = entry.source.line,
  ): void {
    const { source, event, matcher, statusMessage } = entry;
    const command = getNormalizedCommand(entry);
    const key = [userDirectory, source.file, location, event, matcher, entry.if, command].join('\0');
    const hook = this.registerHook(key, {
      hook: '',
      event,
      command,
      statusMessage,
      configuredEntry: entry,
      standing,
      userDirectory,
    });
    this.hooksByEntry.set(entry, hook);
  }

  private defineWitnessedHooks(
    { settings, userDirectory, isLatest }: WitnessRecordSettings,
    fileHooks: IdentifiedHook[],
  ): void {
    const userHooks = fileHooks.filter(
      (hook) => hook.userDirectory === userDirectory || hook.userDirectory === undefined,
    );
    const otherRecordHooks = this.allHooks
      .slice(fileHooks.length)
      .filter((hook) => hook.userDirectory === userDirectory);
    for (const entry of [...settings.hooks, ...settings.inactiveHooks]) {
      const isInSameFile = ({ configuredEntry }: IdentifiedHook) => configuredEntry?.source.file === entry.source.file;
      const equivalentHooks = [...userHooks, ...otherRecordHooks.filter(isInSameFile)].filter(
        ({ event, command = '' }) => event === entry.event && isHookNamedBy(entry, command),
      );
      const hasSameMatcher = ({ configuredEntry }: IdentifiedHook) => configuredEntry?.matcher === entry.matcher;
      const existingHook =
        equivalentHooks.find((hook) => isInSameFile(hook) && hasSameMatcher(hook)) ??
        equivalentHooks.find(hasSameMatcher) ??
        equivalentHooks.find(isInSameFile) ??
        equivalentHooks[0];
      const wasRead = this.activeSettings.fileSettings.some((ownedSettings) =>
        ownedSettings.settings.files.some(({ file }) => file === entry.source.file),
      );
      const standing =
        wasRead || !isLatest ? 'not-configured' : settings.hooks.includes(entry) ? 'configured' : 'inactive';
      if (existingHook) this.hooksByEntry.set(entry, existingHook);
      else this.defineHook(entry, standing, userDirectory, 'witnessed');
    }
  }

  private registerHook(key: string, hook: IdentifiedHook): IdentifiedHook {
    const existingHook = this.hooksByKey.get(key);
    if (existingHook) return existingHook;
    this.hooksByKey.set(key, hook);
    this.allHooks.push(hook);
    return hook;
  }

  private getResolution(notice: Notice): Resolution | undefined {
    const { event, subject, recordedCommand, context, failure, state } = notice;
    if (state === 'message' && recordedCommand === undefined) return undefined;
    const identifier =
      recordedCommand ?? findHookNameInMessage(notice) ?? (notice.isOneOfSeveralHooks ? 0 : failure?.cause === 'async');
    // The cache is a tree of maps, because building a composite string key for every notice is slow.
    let node = getChildNode(getChildNode(this.cacheRoot, event), identifier);
    const { fileSettings, witnessedSettings, getRecordedSettings } = this.activeSettings;
    if (fileSettings.length + witnessedSettings.length > 0)
      node = getChildNode(getChildNode(node, subject), getProjectDirectory(notice) ?? context.cwd);
    if (context.file.userDirectory) node = getChildNode(node, context.file.userDirectory);
    const recordedSettings =
      witnessedSettings.length > 0 && isGateEvent(event) ? getRecordedSettings(notice) : undefined;
    if (recordedSettings) node = getChildNode(node, recordedSettings);
    node.resolution ??=
      (recordedSettings && this.resolveFromWitnessRecord(notice, recordedSettings)) ??
      this.resolveFromCurrentSettings(notice);
    return node.resolution;
  }

  private resolveFromWitnessRecord(notice: Notice, recordedSettings: Settings): Resolution | undefined {
    const { recordedCommand, context } = notice;
    const candidates = findCandidateHooks(recordedSettings, notice);
    const entry = findUniqueHook(candidates);
    const hook = entry && this.findHookByEntry(entry);
    // If the witness record has several matching hooks, the current settings must not be used to select one.
    if (!hook)
      return candidates.length > 1
        ? { hook: this.getUnconfiguredHook(notice, 'unknown'), statusMessage: undefined }
        : undefined;
    const statusMessage = matchesStatusMessage(entry, recordedCommand ?? '') ? recordedCommand : undefined;
    const normalizedCommand =
      recordedCommand === undefined || statusMessage !== undefined ? undefined : normalizeHookCommand(recordedCommand);
    if (normalizedCommand !== undefined && hook.command?.includes('[REDACTED]')) hook.command = normalizedCommand;
    const currentSettings = this.activeSettings.getCurrentSettings(context);
    const currentEntry = currentSettings && findUniqueHook(findCandidateHooks(currentSettings, notice));
    const isWitnessOnly =
      normalizedCommand === undefined &&
      !(currentEntry && this.findHookByEntry(currentEntry)?.command === hook.command);
    return { hook, statusMessage, entry, isWitnessOnly };
  }

  private resolveFromCurrentSettings(notice: Notice): Resolution {
    const { event, recordedCommand, context } = notice;
    const settings = this.activeSettings.getCurrentSettings(context);
    const isNamedInNotice = (hook: ConfiguredHook) =>
      recordedCommand !== undefined && hook.event === event && isHookNamedBy(hook, recordedCommand);
    const candidates = settings ? findCandidateHooks(settings, notice) : [];
    const entry = candidates.length > 0 ? findUniqueHook(candidates) : settings?.inactiveHooks.find(isNamedInNotice);
    const hook = entry && this.findHookByEntry(entry);
    const activeEntry = hook?.standing === 'configured' ? entry : undefined;
    if (hook)
      return {
        hook,
        statusMessage: matchesStatusMessage(entry, recordedCommand ?? '') ? recordedCommand : undefined,
        entry: activeEntry,
      };

    const areSettingsReadable =
      settings && !settings.problems.some(({ kind, subject }) => kind === 'unreadable' && subject !== 'mod');
    // A collected directory has no project settings, and a removed worktree used the hooks of its repository.
    const isCollected = settings?.home === undefined && settings?.projects.length === 0;
    const mayBeConfiguredElsewhere =
      areSettingsReadable &&
      !findProjectSettings(settings, getProjectDirectory(notice)) &&
      (isCollected || settings.hooks.some(isNamedInNotice));
    const standing =
      areSettingsReadable && recordedCommand !== undefined && candidates.length === 0 && !mayBeConfiguredElsewhere
        ? 'not-configured'
        : 'unknown';
    return { hook: this.getUnconfiguredHook(notice, standing), statusMessage: undefined };
  }

  private getUnconfiguredHook(notice: Notice, standing: HookStanding): IdentifiedHook {
    const { event, recordedCommand } = notice;
    const { userDirectory } = notice.context.file;
    const hook: IdentifiedHook = {
      hook: '',
      event,
      command: undefined,
      configuredEntry: undefined,
      standing,
      userDirectory,
    };
    if (recordedCommand === undefined) {
      const name = findHookNameInMessage(notice) ?? formatUnnamedHook(notice);
      return this.registerHook(`${userDirectory}\0${event}\0${name}`, { ...hook, hook: name });
    }
    const command = normalizeHookCommand(recordedCommand);
    const { rootlessCommand, root } = splitCommandRoot(command);
    const key = `${userDirectory}\0${standing}\0${event}\0${rootlessCommand}`;
    const hooksByRoot = this.unconfiguredHooksByRoot.getOrInsertComputed(key, () => new Map());
    // If the root is an unexpanded variable and exactly one plugin runs this command, the record refers to that plugin.
    const [firstRoot, secondRoot] = hooksByRoot.keys();
    const isSamePlugin =
      hooksByRoot.size > 0 &&
      secondRoot === undefined &&
      (root === undefined || (hooksByRoot.size === 1 && firstRoot === undefined));
    const identifiedHook =
      hooksByRoot.get(root) ??
      (isSamePlugin ? hooksByRoot.get(firstRoot) : undefined) ??
      this.registerHook(`${key}\0${root}`, { ...hook, command });
    hooksByRoot.set(root, identifiedHook);
    return identifiedHook;
  }
}

const formatUnnamedHook = ({ event }: Notice) => `unnamed ${event} hook`;

const createCacheNode = (): CacheNode => ({});

function getChildNode(node: CacheNode, key: unknown): CacheNode {
  node.children ??= new Map();
  return node.children.getOrInsertComputed(key, createCacheNode);
}
