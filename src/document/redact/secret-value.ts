import { classifySecretName } from '../../risks/secrets/secret-name.ts';

/** Returns true if `value` has at least 8 characters, both letters and digits, and no whitespace. */
export function isRandomLooking(value: string): boolean {
  return value.length >= 8 && /\d/.test(value) && /[a-z]/i.test(value) && !/\s/.test(value);
}

/** Matches a file path. The first directory distinguishes an absolute path from Base64 that starts with a slash. */
const PATH_PATTERN =
  /^(?:(?:~|\.\.?|\$\{?[A-Z_]+\}?|\/(?:[a-z.][a-z\d._-]{1,14}|Users|Volumes|Library))\/[\w./@ *-]*|[A-Z]:\\[\w.\\ -]+|[\w./-]+\.(?:pem|key|pub|crt|p12|pfx|jks|env|json|ya?ml|toml|txt|md|[jt]sx?|py|sh))$/;
/** Matches a literal, a keyword of a configuration file, a status, a function word, a type name or an ellipsis. */
const TRIVIAL_VALUE_PATTERN =
  /^(?:true|false|on|off|yes|no|null|nil|none|undefined|all|inherit|include|omit|same-origin|missing|present|unset|required|the|to|in|it|is|and|or|of|for|from|with|new|(?:bearer|basic) |u?int\d{1,2}array|\d{1,3}|\W{1,3}|\[\][}\]]*|(?:0x)?\.{3}|)[,;:)?`]{0,2}$/i;
const VARIABLE_NAME_PATTERN = /^[A-Z]{2,20}(?:_(?:[A-Z]{2,20}|[A-Z]\d[A-Z]))+`?$/;
/** Matches a file and line in an error message, which follows `status code:` in a hook's notice. */
const SOURCE_LOCATION_PATTERN = /^[^:]*(?::[^:]*)?[/.][a-z_-]+(?::\d{1,6}){1,2}:?$/;
const UUID_PATTERN = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

export function isPath(value: string): boolean {
  return PATH_PATTERN.test(value);
}

/** Returns true if `fullValue` is a secret, given that it is the value of a variable or field called `name`. */
export function isSecretValue(name: string, fullValue: string): boolean {
  const kind = classifySecretName(name);
  if (kind === 'no') return false;
  const value = fullValue.slice(0, 300);
  if (TRIVIAL_VALUE_PATTERN.test(value) || VARIABLE_NAME_PATTERN.test(value) || isPath(value)) return false;
  if (kind === 'yes') return true;
  if (SOURCE_LOCATION_PATTERN.test(value)) return false;
  // Claude Code session IDs are UUIDs, which a reviewer needs to see. A web session ID is one long word.
  if (/[\s()[\]{}<>]|:\/\//.test(value) || (kind === 'session' && UUID_PATTERN.test(value))) return false;
  return value.split(/[-_./]/).some((part) => isRandomLooking(part) && (kind === 'maybe' || part.length >= 16));
}
