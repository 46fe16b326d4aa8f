import { readByteSource } from '../../history/scan/byte-source.ts';
import type { ReadBytes } from '../../transcript/frame-records.ts';
import type { Passage } from '../../transcript/passages.ts';
import { type CallSource, readAllPassages } from '../../transcript/read-passages.ts';
import {
  describeSecretOutput,
  findInputSecrets,
  findResultSecrets,
  listEncodedSecrets,
  mayResultHaveSecret,
} from './call-secrets.ts';
import { listLearnableSecrets } from './decoded-secrets.ts';
import { getMarkerScanner, mayHaveLearnableSecret } from './learnable-prefilter.ts';
import { Redactor } from './redactor.ts';
import { type EncodedInputs, InputScreener } from './screened-inputs.ts';
import { isEncodedTextStart } from './secret-encodings.ts';

/** Matches a lower-case name with an empty value, which a command that reads `.env` can print as a line of its own. */
const EMPTY_ASSIGNMENT_PATTERN = /^[a-z][a-z\d]*(?:[_-][a-z\d]+)+=$/;
/** A shorter text cannot contain a learnable secret. */
const MIN_TEXT_LENGTH = 8;
const CACHE_SLOT_COUNT = 1 << 15;

/**
 * A direct-mapped cache of the hashes of texts that mark no learnable secret, in whichever file they occur. A fifth of
 * the text in a history repeats an earlier passage.
 */
let secretFreeHashes: Float64Array | undefined;

/** A redactor that only fills `knownSecrets`. It skips each text that cannot add to them. */
class SecretCollector extends Redactor {
  /** The hashes of the other texts that it has read. */
  private readonly visitedHashes = new Set<number>();

  override redactText(text: string): string {
    if (text.length < MIN_TEXT_LENGTH) return text;
    const hash = getMarkerScanner().hashText?.(text);
    if (hash === undefined) this.collectSecrets(text);
    else {
      secretFreeHashes ??= new Float64Array(CACHE_SLOT_COUNT);
      const slot = hash & (CACHE_SLOT_COUNT - 1);
      if (secretFreeHashes[slot] === hash || this.visitedHashes.has(hash)) return text;
      if (this.collectSecrets(text)) this.visitedHashes.add(hash);
      else secretFreeHashes[slot] = hash;
    }
    return text;
  }

  /** Adds the secrets of `text` to `knownSecrets`. Returns false only if it marks no learnable secret, known or new. */
  private collectSecrets(text: string): boolean {
    const markers = getMarkerScanner().findMarkers(text);
    const isEncoded = markers.runOffsets.some((offset) => isEncodedTextStart(text, offset));
    const encodedSecrets = isEncoded ? listEncodedSecrets(text) : [];
    this.addKnownSecrets(encodedSecrets);
    let hasSecret = encodedSecrets.length > 0;
    const isKnown = (secret: string) => {
      hasSecret = true;
      return this.knownSecrets.has(secret);
    };
    if (!mayHaveLearnableSecret(text, isKnown, markers)) return hasSecret;
    super.redactText(text);
    return true;
  }

  protected override findSecretArguments(items: unknown[]): Set<number> {
    const mayHaveSecret =
      items.length > 1 &&
      items.every((item) => typeof item === 'string') &&
      mayHaveLearnableSecret(items.join(' '), (secret) => this.knownSecrets.has(secret)) &&
      items.some((item) => listLearnableSecrets(item).length > 0);
    return mayHaveSecret ? super.findSecretArguments(items) : new Set();
  }
}

/**
 * Finds the secrets that the records of one transcript mark, in one pass. The result depends only on the bytes of the
 * file, so a worker can compute it.
 */
export class FileSecretIndex {
  private readonly collector = new SecretCollector();
  /** The calls and results whose counterparts have not been indexed, keyed by call ID. */
  private readonly unpairedPassages = new Map<string, Passage>();
  /** All lines before this offset have been indexed. */
  private indexedBytes = 0;
  private readonly inputScreener: InputScreener | undefined;

  constructor(inputScreener?: InputScreener) {
    this.inputScreener = inputScreener;
  }

  /** The secrets of the indexed records, in the order in which they were found. */
  get secrets(): string[] {
    return [...this.collector.knownSecrets.values()].filter((secret) => !EMPTY_ASSIGNMENT_PATTERN.test(secret));
  }

  /** Indexes the records that have been appended since the previous call. */
  indexFile(readBytes: ReadBytes): this {
    this.indexedBytes = readAllPassages(readBytes, this.indexedBytes, (passages, source) =>
      this.indexPassages(passages, source),
    );
    return this;
  }

  indexPassages(passages: Passage[], source?: CallSource): void {
    for (const passage of passages) {
      const { kind, content, callId = '' } = passage;
      const isSecretFree =
        kind === 'call' &&
        source &&
        this.inputScreener?.addInput(source.offset, callId, { input: content, branch: source.branch });
      if (!isSecretFree) this.collector.redactValue(content);
      if (kind === 'call') for (const { secrets } of findInputSecrets(content)) this.collector.addKnownSecrets(secrets);
      else if (kind !== 'result') continue;
      const counterpart = this.unpairedPassages.get(callId);
      if (!counterpart || counterpart.kind === kind) this.unpairedPassages.set(callId, passage);
      else {
        this.unpairedPassages.delete(callId);
        if (kind === 'call') this.indexResult(passage, String(counterpart.content));
        else this.indexResult(counterpart, String(content));
      }
    }
  }

  /** Adds the secrets in `resultText` that only its call names. */
  private indexResult({ content: input, tool }: Passage, resultText: string): void {
    const output = mayResultHaveSecret(resultText, input, tool) && describeSecretOutput(input, tool);
    if (output) this.collector.addKnownSecrets(findResultSecrets(resultText, output));
  }
}

export interface FileIndexResult {
  /** The secrets that the file marks. */
  secrets: string[];
  inputs: EncodedInputs | undefined;
}

/** Indexes the file behind `readBytes`, and screens the inputs of the calls at `callOffsets`. */
export function indexFile(readBytes: ReadBytes, callOffsets?: number[]): FileIndexResult {
  const inputScreener = callOffsets && new InputScreener(callOffsets);
  const { secrets } = new FileSecretIndex(inputScreener).indexFile(readBytes);
  // Each secret is a slice that retains the text in which it was found, unless it is copied.
  return { secrets: structuredClone(secrets), inputs: inputScreener?.toEncodedInputs() };
}

/** Does what `indexFile` does for the file at `path`. Returns undefined if it cannot be read. */
export function tryIndexFile(path: string, callOffsets?: number[]): FileIndexResult | undefined {
  try {
    return readByteSource({ path }, (readBytes) => indexFile(readBytes, callOffsets));
  } catch {
    return undefined;
  }
}
