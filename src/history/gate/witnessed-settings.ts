import type { ConfiguredHook, Handler } from '../../settings/configured-hook.ts';
import { getDefaultTimeoutMs } from '../../settings/events.ts';
import type { Settings } from '../../settings/settings.ts';
import type { Witness, WitnessedGate } from '../../transcript/witness.ts';

/** Converts a witness record to `Settings`, so that the same matching code handles records and settings files. */
export function convertWitnessToSettings(witness: Witness, release: string): Settings {
  const { gates, problems } = witness;
  // Without `scopesChecked`, 0.3.0 set `unconfirmed` only in a record that also names an unobservable source.
  const areScopesAssumed =
    witness.commandLineUnknown &&
    !witness.scopesChecked &&
    !problems.some(({ source }) => source.file === 'the command line' || source.file === 'the SDK');
  const toConfiguredHook = (gate: WitnessedGate): ConfiguredHook => {
    const { event, matcher, timeoutMs, statusMessage, pluginRoot, source } = gate;
    return {
      ...{ event, matcher, if: gate.if, timeoutMs, statusMessage, pluginRoot, source },
      handler: toHandler(gate),
      defaultTimeoutMs: getDefaultTimeoutMs(event, gate.type, release),
      async: gate.async === true,
      failsClosed: gate.onFailure === 'block',
      isUnconfirmed: gate.unconfirmed || (areScopesAssumed && source.scope !== 'managed'),
    };
  };
  const sourcesByFile = new Map([...gates, ...problems].map(({ source }) => [source.file, source]));
  const droppedFiles = new Set([
    ...gates.filter(({ off }) => off === 'file-dropped').map(({ source }) => source.file),
    ...problems.filter(({ kind }) => kind === 'file-dropped').map(({ source }) => source.file),
  ]);
  return {
    hooks: gates.filter(({ off }) => !off).map(toConfiguredHook),
    inactiveHooks: gates.filter(({ off }) => off).map(toConfiguredHook),
    files: [...sourcesByFile.values()].map(({ file, scope }) => ({ file, scope, isDropped: droppedFiles.has(file) })),
    problems: problems.map(({ mod, ...problem }) => ({
      ...problem,
      subject: mod ? 'mod' : undefined,
      fix: '',
      affectsGate: true,
    })),
    rules: [],
    httpUrlAllowLists: [],
    httpEnvVarAllowLists: [],
    loadedFiles: [],
    env: {},
    projects: [],
    release,
  };
}

function toHandler({ type, command }: WitnessedGate): Handler {
  if (type === 'command') return { type, command };
  if (type === 'http') return { type, url: command };
  if (type !== 'mcp_tool') return { type, prompt: command };
  const [server = '', ...toolSegments] = command.split('/');
  return { type, server, tool: toolSegments.join('/') };
}
