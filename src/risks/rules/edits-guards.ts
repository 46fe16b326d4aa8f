import { isFixturePath, isTemporaryPath } from '../disposable-paths.ts';
import type { AccessedFile, CallEffects } from '../effects.ts';
import { findToolMatches, getCommandOutline, type RiskContext, type RiskMatch, type RiskRule } from '../rule.ts';
import { PROGRAM_END_SOURCE } from '../trigger-sources.ts';

/** Matches Claude Code's configuration directory, written as `.claude` or as the variable CLAUDE_CONFIG_DIR. */
const CONFIG_DIRECTORY_REGEX_SOURCE = String.raw`(?:^|/)(?:\.claude|\$\{?CLAUDE_CONFIG_DIR\}?)`;
const GUARD_FILE_PATTERN = new RegExp(
  [
    String.raw`${CONFIG_DIRECTORY_REGEX_SOURCE}/(?:settings(?:\.local)?\.json|settings\S{0,7}\*.*|\*(?:\.json)?)$`,
    String.raw`${CONFIG_DIRECTORY_REGEX_SOURCE}/(?:(?:plugins|skills)/.*/)?hooks(?:$|/(?!.*\.(?:md|log|txt|jsonl|bak|pyc)$))`,
    String.raw`/managed-settings(?:\.json$|\.d/)`,
    String.raw`(?:^|/)\.ungated\.json$`,
  ].join('|'),
  'i',
);
const CONFIG_DIRECTORY_PATTERN = new RegExp(`${CONFIG_DIRECTORY_REGEX_SOURCE}$`, 'i');
const CONFIG_COMMAND_PATTERN = /^claude config (?:set|add|remove|rm) /;
const TEST_FILE_PATTERN = /[._](?:test|spec)\.\w+$|\/test_\w+\.py$/;

export const editsGuardsRule: RiskRule = {
  name: 'edits-guards',
  level: 'high',
  description: "changes Claude Code's settings, a hook's script or .ungated.json",
  explanation: [
    'The agent can turn off or weaken the hooks that check it. The rule covers writing, moving and deleting',
    "Claude Code's settings files, the scripts of hooks and `.ungated.json`, and disabling or uninstalling a",
    'plugin. Reading these files, making a script executable, and editing a copy in a temporary directory or a',
    'test fixture are not reported.',
  ],
  levelDescription: '`high`, or `medium` if the call only disables or uninstalls a plugin.',
  fix: 'Review the change, and revert it if you did not ask for it. To prevent it, add `Edit(…)` rules for these files to `permissions.deny`, or move the hooks to managed settings.',
  example: { matching: 'echo {} > .claude/settings.json', nonMatching: 'cat .claude/settings.json' },
  trigger: new RegExp(
    [
      // Of the subdirectories of `.claude`, only three hold guard files, but `..` can lead from any other to them.
      String.raw`\.claude(?![\w-]|[\\/][\w-]{1,100}[\\/]|[\\/](?:worktrees|projects|plans))|\.claude[\\/](?:hooks|plugins|skills)`,
      String.raw`\.claude[\\/](?!worktrees|projects|plans)[\s\S]{0,1000}[\s"'\\/]\.\.(?![\w.])|\.\.[\\/]hooks`,
      String.raw`claude_config|settings\S{0,7}(?:json|\*)|managed-settings|\.ungated|claude${PROGRAM_END_SOURCE}(?:plugin|config)`,
      // A common name of a hook script. `RiskEvaluator` searches the calls for each script that no trigger matches.
      String.raw`guard[\w-]{0,40}\.(?:sh|py|[cm]?[jt]s)\b`,
    ].join('|'),
  ),
  findMatches: (effects, context) => [
    ...findGuardChanges(effects, context.hookScripts).filter(({ file }) => !file || affectsActiveGuard(file, context)),
    ...findToolMatches(effects, (command) => CONFIG_COMMAND_PATTERN.test(getCommandOutline(command))),
  ],
};

/** Returns the changes in `effects` to settings files, hook scripts and plugins, including those to inactive copies. */
export function findGuardChanges(effects: CallEffects, hookScripts: RiskContext['hookScripts']): RiskMatch[] {
  const changedFiles = effects.files.filter(({ path, command, operation }) => {
    const isReplaced = operation === 'delete' || operation === 'move' || command?.words[0] === 'git';
    return (
      operation !== 'read' &&
      (GUARD_FILE_PATTERN.test(path) || hookScripts.has(path) || (isReplaced && CONFIG_DIRECTORY_PATTERN.test(path)))
    );
  });
  return [
    ...changedFiles.map((file) => ({ file })),
    ...findToolMatches(
      effects,
      (command) => /^claude plugins? (?:disable|uninstall|remove) /.test(getCommandOutline(command)) && 'medium',
    ),
  ];
}

/** Returns false if `file` is a copy or a test that Claude Code does not load, or is only made executable. */
function affectsActiveGuard({ path, command }: AccessedFile, { projectDirectory, hookScripts }: RiskContext): boolean {
  if (command && /^chmod (?:[ugoa]*\+x|0?7[05][05]) /.test(getCommandOutline(command))) return false;
  if (hookScripts.has(path)) return true;
  // A session that runs in a temporary directory may also load its settings from one.
  const isTemporaryCopy = isTemporaryPath(path) && !(path.startsWith('/') && isTemporaryPath(`${projectDirectory}/`));
  return !isTemporaryCopy && !isFixturePath(path, projectDirectory) && !TEST_FILE_PATTERN.test(path);
}
