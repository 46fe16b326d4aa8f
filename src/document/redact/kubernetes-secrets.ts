// Detects the values in a Kubernetes Secret's `data` and `stringData`, regardless of their keys.
import type { JsonObject } from '../../transcript/json.ts';
import { matchAtOffset, type Prefilter } from './rule.ts';
import { createUnnamedRange } from './secret-confidence.ts';
import { findValueRanges, type SecretRange } from './value-range.ts';

/** Matches a field that only a Secret has. `type` identifies an excerpt or a list item that has no `kind`. */
const SECRET_FIELD_PATTERN =
  /(?:kind\\{0,7}["']?: {0,9}\\{0,7}["']?Secret|type\\{0,7}["']?: {0,9}\\{0,7}["']?(?:Opaque|(?:kubernetes\.io|helm\.sh)\/[\w.-]{1,40}))(?![\w.-])|stringData\\{0,7}["']?:/;
const PATCH_COMMAND_PATTERN = /\bpatch secrets?[ /]/;
const DATA_KEY_PATTERN = /^(?:data|stringData)$/;

/** `findKubernetesSecrets` finds nothing in a text that fails this prefilter. */
export const KUBERNETES_PREFILTER: Prefilter = {
  keywords: ['kind', 'type', 'stringdata', 'patch secret'],
  pattern: new RegExp(`${SECRET_FIELD_PATTERN.source}|${PATCH_COMMAND_PATTERN.source}`, 'y'),
};

/** A YAML mapping or JSON object. `kind` can follow `data`, so `dataRanges` are secrets only if `isSecret` ends up true. */
interface Mapping {
  isSecret: boolean;
  dataRanges: SecretRange[];
}

/** Returns true if `key` is the field that holds the values of the parsed Secret `fields`. */
export function isKubernetesSecretData(fields: JsonObject, key: string): boolean {
  return fields.kind === 'Secret' && DATA_KEY_PATTERN.test(key);
}

export function findKubernetesSecrets(text: string): SecretRange[] {
  if (!text.includes('data') && !text.includes('stringData')) return [];
  const isPatch = PATCH_COMMAND_PATTERN.test(text);
  return [...parseYamlMappings(text), ...parseJsonObjects(text, isPatch)].flatMap((mapping) =>
    mapping.isSecret ? mapping.dataRanges.map(createUnnamedRange) : [],
  );
}

const YAML_LINE_PATTERN = /^([ \t]*)(- +)?(?:["']?([\w./-]{1,253})["']?:(?:[ \t]+|$))?/;
const FLOW_KEY_PATTERN = /[{,] {0,9}[\w.-]{1,253}: {1,9}/g;

function parseYamlMappings(text: string): Mapping[] {
  const mappings: Mapping[] = [];
  const stack: (Mapping & { indent: number })[] = [];
  let data:
    | { indent: number; entryIndent?: number; ranges: SecretRange[]; valueRange?: SecretRange | undefined }
    | undefined;
  for (const { 0: line, index: offset } of text.matchAll(/[^\r\n]+/g)) {
    const [prefix = '', indentation = '', dash = '', key] = YAML_LINE_PATTERN.exec(line) ?? [];
    const value = line.slice(prefix.length);
    if (!key && /^(?:#|\{\{|$)/.test(value)) continue;
    if (data && indentation.length > data.indent) {
      data.entryIndent ??= indentation.length;
      if (indentation.length > data.entryIndent) {
        // The line belongs to a block scalar, or continues the previous value.
        if (!data.valueRange) {
          data.valueRange = [offset + indentation.length, offset];
          data.ranges.push(data.valueRange);
        }
        data.valueRange[1] = offset + line.length;
      } else {
        const hasInlineValue = key && !/^(?:[|>][+\d-]{0,2}\s*$|\{\{|\[REDACTED\])/.test(value);
        const [range] = hasInlineValue ? findValueRanges(line, prefix.length, / #|\s$/g) : [];
        data.valueRange = range && [offset + range[0], offset + range[1]];
        if (data.valueRange) data.ranges.push(data.valueRange);
      }
      continue;
    }
    data = undefined;
    if (line.startsWith('---')) stack.length = 0;
    if (!key) continue;
    const indent = indentation.length + dash.length;
    while ((stack.at(-1)?.indent ?? -1) > (dash ? indent - 1 : indent)) stack.pop();
    let mapping = stack.at(-1);
    if (mapping?.indent !== indent || (key === 'apiVersion' && mapping.isSecret && mapping.dataRanges.length > 0)) {
      mapping = { indent, isSecret: false, dataRanges: [] };
      stack.push(mapping);
      mappings.push(mapping);
    }
    mapping.isSecret ||= SECRET_FIELD_PATTERN.exec(`${key}: ${value.slice(0, 80)}`)?.index === 0;
    if (!DATA_KEY_PATTERN.test(key)) continue;
    data = { indent, ranges: mapping.dataRanges };
    if (!value.startsWith('{')) continue;
    for (const { 0: flowKey, index } of value.matchAll(FLOW_KEY_PATTERN)) {
      const valueOffset = index + flowKey.length;
      const textOffset = offset + prefix.length + valueOffset;
      for (const [start, end] of findValueRanges(value.slice(valueOffset, valueOffset + 4000), 0, / ?[,}]/g))
        data.ranges.push([textOffset + start, textOffset + end]);
    }
  }
  return mappings;
}

const JSON_TOKEN_PATTERN = new RegExp(
  String.raw`["'](data|stringData)\\{0,7}["']\s{0,9}:\s{0,9}\{|["'](?:${SECRET_FIELD_PATTERN.source})|[{}]`,
  'g',
);
/** Matches a key up to the opening quote of its value, and captures the backslashes that escape that quote. */
const JSON_KEY_PATTERN = /(?:[\s,]|\\{1,4}n){0,200}\\{0,7}["'][\w.-]{1,253}\\{0,7}["']\s{0,9}:\s{0,9}(\\{0,7})(["'])/y;

/** Scans JSON that may be truncated, or escaped inside another string such as the last-applied-configuration. */
function parseJsonObjects(text: string, isPatch: boolean): Mapping[] {
  const createMapping = (): Mapping => ({ isSecret: isPatch, dataRanges: [] });
  const root = createMapping();
  const mappings = [root];
  const stack: Mapping[] = [];
  JSON_TOKEN_PATTERN.lastIndex = 0;
  for (let match = JSON_TOKEN_PATTERN.exec(text); match; match = JSON_TOKEN_PATTERN.exec(text)) {
    const [token, dataKey] = match;
    const mapping = stack.at(-1) ?? root;
    if (token === '}') stack.pop();
    else if (token !== '{' && dataKey !== 'data') mapping.isSecret = true;
    if (!token.endsWith('{')) continue;
    const child = createMapping();
    stack.push(child);
    mappings.push(child);
    if (dataKey) JSON_TOKEN_PATTERN.lastIndex = readJsonValues(text, JSON_TOKEN_PATTERN.lastIndex, mapping.dataRanges);
  }
  return mappings;
}

/** Appends the ranges of the string values from `startOffset` on to `ranges`. Returns the offset after the last one. */
function readJsonValues(text: string, startOffset: number, ranges: SecretRange[]): number {
  let offset = startOffset;
  while (true) {
    const [, backslashes, quote] = matchAtOffset(JSON_KEY_PATTERN, text, offset) ?? [];
    if (backslashes === undefined || quote === undefined) return offset;
    const start = JSON_KEY_PATTERN.lastIndex;
    const end = findStringEnd(text, start, quote, backslashes.length);
    // A variable or a command substitution stays visible.
    if (end > start && text[start] !== '$') ranges.push([start, end]);
    else
      ranges.push(
        ...findValueRanges(text.slice(start, end), 0, /$/g).map(
          ([from, to]): SecretRange => [start + from, start + to],
        ),
      );
    offset = end + backslashes.length + 1;
  }
}

/** Returns the end of a string whose quotes have `escapeCount` backslashes, or the end of the line if it is truncated. */
function findStringEnd(text: string, start: number, quote: string, escapeCount: number): number {
  let [offset, backslashCount] = [start, 0];
  for (; offset < text.length && text[offset] !== '\n'; offset++) {
    if (text[offset] === quote && backslashCount % (2 * escapeCount + 2) === escapeCount) return offset - escapeCount;
    backslashCount = text[offset] === '\\' ? backslashCount + 1 : 0;
  }
  return offset;
}
