// Decides cheaply whether the rules can learn a secret from a text. `findSecrets` runs the rules on the text and on up to
// three copies without line prefixes. This module runs them on the text, and on only those lines of a copy in which a
// prefix can hide a secret.
import { classifySecretName, SECRET_NAME_KEYWORDS } from '../../risks/secrets/secret-name.ts';
import { MIN_LONG_RUN_LENGTH, MIN_RUN_LENGTH } from '../../transcript/scanner/marker-layout.ts';
import { listBase64Runs } from './base64-runs.ts';
import { listLearnableSecrets } from './decoded-secrets.ts';
import {
  applyKeywordRules,
  type KeywordMatches,
  mergeNonEmptyRanges,
  passesPrefilter,
  SECRET_RULES,
} from './find-secrets.ts';
import { KeywordIndex } from './keyword-index.ts';
import { KUBERNETES_PREFILTER } from './kubernetes-secrets.ts';
import { createMarkerScanner, type MarkerScanner, type TextMarkers } from './marker-scanner.ts';
import { listKeyLines } from './private-keys.ts';
import { matchAtOffset, type Prefilter, type SecretRule } from './rule.ts';
import {
  applyOmissions,
  findLinePrefixViews,
  findSequenceViews,
  getLinePrefixEnd,
  SEQUENCE_PREFILTER,
} from './text-views.ts';

/** The number of lines before and after a marker that a window includes. */
const CONTEXT_LINE_COUNT = 2;
/** The maximum number of characters between the start of a line and a name that counts as its first word. */
const MAX_PREFIX_LENGTH = 400;

/**
 * Matches from a keyword in a name to the end of the line, if the value can follow on the next line: after an operator
 * or a line continuation, as the next argument, or as the argument of a chained call.
 */
const OPEN_NAME_PATTERN =
  /[\w.-]{2,100}(?![\w.-])(?:(?:[\\"'\]*`]{0,8}|<\/\w{1,6}>)[ \t]{0,80}[:=][ \t]{0,80}(?:[|>][+-]?)?|[ \t]{1,80}\\|[^\s(),]{0,80}?["'`](?:,|\)(?:\.\w{1,20}\()?) {0,40})\r?\n/y;
/** Matches from a keyword in a name to its operator, to the quote that closes the name, or to its string argument. */
const ASSIGNED_NAME_PATTERN = /[\w.-]{2,100}(?![\w.-])(?:\(?["']|[`\]]|[ \t]{0,80}[:=?：])/y;
/** Matches the text between a line's prefix and a keyword in the line's first word. */
const LINE_START_PATTERN = /[ \t]*(?:- |export |\.\w{1,20}\()?["'`]?#?[\w.-]*$/y;
/**
 * Matches at a keyword of the other rules that read across lines or need the start of a line: name and value fields,
 * .netrc, Redis, expect, here-documents, pipelines that continue on the next line, `curl -u` and .pgpass. It also
 * matches the start of a key after `//` or `+`, which are Base64 characters too.
 */
const OTHER_MARKER_PATTERN =
  /[Vv](?:alue|ALUE)\\?["']?(?: ?[:=]|(?<=--value) )|login\s{1,20}(?:\S{1,100}\s{1,20}){1,3}\S{0,200}password|requirepass|masterauth|AUTH |(?<=\/\/|\+)(?:MI[IG]|MHc|MC4|b3Bl)|assword:?[ *]{0,2}["'}][\s;{]{0,40}?\n|<<[- '"]{0,3}\w{1,40}['"]?(?: ?\|.{1,300})?\r?\n|(?:echo|printf|yes) .{1,700}\| {0,9}\r?\n|(?:-u|--user)(?=[ =]\S{0,200}:)|[*\d]:[*A-Za-z_][\w-]{0,62}:[*A-Za-z_][\w.@-]{0,62}:/y;
/**
 * Matches at a run of Base64 characters that can be a line of a key's body with its prefix, or that is longer and ends
 * a word other than the first. It rejects a lower-case hexadecimal hash, a whole string literal and a checksum in a lock file.
 */
const KEY_LINE_PATTERN =
  /(?=[a-z\d+/]{0,79}[A-Z])(?!(?<=["'])[A-Za-z\d]{64,80}["'])(?:[A-Za-z\d+/]{64,80}(?![A-Za-z\d+/])|(?<!^)[A-Za-z\d+/]*={0,2}(?![^\s\\]))/y;
/** Matches a marker of a value that can have any number of lines: a private key, a YAML block or a here-document. */
const MULTILINE_VALUE_PATTERN = /PRIVATE KEY|[:=][ \t]{0,80}[|>][+-]?\r?\n|<</;
/**
 * Matches a window in which the first column of a diff can hide a secret: a line can start with a dash, a rule needs the
 * start of a line, or the indentation exceeds the limit of a rule. Other rules allow a leading space.
 */
const DIFF_COLUMN_PATTERN = /(?:^|[\s→:>|│-])-|requirepass|masterauth|AUTH |<<| {19}/;
const NAME_PATTERN = /(?<=([\w.-]{0,100}))[\w.-]{1,100}/y;

type SecretPredicate = (secret: string) => boolean;
type Markers = TextMarkers<SecretRule | Prefilter>;

let markerScanner: MarkerScanner<SecretRule | Prefilter> | undefined;

export function getMarkerScanner(): MarkerScanner<SecretRule | Prefilter> {
  if (markerScanner) return markerScanner;
  const owners = [...SECRET_RULES, KUBERNETES_PREFILTER, SEQUENCE_PREFILTER];
  markerScanner = createMarkerScanner(owners);
  if (markerScanner) return markerScanner;
  // Without WebAssembly, no keyword is filtered.
  const keywordIndex = new KeywordIndex(owners);
  markerScanner = {
    findMarkers: (text) => ({
      keywordMatches: keywordIndex.findMatches(text),
      runOffsets: listBase64Runs(text, MIN_RUN_LENGTH),
      longRunOffsets: listBase64Runs(text, MIN_LONG_RUN_LENGTH),
    }),
  };
  return markerScanner;
}

const findMarkers = (text: string) => getMarkerScanner().findMarkers(text);

/** Returns false only if `Redactor.redactText` would learn nothing from `text`, apart from the secrets that satisfy `isKnown`. */
export function mayHaveLearnableSecret(text: string, isKnown: SecretPredicate, markers = findMarkers(text)): boolean {
  if (mayHavePlainSecret(text, markers, isKnown)) return true;
  if (!passesPrefilter(SEQUENCE_PREFILTER, text, markers.keywordMatches)) return false;
  return findSequenceViews(text).some((omissions) => {
    const viewText = applyOmissions(text, omissions);
    return mayHavePlainSecret(viewText, findMarkers(viewText), isKnown);
  });
}

/** Does what `mayHaveLearnableSecret` does, but does not remove colour codes or line continuations. */
function mayHavePlainSecret(
  text: string,
  { keywordMatches, longRunOffsets }: Markers,
  isKnown: SecretPredicate,
): boolean {
  // The rules for the body of a key and for a Kubernetes Secret read any number of lines.
  if (longRunOffsets.length > 0 && mayHaveKeyLine(text, longRunOffsets)) return true;
  if (keywordMatches.length === 0) return false;
  return (
    passesPrefilter(KUBERNETES_PREFILTER, text, keywordMatches) ||
    hasNewSecret(text, keywordMatches, isKnown) ||
    listWindows(text, keywordMatches).some((window) => hasSecretBehindPrefix(window, isKnown))
  );
}

function mayHaveKeyLine(text: string, longRunOffsets: number[]): boolean {
  return (
    MULTILINE_VALUE_PATTERN.test(text) || longRunOffsets.some((offset) => matchAtOffset(KEY_LINE_PATTERN, text, offset))
  );
}

function hasNewSecret(text: string, keywordMatches: KeywordMatches, isKnown: SecretPredicate): boolean {
  return mergeNonEmptyRanges(applyKeywordRules(text, keywordMatches)).some(([start, end, confidence]) => {
    const value = text.slice(start, end);
    return [...listLearnableSecrets(value, confidence), ...listKeyLines(value)].some((secret) => !isKnown(secret));
  });
}

function hasSecretBehindPrefix(window: string, isKnown: SecretPredicate): boolean {
  // A line outside the window can make the text a diff, in which the first column of each line is a prefix too.
  const variants = DIFF_COLUMN_PATTERN.test(window) ? [window, `${window}\n+`] : [window];
  const viewTexts = variants.flatMap((text) =>
    findLinePrefixViews(text).map((omissions) => applyOmissions(text, omissions).trimEnd()),
  );
  return [...new Set(viewTexts)].some((viewText) =>
    hasNewSecret(viewText, findMarkers(viewText).keywordMatches, isKnown),
  );
}

/** Returns the non-overlapping groups of lines of `text` in which a line prefix can hide a secret from the rules. */
function listWindows(text: string, keywordMatches: KeywordMatches): string[] {
  const ranges: { start: number; end: number }[] = [];
  let markerLineEnd = 0;
  for (const { owner, offset } of keywordMatches) {
    if (offset < markerLineEnd || 'pattern' in owner) continue;
    OTHER_MARKER_PATTERN.lastIndex = offset;
    const isName = owner.keywords === SECRET_NAME_KEYWORDS;
    if (!(isName ? isNameAtLineBoundary(text, offset) : OTHER_MARKER_PATTERN.test(text))) continue;
    markerLineEnd = findLineEnd(text, offset);
    const [start, end] = [findWindowStart(text, offset), findWindowEnd(text, markerLineEnd)];
    const lastRange = ranges.at(-1);
    if (lastRange && start <= lastRange.end) lastRange.end = Math.max(lastRange.end, end);
    else ranges.push({ start, end });
  }
  return ranges.map(({ start, end }) => text.slice(start, end));
}

/** Returns true if the keyword at `offset` is in a secret's name that starts its line or whose value is on the next. */
function isNameAtLineBoundary(text: string, offset: number): boolean {
  OPEN_NAME_PATTERN.lastIndex = offset;
  ASSIGNED_NAME_PATTERN.lastIndex = offset;
  const isOpen = OPEN_NAME_PATTERN.test(text);
  if (!isOpen && !ASSIGNED_NAME_PATTERN.test(text)) return false;
  const [nameSuffix = '', namePrefix = ''] = matchAtOffset(NAME_PATTERN, text, offset) ?? [];
  // A prefix that ends with a dash is joined to the name.
  if (!namePrefix.includes('-') && classifySecretName(namePrefix + nameSuffix) === 'no') return false;
  if (isOpen) return true;
  const precedingText = text.slice(Math.max(0, offset - MAX_PREFIX_LENGTH), offset);
  const lineText = precedingText.slice(precedingText.lastIndexOf('\n') + 1);
  return matchAtOffset(LINE_START_PATTERN, lineText, getLinePrefixEnd(lineText)) !== null;
}

/** Returns the offset after the line that contains `offset`. */
function findLineEnd(text: string, offset: number): number {
  return text.indexOf('\n', offset) + 1 || text.length;
}

function findWindowStart(text: string, markerOffset: number): number {
  let newlineOffset = markerOffset;
  for (let count = 0; count <= CONTEXT_LINE_COUNT && newlineOffset >= 0; count++)
    newlineOffset = newlineOffset === 0 ? -1 : text.lastIndexOf('\n', newlineOffset - 1);
  return newlineOffset + 1;
}

function findWindowEnd(text: string, markerLineEnd: number): number {
  let end = markerLineEnd;
  for (let count = 0; count < CONTEXT_LINE_COUNT; count++) end = findLineEnd(text, end);
  return end;
}
