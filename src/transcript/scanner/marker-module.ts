import { readFileSync } from 'node:fs';

/** The exports of assembly/markers.ts. */
export interface MarkerModule {
  memory: { buffer: ArrayBuffer };
  scanChunk(start: number, end: number, unitCount: number): number;
  hashChunk(unitCount: number, seed: number): number;
}

/** The imports of assembly/marker-conditions.ts. */
interface MarkerHost {
  isDigitlessRun(start: number, end: number): boolean;
  getNameCondition(start: number, end: number): number;
}

declare const WebAssembly: {
  Module: new (code: Buffer) => object;
  Instance: new (module: object, imports: object) => { exports: MarkerModule };
};

/** Returns undefined if WebAssembly is unavailable, as under `--jitless` or `ulimit -v`. */
export function instantiateMarkerModule(host: MarkerHost): MarkerModule | undefined {
  try {
    const code = readFileSync(new URL('./markers.wasm', import.meta.url));
    return new WebAssembly.Instance(new WebAssembly.Module(code), { host }).exports;
  } catch {
    return undefined;
  }
}
