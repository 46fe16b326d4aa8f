// Bundles the program with its libraries, because loading a few files is several times faster than resolving hundreds.
import { readdirSync, rmSync } from 'node:fs';
import { type BuildOptions, build } from 'esbuild';
import { buildScanner } from './build-scanner.ts';
import {
  externalBrowserPlugin,
  lazyLibrariesPlugin,
  requireBuiltInsPlugin,
  splitAlarmPlugin,
} from './esbuild-plugins.ts';
import { writeLicences } from './licences.ts';
import { writeBytecode } from './write-bytecode.ts';

// V8 validates cached bytecode only by the length of its source, so stale bytecode must be deleted.
rmSync('dist/cli.bytecode', { force: true });
await buildScanner();

const commonOptions = {
  bundle: true,
  platform: 'node',
  target: 'node26',
  outdir: 'dist',
  // The default UMD build of `jsonc-parser` has `require` calls that esbuild cannot resolve statically.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  metafile: true,
  minify: true,
  legalComments: 'none',
  logLevel: 'warning',
  define: { 'process.env.NODE_ENV': '"production"' },
} satisfies BuildOptions;

const esmOptions = {
  ...commonOptions,
  format: 'esm',
  splitting: true,
  // Bundled CommonJS libraries call `require` for Node.js built-in modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
} satisfies BuildOptions;
// Initializing the ESM loader takes as long as reading a small session, so latency-sensitive entry points are CommonJS.
const commonJsOptions = {
  ...commonOptions,
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  define: { ...commonOptions.define, 'import.meta.url': 'bundle.url' },
  banner: {
    js: "'use strict'; const bundle = { import: module.import, get url() { return require('node:url').pathToFileURL(__filename); } };",
  },
} satisfies BuildOptions;
const buildResults = await Promise.all([
  build({ ...esmOptions, entryPoints: { index: 'src/index.ts' }, plugins: [lazyLibrariesPlugin] }),
  build({
    ...esmOptions,
    entryPoints: { browser: 'src/cli/browse-in-terminal.ts' },
    // With DEV=true, Ink would try to load React DevTools and its own package.json, and neither is shipped.
    // The browser makes no request. Where `fetch` exists, Yoga loads Node's HTTP client to read a data: URL, which
    // delays the first frame by about 100 ms.
    define: { ...commonOptions.define, 'process.env.DEV': '"false"', fetch: 'undefined' },
    external: ['./devtools.js'],
    // Ink and its dependencies each install an older, slower `string-width`. With the project's version, they measure
    // text as the tables do.
    alias: { ...commonOptions.alias, 'string-width': 'string-width' },
    plugins: [lazyLibrariesPlugin],
  }),
  build({
    ...commonJsOptions,
    entryPoints: {
      'alarm-message': 'src/cli/start-alarm-message.ts',
      re2js: 're2js',
      start: 'src/cli/start.ts',
      witness: 'src/cli/start-witness.ts',
      yaml: 'yaml',
      worker: 'src/history/scan/worker.ts',
      'risk-screener': 'src/history/risk-screener.ts',
      digest: 'src/analysis/report/digest-worker.ts',
    },
  }),
  build({
    ...commonJsOptions,
    entryNames: '[name]',
    entryPoints: [
      'src/session-hooks/alarm/alarm.ts',
      { in: 'src/session-hooks/alarm/alarm-message.ts', out: 'alarm-message-code' },
      { in: 'src/session-hooks/witness/witness.ts', out: 'witness-code' },
      'src/audit/read-config.ts',
      'src/session-hooks/check-config-change.ts',
      'src/document/redact/redactor.ts',
      { in: 'src/document/redact/secret-index-worker.ts', out: 'secret-index' },
    ],
    supported: { 'dynamic-import': false },
    plugins: [lazyLibrariesPlugin, splitAlarmPlugin],
  }),
  build({
    ...commonJsOptions,
    entryPoints: { cli: 'src/cli/program.ts' },
    plugins: [lazyLibrariesPlugin, externalBrowserPlugin, requireBuiltInsPlugin],
  }),
]);
writeBytecode();

const outputs = buildResults.flatMap(({ metafile }) => Object.entries(metafile.outputs));
const outputPaths = new Set(outputs.map(([path]) => path));
for (const fileName of readdirSync('dist')) {
  if (/\.c?js$/.test(fileName) && !outputPaths.has(`dist/${fileName}`)) rmSync(`dist/${fileName}`);
}
writeLicences(
  outputs.flatMap(([, output]) => Object.keys(output.inputs)),
  'dist/THIRD-PARTY-LICENSES.txt',
);
