import { execFileSync } from 'node:child_process';
import { mkdtempDisposableSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

/**
 * Returns a script that runs each of `commandLines` and then saves the bytecode. V8 compiles a function on its first
 * call, so the bytecode is complete only after a typical run.
 */
const createWarmUpScript = (...commandLines: string[][]) =>
  `const { startCli, cliBundle } = require(process.argv[1]); (async () => { for (const args of ${JSON.stringify(commandLines)}) await startCli(args, process); cliBundle.saveBytecode(); })();`;

const SAMPLE_CALL_ID = '01zPxXkH6w';

const WARM_UP_RUNS = [
  { bytecodeName: 'help', bundleName: 'start', args: ['help'], script: createWarmUpScript(['--help']) },
  { bytecodeName: 'list', bundleName: 'start', args: ['list'], script: createWarmUpScript(['list']) },
  {
    bytecodeName: 'commands',
    bundleName: 'start',
    args: ['report'],
    script: createWarmUpScript(
      ['report'],
      ['risks'],
      ['hooks'],
      ['timeouts'],
      ['search', 'push'],
      ['show', SAMPLE_CALL_ID],
    ),
  },
  {
    bytecodeName: 'witness-code',
    bundleName: 'witness',
    args: [],
    script:
      'const { runWitness, witnessBundle } = require(process.argv[1]); runWitness([], process).then(witnessBundle.saveBytecode);',
  },
  {
    bytecodeName: 'alarm-message-code',
    bundleName: 'alarm-message',
    args: [resolve('dist/alarm.cjs')],
    script:
      'const { alarmMessageBundle } = require(process.argv[1]); require(process.argv[2]).runAlarm([], process).then(alarmMessageBundle.saveBytecode);',
    // The last turn of this session has an ungated call.
    hookInput: {
      hook_event_name: 'Stop',
      transcript_path: resolve('samples/projects/-home-dev-shop/5b809d88-02ae-47ec-8d6a-69859921f395.jsonl'),
    },
  },
];

/** The bundles that src/cli/load-bundle.ts loads. */
const SCRIPT_BUNDLE_NAMES = ['cli', 'witness-code', 'alarm-message-code'];

/**
 * Converts the CommonJS `source` to a function expression for a `vm.Script`, which cannot use `import()`.
 * The result is ASCII, because a single other character makes V8 store the whole source with two bytes per character.
 * esbuild escapes all but regular expressions and `String.raw` templates, so a template with such a character must be
 * the source of a regular expression.
 */
function convertToScript(source: string): string {
  const body = source
    .replaceAll('import("./', 'bundle.import("./')
    .replace(/[\u0080-\uffff]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return `(function (module, exports, require, __filename) {${body}\n})`;
}

/** Converts each of `SCRIPT_BUNDLE_NAMES` to a script, then writes a bytecode file to dist/ for each of `WARM_UP_RUNS`. */
export function writeBytecode(): void {
  for (const path of SCRIPT_BUNDLE_NAMES.map((name) => `dist/${name}.cjs`))
    writeFileSync(path, convertToScript(readFileSync(path, 'utf8')));
  using homeDirectory = mkdtempDisposableSync(join(tmpdir(), 'ungated-build-'));
  const homePath = homeDirectory.path;
  const sampleEnv = { CLAUDE_CONFIG_DIR: resolve('samples'), CLAUDE_PROJECT_DIR: resolve('samples/shop') };
  for (const { bytecodeName, bundleName, args, script, hookInput = {} } of WARM_UP_RUNS) {
    // V8 detects stale bytecode only by the length of its source, so the previous file must be deleted.
    rmSync(`dist/${bytecodeName}.bytecode`, { force: true });
    execFileSync(process.execPath, ['-e', script, resolve(`dist/${bundleName}.cjs`), ...args], {
      cwd: homePath,
      env: { HOME: homePath, USERPROFILE: homePath, UNGATED_MANAGED_DIR: homePath, ...sampleEnv },
      input: JSON.stringify(hookInput),
      stdio: 'pipe',
    });
  }
}
