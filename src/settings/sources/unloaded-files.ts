import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { isObject, type KeyPath } from '../document.ts';
import { HOOK_EVENTS } from '../events.ts';
import { parseSettingsJson } from '../parse-json.ts';
import { readTextFile } from '../read-text.ts';
import type { Settings } from '../settings.ts';

/** A file that defines hooks, in a location from which Claude Code loads none. */
export interface UnloadedFile {
  file: string;
  /** The settings file in which the hooks belong. */
  expectedFile: string;
  projectDir: string | undefined;
  hooks: { event: string; command: string; line: number }[];
}

/**
 * The paths, relative to a `.claude` directory, that are mistaken for a settings file. Other names, such as
 * `settings.example.json` or `settings.ci.json`, are templates or are meant for `claude --settings`.
 */
const MISTAKEN_PATHS = [
  ...['hooks.json', 'hooks.jsonc', 'hooks.local.json', 'hooks/hooks.json', 'hooks/settings.json', 'hooks/config.json'],
  ...['setting.json', 'setting.local.json', '.settings.json', 'settings.jsonc', 'settings.json5', 'settings.json.txt'],
  ...['settings-local.json', 'settings_local.json', 'local.settings.json', 'settings.local.jsonc'],
  ...['config.json', 'claude.json', '.claude.json', 'managed-settings.json', '.claude/settings.json'],
];
/** The mistaken paths relative to a project or the home directory. */
const MISTAKEN_SIBLING_PATHS = [
  ...['.claude.json', '.mcp.json', '.claude-settings.json', '.claude.settings.json'],
  ...['.claude-code/settings.json', '.claude-code/hooks.json'],
];
const MISTAKEN_XDG_DIRECTORIES = ['.config/claude', '.config/claude-code'];
/** `~/.claude.json` also holds per-project state, so it is often larger than a settings file may be. */
const MAX_FILE_BYTES = 16 * 1024 * 1024;
const MAX_NESTING_DEPTH = 8;
const normalizeEventName = (name: string) => name.replace(/[-_]/g, '').toLowerCase();
const EVENTS_BY_NORMALIZED_NAME = new Map(HOOK_EVENTS.map((event) => [normalizeEventName(event), event]));

/** Searches the user's directories and each project of `settings` for hooks that Claude Code does not load. */
export function listUnloadedFiles({ configDirectory, home, projects, files }: Settings): UnloadedFile[] {
  if (home === undefined) return [];
  const visitedFiles = new Set(files.map(({ file }) => resolve(file)));
  const readFiles = (root: string, parent: string, projectDir: string | undefined, extraFiles: string[] = []) => {
    const expectedFile = join(root, 'settings.json');
    // With `--settings`, an existing settings file may not have been read, and it may define the same hooks.
    if (existsSync(expectedFile) && !visitedFiles.has(expectedFile)) return [];
    const candidateFiles = [
      ...MISTAKEN_PATHS.map((path) => join(root, path)),
      ...MISTAKEN_SIBLING_PATHS.map((path) => join(parent, path)),
      ...extraFiles,
    ];
    return candidateFiles.flatMap((file): UnloadedFile[] => {
      if (visitedFiles.has(file) || !existsSync(file) || isPluginFile(file, root, parent)) return [];
      visitedFiles.add(file);
      const hooks = readHooks(file);
      return hooks.length > 0 ? [{ file, expectedFile, projectDir, hooks }] : [];
    });
  };
  // A directory that has transcripts is the CLAUDE_CONFIG_DIR of other sessions.
  const xdgFiles = MISTAKEN_XDG_DIRECTORIES.filter((directory) => !existsSync(join(home, directory, 'projects'))).map(
    (directory) => join(home, directory, 'settings.json'),
  );
  return [
    ...(configDirectory
      ? readFiles(configDirectory, home, undefined, [join(configDirectory, 'settings.local.json'), ...xdgFiles])
      : []),
    ...projects.flatMap(({ directory }) => readFiles(join(directory, '.claude'), directory, directory)),
  ];
}

/** Returns whether `file` belongs to a plugin whose root is `root`, or whose manifest in `parent` refers to `root`. */
function isPluginFile(file: string, root: string, parent: string): boolean {
  if (basename(file) !== 'hooks.json') return false;
  return (
    existsSync(join(root, '.claude-plugin')) ||
    ['plugin.json', 'marketplace.json'].some((name) => {
      const manifest = readTextFile(join(parent, '.claude-plugin', name));
      return manifest.status === 'read' && /"(?:\.\/)?\.claude\/?(?:hooks\/)?(?:hooks\.json)?"/.test(manifest.text);
    })
  );
}

/** Returns the hooks in `file`. A file in the wrong location often has the wrong structure, so any nesting is accepted. */
function readHooks(file: string): UnloadedFile['hooks'] {
  const readResult = readTextFile(file, MAX_FILE_BYTES);
  if (readResult.status !== 'read' || !/"(?:hooks|pre[-_]?tool[-_]?use)"\s*:/i.test(readResult.text)) return [];
  const document = parseSettingsJson(readResult.text);
  if ('failureReason' in document) return [];
  const findEvent = (name: unknown) =>
    typeof name === 'string' ? EVENTS_BY_NORMALIZED_NAME.get(normalizeEventName(name)) : undefined;
  const collectHooks = (value: unknown, path: KeyPath, outerEvent?: string): UnloadedFile['hooks'] => {
    if (path.length > MAX_NESTING_DEPTH || path.at(-1) === 'mcpServers') return [];
    if (Array.isArray(value)) return value.flatMap((item, index) => collectHooks(item, [...path, index], outerEvent));
    if (!isObject(value)) return [];
    const event = outerEvent ?? findEvent(value.event);
    const command = value.command ?? value.url ?? value.prompt;
    if (event && typeof command === 'string') return [{ event, command, line: document.getLine(path) }];
    return Object.entries(value).flatMap(([key, item]) => collectHooks(item, [...path, key], event ?? findEvent(key)));
  };
  return collectHooks(document.value, []);
}
