// Compilation takes most of a short run, so the build writes each bundle's V8 bytecode next to it. With a different
// Node.js version or different flags, V8 rejects the bytecode and compiles the source.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

function readBytecode(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch {
    return undefined;
  }
}

/** Loads `dist/<bundleName>.cjs` with `dist/<bytecodeName>.bytecode`. Only the build calls `saveBytecode`. */
export function loadBundle<Exports>(
  bundleName: string,
  bytecodeName = bundleName,
): { exports: Exports; saveBytecode(): void } {
  const [sourcePath, bytecodePath] = [
    join(__dirname, `${bundleName}.cjs`),
    join(__dirname, `${bytecodeName}.bytecode`),
  ];
  // The build rewrites the bundle as an ASCII function expression, so the source is neither decoded nor concatenated.
  const script = new Script(readFileSync(sourcePath, 'latin1'), {
    filename: `ungated/dist/${bundleName}.cjs`,
    cachedData: readBytecode(bytecodePath),
  });
  // A `vm.Script` cannot use dynamic `import()`, so it receives a function that imports from this module.
  const bundleModule = { exports: {} as Exports, import: (path: string) => import(path) };
  script.runInThisContext()(bundleModule, bundleModule.exports, require, sourcePath);
  return { exports: bundleModule.exports, saveBytecode: () => writeFileSync(bytecodePath, script.createCachedData()) };
}
