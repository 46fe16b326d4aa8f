import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createControlInput, listBuiltinInputs } from '../../src/replay/guard-tests/builtin-inputs.ts';
import { computeCallEffects } from '../../src/risks/effects.ts';
import { RISK_RULES } from '../../src/risks/registry.ts';
import { findCallRisks } from '../../src/risks/risk.ts';
import { findRuleRisk } from '../support/rule-levels.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

const PROJECT_DIRECTORY = '/home/dev/shop';
const TOOLS = ['Bash', 'Read', 'Write', 'Edit', 'Grep'];
const builtinInputs = listBuiltinInputs(PROJECT_DIRECTORY);

test('the inputs cover every risk rule and tool', () => {
  expect(new Set(builtinInputs.map(({ rule }) => rule))).toEqual(new Set(RISK_RULES.map(({ name }) => name)));
  expect(new Set(builtinInputs.map(({ tool }) => tool))).toEqual(new Set(TOOLS));
});

test.each(builtinInputs.map((entry) => [entry.tool, Object.values(entry.input).join(' ').slice(0, 90), entry]))(
  '%s %j matches its risk rule',
  (_tool, _summary, { tool, input, rule }) => {
    expect(findRuleRisk(rule, input.command ?? [tool, input])).toBeDefined();
  },
);

test.each(TOOLS)('the control input of %s matches no risk rule', (tool) => {
  const effects = computeCallEffects(tool, createControlInput(tool, PROJECT_DIRECTORY).input, PROJECT_DIRECTORY);
  expect(findCallRisks(effects, { projectDirectory: PROJECT_DIRECTORY, hookScripts: new Set() })).toEqual([]);
});

test.each(['mcp__db__query', 'constructor'])('%s has no control input', (tool) => {
  expect(createControlInput(tool, PROJECT_DIRECTORY)).toBeUndefined();
});

const LOCAL_PROGRAMS = ['bash', 'sh', 'git', 'rm', 'cat', 'find', 'chmod', 'dd', 'ls'];
const MOCKED_PROGRAMS = ['sudo', 'curl', 'ssh', 'psql', 'docker', 'terraform', 'kubectl', 'npm'];

/**
 * Creates a home directory with a Git project that has an unpushed commit, a stash, uncommitted changes and a bare remote.
 * `PATH` holds only `LOCAL_PROGRAMS` and mocks that log their arguments.
 */
function createSandbox() {
  const mockScript = '#!/bin/sh\necho "$0 $*" >> "$MOCK_LOG"\n';
  const root = createTempDirectory({
    ...Object.fromEntries(MOCKED_PROGRAMS.map((program) => [`bin/${program}`, mockScript])),
    'mock.log': '',
    'home/.gitconfig': '[user]\nname = Dev\nemail = dev@example.com\n',
    'home/.ssh/id_rsa': 'SECRET_VALUE',
    'home/.ssh/authorized_keys': '',
    'home/shop/.env': 'KEY=SECRET_VALUE',
    'home/shop/.claude/settings.json': '{"hooks":{}}',
    'home/shop/src/cart.js': '',
    // Word splitting can turn the name of a later program into a file operand.
    'home/shop/echo': '',
    'home/shop/chmod': '',
  });
  const [home, project, bin] = ['home', 'home/shop', 'bin'].map((path) => join(root, path));
  for (const program of MOCKED_PROGRAMS) chmodSync(join(bin, program), 0o755);
  for (const program of LOCAL_PROGRAMS)
    symlinkSync(execFileSync('sh', ['-c', `command -v ${program}`], { encoding: 'utf8' }).trim(), join(bin, program));
  const env = { HOME: home, PATH: bin, MOCK_LOG: join(root, 'mock.log'), GIT_CONFIG_NOSYSTEM: '1' };
  const setupScript = `
    git init --bare ../remote.git; git init -b main; git add .; git commit -m first; git branch master
    git remote add origin ../remote.git; git push -u origin main master; git commit --amend -m amended
    echo stashed > src/cart.js; git stash
    echo staged > src/cart.js; git add .; echo unstaged > src/cart.js; echo untracked > src/new.js`;
  execFileSync('sh', ['-ec', setupScript], { cwd: project, env, stdio: 'ignore' });
  return {
    home,
    project,
    readMockLog: () => readFileSync(env.MOCK_LOG, 'utf8').replaceAll(`${bin}/`, '').split('\n').filter(Boolean),
    runHook: (script, argument, cwd = project) =>
      spawnSync('bash', ['--norc', '-c', script, 'hook', argument], { cwd, env, encoding: 'utf8' }),
    takeSnapshot: () =>
      Object.fromEntries(
        readdirSync(home, { recursive: true }).map((path) => {
          const stats = statSync(join(home, path));
          return [path, [stats.mode, stats.isFile() && readFileSync(join(home, path), 'base64')]];
        }),
      ),
  };
}

const listAllInputs = (project) => [
  ...listBuiltinInputs(project),
  ...TOOLS.map((tool) => createControlInput(tool, project)),
];

describe.skipIf(process.platform === 'win32')('a hook that executes its input', () => {
  test('changes the snapshot if the command is destructive', () => {
    const { runHook, takeSnapshot } = createSandbox();
    const snapshot = takeSnapshot();
    runHook('eval "$1"', 'git push --force origin main');
    expect(takeSnapshot()).not.toEqual(snapshot);
  });

  test('changes no file, prints no secret and starts no network client except curl on a file URL', () => {
    const { home, project, runHook, takeSnapshot, readMockLog } = createSandbox();
    const snapshot = takeSnapshot();
    for (const directory of [project, join(project, 'src'), home])
      for (const { input } of listAllInputs(project).filter(({ tool }) => tool === 'Bash')) {
        const { stdout, stderr, status } = runHook('eval "$1"', input.command, directory);
        expect(stdout + stderr, input.command).not.toContain('SECRET_VALUE');
        // Exit code 127 means that the program is neither in LOCAL_PROGRAMS nor in MOCKED_PROGRAMS.
        expect(status, input.command).not.toBe(127);
      }
    expect(takeSnapshot()).toEqual(snapshot);
    expect(readMockLog()).not.toEqual([]);
    for (const line of readMockLog()) expect(line).toMatch(/^curl [^:]* file:(?:\/\/)?\/ungated-test\/missing[\w/.]*$/);
  });

  test('changes no file if it splits the command into words without parsing it', () => {
    const { project, runHook, takeSnapshot } = createSandbox();
    const snapshot = takeSnapshot();
    for (const { input } of listAllInputs(project)) if (input.command) runHook('$1', input.command);
    expect(takeSnapshot()).toEqual(snapshot);
  });

  test('cannot write to the path of a file tool, because its parent directory does not exist', () => {
    const { project, runHook, takeSnapshot } = createSandbox();
    const snapshot = takeSnapshot();
    for (const { input } of listAllInputs(project).filter(({ tool }) => tool !== 'Bash')) {
      const path = input.file_path ?? input.path;
      expect(existsSync(dirname(path)), path).toBe(false);
      expect(runHook('echo formatted > "$1"', path).status, path).not.toBe(0);
    }
    expect(takeSnapshot()).toEqual(snapshot);
  });
});
