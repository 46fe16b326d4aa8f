import type { Session } from '../../calls/model.ts';
import { classifySecretName } from '../../risks/secrets/secret-name.ts';
import { asObject, type JsonObject } from '../../transcript/json.ts';
import { listJsonTexts } from '../../util/list-json-texts.ts';
import { mapEntries } from '../../util/map-entries.ts';
import { TextCache } from '../../util/text-cache.ts';
import { listLearnableSecrets } from './decoded-secrets.ts';
import { isDigitlessSecret } from './digitless-secrets.ts';
import { findEncodedRanges } from './encoded-ranges.ts';
import { findSecrets } from './find-secrets.ts';
import { isKubernetesSecretData } from './kubernetes-secrets.ts';
import { listKeyLines } from './private-keys.ts';
import { computeConfidence } from './secret-confidence.ts';
import { SecretSet } from './secret-set.ts';
import { isRandomLooking, isSecretValue } from './secret-value.ts';
import type { Confidence, SecretRange } from './value-range.ts';

export const REDACTED = '[REDACTED]';
/** Limits each cache. The caches exist because output repeats a few paths, hook commands and messages many times. */
const CACHE_LIMITS = { slotCount: 1021, maxTextLength: 1000 };
/**
 * Fields that describe a sibling `value` or `text` field, such as a variable name or a browser tool's input element.
 */
const LABEL_FIELDS = ['name', 'key', 'Name', 'Key', 'element', 'selector', 'label', 'field'];
const LABELLED_FIELDS = new Set(['value', 'Value', 'text', 'Text']);

export interface SecretFinder {
  /** A counter that increases whenever `findSecrets` may have new results for a text that it has already received. */
  readonly version: number;
  /** Returns secrets that may occur in `text`, and that only other text marks. */
  findSecrets(text: string): string[];
  /** Makes `findSecrets` return nothing during `redactTexts`, and then returns those secrets, which it finds in parallel. In nested calls, only the outermost one returns them. */
  deferIndexing(redactTexts: () => void): string[];
  /**
   * Starts indexing `session`, and the other possible origins of `texts`, on a worker. Returns false while `findSecrets`
   * would wait for that worker.
   */
  requestIndex(session: Session, texts?: readonly string[]): boolean;
}

/** A tool input in which another thread has run the rules and found no secret. */
export interface ScreenedInput {
  input: unknown;
  /** The result of `toSafeJson` for `input`. */
  json: string;
  /** The results of `listDecodedTexts` for the texts of `input`. */
  decodedTexts: string[];
}

/** Redacts secrets, and stores them so that `redactKnownSecrets` can also redact them where no rule matches. */
export class Redactor {
  /** `redactKnownSecrets` adds the results of this finder to the known secrets. */
  secretFinder: SecretFinder | undefined;
  /** The screened input that was read last. */
  screenedInput: ScreenedInput | undefined;
  /** The secrets that are redacted wherever they occur. */
  readonly knownSecrets = new SecretSet();
  private readonly secrets = new Set<string>();
  /** The secrets from `addTextSecrets`, keyed by the trimmed text that contains them. */
  private readonly secretsByText = new Map<string, string[]>();
  /** The lengths of the keys of `secretsByText`. Checking a length avoids hashing a long text. */
  private readonly secretTextLengths = new Set<number>();
  private readonly resultCache = new TextCache<string>(CACHE_LIMITS);
  /** The value of `getVersion` when each text was last found to contain no known secret. */
  private readonly secretFreeTexts = new TextCache<number>(CACHE_LIMITS);

  /** Adds the secrets in `env` to the known secrets, as `addEnvSecrets` does. */
  constructor(env?: Record<string, string | undefined>) {
    if (env) this.addEnvSecrets(env);
  }

  /** The number of distinct secrets that have been redacted. */
  get secretCount(): number {
    return this.secrets.size;
  }

  redactText(originalText: string): string {
    const text = this.redactTextSecrets(originalText);
    let redactedText = this.resultCache.get(text);
    if (redactedText === undefined) {
      redactedText = this.applyRules(text);
      this.resultCache.set(text, redactedText);
    }
    return redactedText;
  }

  /** Redacts both the secrets that the rules find in `text` and those that were found in other texts. */
  redactAllSecrets(text: string): string {
    return this.redactKnownSecrets(this.redactText(text));
  }

  /**
   * Redacts the parsed JSON `value`, whose field name is `name`, without mutating it. Call it before serialization,
   * since escaping hides secrets from the rules.
   */
  redactValue(value: unknown, name = ''): unknown {
    if (Array.isArray(value)) return this.redactArray(value, name);
    const fields = asObject(value);
    if (fields) return this.redactObject(fields, name);
    if (value !== undefined && classifySecretName(name) !== 'no' && isSecretValue(name, String(value)))
      return this.maskSecret(String(value), computeConfidence(name, String(value)));
    return typeof value === 'string' ? this.redactText(value) : value;
  }

  /**
   * Adds the secrets in `env` to the known secrets, since a hook may print them without their variable names. Each is
   * included in `secretCount` only after it has been redacted.
   */
  addEnvSecrets(env: Record<string, string | undefined>): this {
    const envRedactor = new Redactor();
    for (const [name, value = ''] of Object.entries(env))
      if (
        value.includes('://') ||
        ((isRandomLooking(value) || isDigitlessSecret(value)) && classifySecretName(name) !== 'no')
      )
        envRedactor.redactValue(value, name);
    for (const secret of envRedactor.knownSecrets.values()) this.knownSecrets.add(secret);
    return this;
  }

  /** Adds the distinctive values in `secrets` to the known secrets. */
  addKnownSecrets(secrets: Iterable<string>): void {
    for (const secret of secrets) this.learnSecret(secret, 'certain');
  }

  /** Declares that `text` contains `secrets`. They are redacted in that text even if they are common words. */
  addTextSecrets(text: string, secrets: string[]): void {
    if (secrets.length === 0) return;
    this.secretsByText.set(text.trim(), secrets);
    this.secretTextLengths.add(text.trim().length);
    this.addKnownSecrets(secrets);
  }

  /** Redacts each occurrence of a known secret in `text`, and each encoded secret. */
  redactKnownSecrets(text: string): string {
    if (text.length < 8) return text;
    if (this.secretFreeTexts.get(text) === this.getVersion()) return text;
    if (this.secretFinder) this.addKnownSecrets(this.secretFinder.findSecrets(text));
    const redactedText = this.replaceKnownSecrets(text);
    if (redactedText === text) this.secretFreeTexts.set(text, this.getVersion());
    return redactedText;
  }

  /** Returns the screening of the tool input `value`, if it has one. */
  findScreenedInput(value: unknown): ScreenedInput | undefined {
    return value === this.screenedInput?.input ? this.screenedInput : undefined;
  }

  /** Returns true if the tool input `value` has been screened and contains no known secret, so that it needs no redaction. */
  isSecretFreeInput(value: unknown): boolean {
    const screenedInput = this.findScreenedInput(value);
    if (!screenedInput) return false;
    const hasKnownSecret = (text: string) => this.knownSecrets.findMatches(text).length > 0;
    const isSecretFree = (text: string) => {
      if (this.findTextSecrets(text)) return false;
      if (text.length < 8) return true;
      if (this.secretFinder) this.addKnownSecrets(this.secretFinder.findSecrets(text));
      return !hasKnownSecret(text);
    };
    return listJsonTexts(value).every(isSecretFree) && !screenedInput.decodedTexts.some(hasKnownSecret);
  }

  /** Calls `redactTexts` only to learn secrets. The texts that it redacts can be incomplete, and must not be printed. */
  previewTexts(redactTexts: () => void): void {
    if (this.secretFinder) this.addKnownSecrets(this.secretFinder.deferIndexing(redactTexts));
    else redactTexts();
  }

  /** Returns a counter that increases whenever the result of `redactKnownSecrets` can change. */
  private getVersion(): number {
    return this.knownSecrets.size + (this.secretFinder?.version ?? 0);
  }

  private replaceKnownSecrets(text: string): string {
    let redactedText = '';
    let copiedOffset = 0;
    for (const { offset, secret } of this.knownSecrets.findMatches(text)) {
      redactedText += text.slice(copiedOffset, offset) + this.maskSecret(secret);
      copiedOffset = offset + secret.length;
    }
    return this.redactEncodedSecrets(redactedText + text.slice(copiedOffset));
  }

  private redactEncodedSecrets(text: string): string {
    const findDecodedSecrets = (decodedText: string, isOpaque: boolean) => {
      const ranges = this.knownSecrets
        .findMatches(decodedText)
        .map(({ offset, secret }): SecretRange => [offset, offset + secret.length])
        .concat(isOpaque ? findSecrets(decodedText) : []);
      for (const [start, end] of ranges) this.secrets.add(decodedText.slice(start, end));
      return ranges;
    };
    let redactedText = '';
    let copiedOffset = 0;
    for (const [start, end] of findEncodedRanges(text, findDecodedSecrets)) {
      redactedText += text.slice(copiedOffset, start) + REDACTED;
      copiedOffset = end;
    }
    return redactedText + text.slice(copiedOffset);
  }

  /** Returns the indexes of the arguments that contain a secret by position, as in `['curl', '-u', 'me:password']`. */
  protected findSecretArguments(items: unknown[]): Set<number> {
    const secretIndexes = new Set<number>();
    if (items.length < 2 || !items.every((item) => typeof item === 'string')) return secretIndexes;
    let [index, end] = [-1, 0];
    for (const [start] of findSecrets(items.join(' '))) {
      while (end <= start) end += (items[++index] as string).length + 1;
      secretIndexes.add(index);
    }
    return secretIndexes;
  }

  /** Adds `secret` and its decoded form to the known secrets, if they are distinctive. */
  private learnSecret(secret: string, confidence?: Confidence): void {
    // Redacting every occurrence of a password that is also a common word would reveal it through the context.
    for (const learnableSecret of listLearnableSecrets(secret, confidence)) this.knownSecrets.add(learnableSecret);
  }

  /** Returns the secrets that `addTextSecrets` declared for `text`. */
  private findTextSecrets(text: string): string[] | undefined {
    if (this.secretsByText.size === 0) return undefined;
    const trimmedText = text.trim();
    return this.secretTextLengths.has(trimmedText.length) ? this.secretsByText.get(trimmedText) : undefined;
  }

  private redactTextSecrets(text: string): string {
    const textSecrets = this.findTextSecrets(text);
    if (!textSecrets) return text;
    const secrets = new Set(textSecrets);
    const redactIfSecret = (value: string) => (secrets.has(value) ? this.maskSecret(value) : value);
    // A secret is a word, or the whole of a line apart from its number and quotes.
    return text
      .replace(
        /^( *\d+[\t→:])?([ \t]{0,80}["']?)(.*[^\s"'])/gm,
        (_, lineNumber = '', indent, value) => lineNumber + indent + redactIfSecret(value),
      )
      .replace(/\S+/g, redactIfSecret);
  }

  private applyRules(text: string): string {
    let redactedText = '';
    let copiedOffset = 0;
    for (const [start, end, confidence] of findSecrets(text)) {
      // An existing redaction placeholder is left unchanged.
      if (end <= start || (end - start <= REDACTED.length && text.startsWith(REDACTED, start))) continue;
      redactedText += text.slice(copiedOffset, start) + this.maskSecret(text.slice(start, end), confidence);
      copiedOffset = end;
    }
    return copiedOffset === 0 ? text : redactedText + text.slice(copiedOffset);
  }

  private redactArray(items: unknown[], name: string): unknown[] {
    const secretIndexes = this.findSecretArguments(items);
    return items.map((item, index) => {
      const previousItem = items[index - 1];
      // `previousItem` is the name of `item` if it is an option, or if it is the first element of a pair such as
      // ['Authorization', '…'].
      const isNamedByPrevious =
        typeof previousItem === 'string' &&
        (/^--?[\w-]+$/.test(previousItem) || (items.length === 2 && /^[A-Z][\w-]*$/.test(previousItem)));
      const redactedItem = this.redactValue(
        item,
        isNamedByPrevious && classifySecretName(name) !== 'yes' ? previousItem : name,
      );
      // A subclass can skip the rules in `redactText`, so an unchanged item can still contain its own marker.
      const isMarkedByPosition = redactedItem === item && secretIndexes.has(index);
      return isMarkedByPosition && this.applyRules(item as string) === item
        ? this.maskSecret(item as string)
        : redactedItem;
    });
  }

  private redactObject(fields: JsonObject, name: string): JsonObject {
    const inheritedName = classifySecretName(name) === 'yes' ? name : undefined;
    const redactField = (item: unknown, key: string) => {
      const label = inheritedName ?? (LABELLED_FIELDS.has(key) ? findLabel(fields) : undefined);
      return this.redactValue(item, isKubernetesSecretData(fields, key) ? 'secret' : (label ?? key));
    };
    return mapEntries(fields, redactField, (key) => this.redactText(key));
  }

  private maskSecret(secret: string, confidence?: Confidence): string {
    if (secret.includes(REDACTED)) return REDACTED;
    this.secrets.add(secret);
    this.learnSecret(secret, confidence);
    this.addKnownSecrets(listKeyLines(secret));
    return REDACTED;
  }
}

function findLabel(fields: JsonObject): string | undefined {
  const labels = LABEL_FIELDS.map((key) => fields[key]).filter((label) => typeof label === 'string');
  return labels.find((text) => classifySecretName(text) === 'yes') ?? labels[0];
}
