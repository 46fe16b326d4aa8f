// The esbuild plugins that reduce start-up time by deferring the loading of modules.
import { basename, resolve } from 'node:path';
import type { Plugin } from 'esbuild';

const VIRTUAL_NAMESPACE = 'virtual';

/** Returns an `onResolve` result for a module whose source is `contents`. `lazyLibrariesPlugin` loads the module. */
function createVirtualModule(contents: string) {
  return { path: contents, namespace: VIRTUAL_NAMESPACE };
}

/** Loads `string-width`, `re2js` and Commander's `child_process` on their first call. */
export const lazyLibrariesPlugin: Plugin = {
  name: 'lazy-libraries',
  setup(build) {
    // `string-width` creates a segmenter and compiles emoji patterns on load, which ASCII output does not need.
    build.onResolve({ filter: /^string-width$/ }, ({ importer }) =>
      importer === resolve('src/document/terminal/width.ts')
        ? createVirtualModule("export default (text) => require('string-width').default(text);")
        : undefined,
    );
    // Commander needs `child_process` only for subcommands in other files, and loading it also loads `net` and `dgram`.
    build.onResolve({ filter: /^node:child_process$/ }, ({ importer }) =>
      /node_modules[\\/]commander[\\/]/.test(importer)
        ? createVirtualModule("export default { spawn: (...args) => require('node:child_process').spawn(...args) };")
        : undefined,
    );
    // Most patterns do not need `re2js`. Its callers are synchronous, so they cannot use `import()`.
    build.onResolve({ filter: /^re2js$/ }, () =>
      createVirtualModule(
        "export const RE2JS = { compile: (source) => require('./re2js.cjs').RE2JS.compile(source) };",
      ),
    );
    build.onResolve({ filter: /^\.\/re2js\.cjs$/ }, ({ path }) => ({ path, external: true }));
    build.onLoad({ filter: /./, namespace: VIRTUAL_NAMESPACE }, ({ path }) => ({ contents: path, resolveDir: '.' }));
  },
};

/** Replaces `import()` of a Node.js built-in module with `require()`, which does not initialize the ESM loader. */
export const requireBuiltInsPlugin: Plugin = {
  name: 'require-built-ins',
  setup(build) {
    build.onResolve({ filter: /^node:/ }, ({ kind, path }) =>
      kind === 'dynamic-import' ? createVirtualModule(`module.exports = require('${path}');`) : undefined,
    );
  },
};

/**
 * Resolves the alarm's lazily loaded modules to separate bundles, so that an alarm with nothing to report does not parse
 * them. esbuild's own code splitting supports only ESM output.
 */
export const splitAlarmPlugin: Plugin = {
  name: 'split-alarm',
  setup(build) {
    build.onResolve(
      { filter: /\/(?:alarm-message|witness|read-config|check-config-change|redactor)\.ts$/ },
      ({ kind, path }) =>
        kind === 'dynamic-import' || kind === 'require-call'
          ? { path: `./${basename(path, '.ts')}.cjs`, external: true }
          : undefined,
    );
    // `yaml` is needed only for a skill with hooks in its front matter, which is rare.
    build.onResolve({ filter: /^yaml$/ }, () => ({ path: './yaml.cjs', external: true }));
  },
};

/**
 * Resolves the browser to its own bundle. The browser shares code with every command, so a common build would split it
 * into about 75 small chunks.
 */
export const externalBrowserPlugin: Plugin = {
  name: 'external-browser',
  setup(build) {
    build.onResolve({ filter: /\/browse-in-terminal\.ts$/ }, () => ({ path: './browser.js', external: true }));
  },
};
