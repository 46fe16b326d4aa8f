import { copyFileSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { MEMORY_PAGE_COUNT } from '../src/transcript/scanner/layout.ts';
import { MARKER_PAGE_COUNT } from '../src/transcript/scanner/marker-layout.ts';

const SCANNER_DIRECTORY = 'src/transcript/scanner';
const ASSEMBLY_DIRECTORY = `${SCANNER_DIRECTORY}/assembly`;
const MODULES = [
  { entryName: 'index.ts', layoutName: 'layout.ts', wasmName: 'scanner.wasm', pageCount: MEMORY_PAGE_COUNT },
  { entryName: 'markers.ts', layoutName: 'marker-layout.ts', wasmName: 'markers.wasm', pageCount: MARKER_PAGE_COUNT },
];

/** Returns the modification time of `path`, or 0 if it does not exist. */
function getModifiedTimeMs(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** Compiles each AssemblyScript module that is older than one of its sources, and copies all modules to `dist/`. */
export async function buildScanner(): Promise<void> {
  const assemblyPaths = readdirSync(ASSEMBLY_DIRECTORY).map((fileName) => `${ASSEMBLY_DIRECTORY}/${fileName}`);
  mkdirSync('dist', { recursive: true });
  for (const { entryName, layoutName, wasmName, pageCount } of MODULES) {
    // Tests load the module from this path. The bundles load its copy in `dist/`.
    const wasmPath = `${SCANNER_DIRECTORY}/${wasmName}`;
    const sourcePaths = [...assemblyPaths, `${SCANNER_DIRECTORY}/${layoutName}`, 'scripts/build-scanner.ts'];
    if (sourcePaths.some((sourcePath) => getModifiedTimeMs(sourcePath) >= getModifiedTimeMs(wasmPath))) {
      const { main: runCompiler } = await import('assemblyscript/asc');
      const flags = `-O3 --enable simd --runtime stub --noAssert --use abort= --initialMemory ${pageCount} --maximumMemory ${pageCount}`;
      const entryPath = `${ASSEMBLY_DIRECTORY}/${entryName}`;
      const { error, stderr } = await runCompiler([entryPath, '--outFile', wasmPath, ...flags.split(' ')]);
      if (error) throw new Error(`Failed to compile ${entryPath}:\n${stderr}`);
    }
    copyFileSync(wasmPath, `dist/${wasmName}`);
  }
}
