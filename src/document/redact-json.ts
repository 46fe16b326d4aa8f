import type { JsonObject } from '../transcript/json.ts';
import { mapEntries, mapItems } from '../util/map-entries.ts';
import type { Redactor } from './redact/redactor.ts';

/** Fields that hold a tool's input, in which a field name can identify a secret. */
const TOOL_INPUT_FIELDS = new Set(['input', 'updatedInput']);
/** Output fields that hold an ID, a time or an enum value, and are never redacted. */
const VERBATIM_FIELDS = new Set(
  'id callIds deniedCall session agent time from to verdict outcome cause basis'.split(' '),
);
/** Fields that are not searched for known secrets, since a path contains its session ID and must remain valid. */
const PATH_FIELDS = new Set(['file', 'path', 'uri']);

/**
 * Redacts `value`, which is a command's JSON output or the value of its field `key`. It does not mutate `value`, and
 * the result shares the objects that have no secret with `value`.
 */
export function redactJson(value: unknown, redactor: Redactor | undefined, key = ''): unknown {
  if (!redactor || !value) return value;
  if (typeof value === 'string') {
    if (VERBATIM_FIELDS.has(key)) return value;
    return PATH_FIELDS.has(key) ? redactor.redactText(value) : redactor.redactAllSecrets(value);
  }
  if (typeof value !== 'object' || key === 'callIds') return value;
  if (TOOL_INPUT_FIELDS.has(key))
    return redactor.isSecretFreeInput(value)
      ? value
      : mapStrings(redactor.redactValue(value), (text) => redactor.redactKnownSecrets(text));
  if (Array.isArray(value)) return mapItems(value, (item) => redactJson(item, redactor));
  return mapEntries(value as JsonObject, (field, name) => redactJson(field, redactor, name));
}

/** Applies `transformText` to each string, number and field name in `value`. A number that it changes becomes a string. */
function mapStrings(value: unknown, transformText: (text: string) => string): unknown {
  if (typeof value === 'string') return transformText(value);
  if (typeof value === 'number') {
    const text = transformText(String(value));
    return text === String(value) ? value : text;
  }
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return mapItems(value, (item) => mapStrings(item, transformText));
  return mapEntries(value as JsonObject, (field) => mapStrings(field, transformText), transformText);
}
