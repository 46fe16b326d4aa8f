// Decides which redacted values are certain enough to be redacted in every other text too.

import { classifySecretName } from '../../risks/secrets/secret-name.ts';
import { isDigitlessSecret, isDigitlessToken } from './digitless-secrets.ts';
import { isPath, isRandomLooking } from './secret-value.ts';
import type { Confidence, SecretRange } from './value-range.ts';

/** Each pattern matches a kind of value that has letters and digits, and that commands contain for other reasons. */
const NON_RANDOM_PATTERNS = [
  // A redirection, an option, a variable, a command substitution, a regular expression or an escape sequence.
  /^(?:\d|&)?>|^<|>[/&]|^--?[a-z][a-z-]*(?:\d{0,4}$|=)|\$[{(]|^\$[A-Z\d_]+$|\\[|(){}.\dbdswx]|\.\*|\[[^\]]-[^\]]\]|\.\.\.|…|\[\d{1,2}m/,
  // A URL without credentials, an email or SSH address, an IP address, a date, a version or a quantity.
  /^\w+:\/\/[^@?]*$|^[\w.+-]+@(?:[\w-]+\.)+\w+$|\d+(?:\.\d+){3}|^\d{4}-\d\d-\d\d|^v?\d+\.\d+\.\d|^\d+[a-z]{1,5}$/,
  // The name of a type, an encoding or an algorithm.
  /^\W?(?:(?:big)?(?:u?int|float)\d+\w*|(?:base|utf-?|sha-?|aes-?|rsa-?|ed|secp|argon|pbkdf|oauth)(?:2|8|16|32|58|64|128|256|384|512|2048|4096|25519)(?:[a-z-]*|[kr]1))\W*$/i,
  // Source code: a call, a generic type, an element access, a reference, a qualified name or an item of a list.
  /^[\w.]*[A-Za-z][a-z]{2}\d{0,2}[(<[]|^&[A-Z[]|::|:\]|[,;:]$|\\n/,
  // An assignment to an environment variable, or a Claude Code ID.
  /^[A-Z][A-Z\d]*_[A-Z\d_]+[=:]|^(?:toolu_|msg_|req_|agent-|worktree-)/,
];
/** Matches a word or a number in a compound name, such as `deploy`, `v2`, `e2e` or `983`. */
const NAME_PART_PATTERN = /^(?:[a-z]{1,20}\d{0,5}|\d{1,8}|[a-z]\d{1,2}[a-z]|)$/;
const MIN_TOKEN_LENGTH = 16;
const MAX_INSPECTED_LENGTH = 300;

/**
 * Returns true if `value` may be stored as a known secret. The test is strict, since a wrong one would be removed from
 * every command that contains it.
 */
export function isLearnableSecret(fullValue: string, confidence: Confidence = 'likely'): boolean {
  if (confidence === 'doubtful') return false;
  if (!isRandomLooking(fullValue))
    return confidence === 'certain' ? isDigitlessSecret(fullValue) : isDigitlessToken(fullValue);
  const value = fullValue.slice(0, MAX_INSPECTED_LENGTH);
  if (isPath(value)) return false;
  // Generated punctuation can resemble any syntax by chance.
  const mayBeSyntax = /[$<]|:\/\/|^\d?>|^--|^[a-z]+_/.test(value) || (confidence !== 'certain' && value.includes('\\'));
  if (!mayBeSyntax && isGeneratedToken(value) && !isCompoundName(value)) return true;
  if (NON_RANDOM_PATTERNS.some((pattern) => pattern.test(value))) return false;
  return (confidence === 'certain' && !value.includes('/')) || !isCompoundName(value);
}

/** Returns how surely `name` marks `value` as a secret. */
export function computeConfidence(name: string, value: string): Confidence {
  const kind = classifySecretName(name);
  // A lower-case `secret` or `token` field often holds the name of a resource.
  if (kind === 'yes')
    return /passw|phrase|pwd/i.test(name) || /^[A-Z\d_]*(?:_PASS|SECRET|TOKEN|API_?KEY)$/.test(name)
      ? 'certain'
      : 'likely';
  if (kind === 'no') return 'likely';
  return /^(?:keys?|code|sig|signature)$/i.test(name) || !isGeneratedToken(value.slice(0, MAX_INSPECTED_LENGTH))
    ? 'doubtful'
    : 'likely';
}

/**
 * Returns the range of a value that is redacted regardless of its name, because it is in a store of secrets. A short one
 * is often a user name or a region.
 */
export function createUnnamedRange([start, end]: SecretRange): SecretRange {
  return [start, end, end - start < MIN_TOKEN_LENGTH ? 'doubtful' : 'likely'];
}

/** Returns true if `value` consists of words, like a branch, host, file, variable or resource name. */
function isCompoundName(value: string): boolean {
  if (/^[A-Z][a-z]{2,}\d{1,2}(?:[A-Z][a-z]{2,})+$/.test(value)) return true;
  // A capitalized passphrase such as Correct-Horse-9 is not a name, unlike a path, a constant or a camelCase identifier.
  const isCaseIgnored = /\/|^[a-z]{3}/.test(value) || value === value.toUpperCase();
  const name = isCaseIgnored
    ? value
        .replace(/(?<=[a-z]{3})(?=[A-Z](?:[a-z]{2}|\d+$))/g, '-')
        .replace(/(?<![A-Za-z])(?:[A-Z][a-z]+|[A-Z]+)(?![A-Za-z])/g, (word) => word.toLowerCase())
    : value;
  const parts = name.split(/[-_./:,=]/);
  return parts.length > 1 && parts.every((part) => NAME_PART_PATTERN.test(part)) && /[a-z]{2}/.test(name);
}

/** Returns true if `value` alternates between lower case, upper case and digits, unlike a hash, a UUID or a name. */
function isGeneratedToken(value: string): boolean {
  const runCount = value.match(/[A-Z]+|\d+/g)?.length ?? 0;
  return (
    value.length >= MIN_TOKEN_LENGTH &&
    runCount >= value.length / 4 &&
    /[a-z]/.test(value) &&
    /[A-Z].*[A-Z].*[A-Z]/.test(value)
  );
}
