// Rules that detect a secret by its name, or by its position in source code, a statement or a sentence.

import { classifySecretName } from '../../risks/secrets/secret-name.ts';
import { findNamedValue } from './named-secrets.ts';
import {
  createCaptureRule,
  createNameRule,
  createPrefixRule,
  matchAtOffset,
  qualifyKeyName,
  type SecretRule,
  splitWords,
} from './rule.ts';
import { computeConfidence, isLearnableSecret } from './secret-confidence.ts';
import { isPath, isRandomLooking, isSecretValue } from './secret-value.ts';
import { findValueRanges, type SecretRange, VALUE_END_PATTERNS } from './value-range.ts';

/**
 * Matches from a keyword inside a quoted name or selector up to the next string argument, or up to the string that a
 * browser automation call types into that element.
 */
const ADJACENT_STRING_PATTERN =
  /(?=[^\n(),]{2,80}?\\?['"`](?:\s{0,20},|\)\s{0,40}\.))(?<=([([,])\s{0,20}\\?(['"`])([^\n(),]{0,80}?))([^\n(),]{2,80}?)\\?\2(?:\s{0,20},\s{0,40}|\)\s{0,40}\.(?:fill|type|send_?[kK]eys|setValue|val|pressSequentially)\(\s{0,20})(?=\\?['"])/y;

function findAdjacentString(text: string, offset: number): SecretRange[] {
  const match = matchAtOffset(ADJACENT_STRING_PATTERN, text, offset);
  if (!match) return [];
  const [, precedingDelimiter, , namePrefix = '', nameSuffix] = match;
  const name = namePrefix + nameSuffix;
  // A sentence, a format string and a slug are not names.
  if (/ .* .* |%|(?:-[a-z\d]+){5}/.test(name)) return [];
  const isList =
    precedingDelimiter !== '(' ||
    /\bin \(\W{1,3}$/i.test(text.slice(Math.max(0, offset - 100), offset - namePrefix.length));
  // In an array of names, the next element is another name and not a value.
  const isName = (value: string) => isList && /^\D*$/.test(value);
  return findValueRanges(
    text,
    ADJACENT_STRING_PATTERN.lastIndex,
    VALUE_END_PATTERNS.word,
    (value) => !isName(value) && isSecretValue(name, value),
  );
}

/** Matches at a keyword inside a Markdown table cell, and captures the next cell if that cell is one word. */
const TABLE_CELL_PATTERN =
  /(?=[\w *`-]{2,80}\|)(?<=\| {0,40}([\w *`-]{0,40}))([\w *`-]{2,80})\| {0,40}[*`]{0,3}([^\s|`]{4,300}?)[*`]{0,3} {0,80}\|/dy;

function findTableCellValue(text: string, offset: number): SecretRange[] {
  const match = matchAtOffset(TABLE_CELL_PATTERN, text, offset);
  if (!match) return [];
  const [, namePrefix = '', nameSuffix, value = ''] = match;
  const range = match.indices?.[3];
  // Without a space next to it, the bar is an alternation in a regular expression.
  if (
    !/\| | \|/.test(match[0]) &&
    !/^\|[\r\n]?$/.test(text.slice(TABLE_CELL_PATTERN.lastIndex - 1, TABLE_CELL_PATTERN.lastIndex + 1))
  )
    return [];
  return range && /\d/.test(value) && /[a-z]/i.test(value) && isSecretValue(namePrefix + nameSuffix, value)
    ? [range]
    : [];
}

const PROSE_PATTERN =
  /\b(?:password|passphrase|token|secret|key)\*{0,2}(?: (?:for|of|to)(?: [\w.@-]{1,40}?){1,3}?(?=:| is| was| to)| \([\w .@-]{1,40}\))?(?: (is|was|to))?(?:[*:]{1,5}| [-–—→]| ->)?[ \t](?:\*\*)?["'`]?([^\s"'`]{4,500})/iy;

const proseRule: SecretRule = {
  keywords: splitWords('password passphrase token secret key'),
  findRanges(text, offset) {
    const match = matchAtOffset(PROSE_PATTERN, text, offset);
    if (!match) return [];
    const [matchedText, verb, word = ''] = match;
    const value = word.replace(/(?:\*\*)?[.,;:)]?$/, '');
    const start = offset + matchedText.length - word.length;
    const isPlainWord = /^[a-z-]+$/i.test(value) && !/["'`]/.test(text[start - 1] ?? '');
    const isPassword = /^pass/i.test(matchedText);
    const isSecret = isPassword
      ? isRandomLooking(value) || (verb !== undefined && !isPlainWord)
      : isLearnableSecret(value);
    if (!isSecret || /^[-$~./[(]|^\d?[<>]|:\/\//.test(value) || isPath(value)) return [];
    const precedingText = text.slice(Math.max(0, offset - 60), offset);
    // The keyword is the end of a path, a branch name or another value, as in `ssh -i ~/.ssh/deploy-key host`.
    if (/[/=][\w.-]*[-.]$|\w\/$/.test(precedingText) && !verb) return [];
    const name = qualifyKeyName(/^[a-z]+/i.exec(matchedText)?.[0] ?? '', precedingText);
    // Directly after "token" or "secret", a hexadecimal value or a UUID may be a commit or an ID.
    const isId = !verb && /^(?:token|secret)$/i.test(name) && /^[\da-f-]+$/.test(value);
    const confidence = isPassword && !verb ? 'likely' : computeConfidence(name, value);
    return [[start, start + value.length, isId ? 'doubtful' : confidence]];
  },
};

/**
 * Matches from a keyword inside a name up to its value: a call's only argument, the default for an unset variable, or
 * the text of an XML element.
 */
const NAME_THEN_VALUE_PATTERN =
  /(?=[\w:.-]{2,60}[^\w:.-])(?<=(<?)(?<![\w:.-])([\w:.-]{0,60}))([\w:.-]+)(?:(\()(?=['"])|(?:['"][\])])? (?:\|\||\?\?|or) (?=['"])|(?<=:) (?:&?str|[sS]tring) = |(>)(?=[^<]{1,2000}<\/))/y;

function findValueAfterName(text: string, offset: number): SecretRange[] {
  const match = matchAtOffset(NAME_THEN_VALUE_PATTERN, text, offset);
  if (!match) return [];
  const [, tagStart, namePrefix = '', nameSuffix, callParenthesis, tagEnd] = match;
  const name = namePrefix + nameSuffix;
  if (tagEnd && (!tagStart || classifySecretName(name) !== 'yes')) return [];
  // The argument of `getSecret("db")` is a name. That of `setPassword("…")` or SQL's `PASSWORD('…')` is a secret.
  if (callParenthesis && !/(?:^|\.)(?:(?:set|with|hash|check)_?\w+|password|bearer_?auth)$/i.test(name)) return [];
  return findValueRanges(text, NAME_THEN_VALUE_PATTERN.lastIndex, tagEnd ? /</g : VALUE_END_PATTERNS.word, (value) =>
    isSecretValue(name, value),
  );
}

export const CONTEXT_SECRET_RULES: SecretRule[] = [
  createNameRule(findNamedValue, findAdjacentString, findTableCellValue, findValueAfterName),
  proseRule,
  // These rules match SQL statements.
  createPrefixRule(
    ['identified'],
    /identified (?:with \w{1,40} )?(?:by|as) +(?:password +)?(?=['"]|\w{1,100}(?:;|"| default| account))/iy,
  ),
  createPrefixRule(['password'], /\bpassword(?: for \S{1,100} ?=)? +(?=N?\\?['"][^\s'",;)])/iy),
  // These rules match .netrc files, Redis commands, network device configuration and expect scripts.
  createPrefixRule(['login'], /\blogin\s{1,20}\S{1,100}\s{1,20}password\s{1,20}/y),
  createPrefixRule(splitWords('requirepass masterauth'), /(?<![^\n"'])(?:requirepass|masterauth) +/y),
  createCaptureRule(
    ['auth '],
    /(?<![^\n"'])AUTH (?:\w{1,40} )?((?=[^\s"']{0,100}\d)[^\s"'\\]{4,200})(?![^\r\n"'\\])/dy,
  ),
  createCaptureRule(['setuser'], /setuser [^\n>]{1,100}>([^\s"']+)/diy),
  createPrefixRule(
    splitWords('enable username'),
    /(?:enable|username \w{1,40}(?: privilege \d+)?) (?:secret|password) (?:\d )?(?=\S{1,200}(?:\n|$))/y,
  ),
  createCaptureRule(
    ['assword'],
    /assword:?[ *]{0,2}["'}][\s;{]{1,40}send (?:-- )?\\?"(?!\$)([^"\n]{1,200}?)\\{1,2}[rn]/dy,
  ),
  // These rules match a name field and a value field in either order. They do not match across a YAML dash, which
  // starts the next item.
  createPrefixRule(
    splitWords('name key'),
    /(?:name|key)\\?["']?(?: ?[:=] ?| )\\?["']?([\w./:-]{1,100})\\?["']?[,;]?[\s\\]{0,40}["']?(?:--|parameter)?value\\?["']?(?: ?[:=] ?|(?<=--value) )/iy,
  ),
  createPrefixRule(
    ['value'],
    /\bvalue\\?["']?[:=] ?(?=[^\s{}]{1,500}?[\s,]{1,40}\\?["']?(?:name|key)\\?["']?[:=] *\\?["']?([\w.:-]{1,100}))/iy,
  ),
  createPrefixRule(['password'], /(?<=type=\\?["']?)password[^<>]{1,200}?\svalue=/y),
  // These rules match a password argument that follows a user name, or an address and a user name.
  createPrefixRule(
    splitWords('auth login credential'),
    /(?:auth ?= ?|login|authenticate|auth|credentials?)[([] ?(?:'[^'\n]{0,200}'|"[^"\n]{0,200}"|[\w.]{1,100}), *(?=['"])/iy,
  ),
  createPrefixRule(
    splitWords('mysql pdo getconnection'),
    /(?:mysqli?(?:_connect)?|PDO|getConnection)\( ?(?:(?:'[^'\n]{0,200}'|"[^"\n]{0,200}"|[\w.$]{1,100}), *){2}(?=['"])/y,
  ),
];
