import { classifySecretName } from '../../risks/secrets/secret-name.ts';
import { matchAtOffset, qualifyKeyName } from './rule.ts';
import { isLearnableSecret } from './secret-confidence.ts';
import { isSecretValue } from './secret-value.ts';
import { findValueRanges, type SecretRange, VALUE_END_PATTERNS } from './value-range.ts';

/**
 * Matches at a keyword inside a name. Captures the name's prefix and suffix, its closing quote, and the operator before
 * the value. Markdown or HTML may close the name instead of a quote.
 */
const ASSIGNMENT_PATTERN =
  /(?=[\w.-]{2,100}(?![\w.-]))(?<=(?<![\w.-])([\w.-]{0,100}))([\w.-]+)(?:(?:(\\{0,7}["']\]?)|\*{1,3}|`\*{0,2}|<\/\w{1,6}>)?[ \t]{0,80}(:=|\?=|=>|=(?!=)|:(?!:)|：)(?:(?:[*_]{1,3}|<\/\w{1,6}>)(?=\s))?[ \t]{0,80}|(?:["'],\s{0,80}|[ \t]{1,80}(?:\\\r?\n\s{0,80})?)(?=[^\s<>|&;-]))/y;
const AUTH_HEADER_PATTERN = /(?:authorization|cookie)$/i;
const AUTH_SCHEME_PATTERN = /(?:bearer|basic|token|negotiate|ntlm|apikey|bot)(?: {1,9}|(?=`))/iy;
/** Matches an option whose quoted argument consists of one name and its entire value. */
const QUOTED_PAIR_PATTERN = /(?:\s-[edFH]|--(?:env|data[\w-]*|form|header|build-arg|from-literal|set)|\becho)[ =]["']$/;
/** Matches after the name at the start of the replacement in `'s/pattern/NAME=value/'`. */
const SED_REPLACEMENT_PATTERN = /(?<=["' ;]s[|/#][^\n|/#]{1,200}[|/#][\w.-]{1,100} ?[=:] ?)/y;
const YAML_BLOCK_PATTERN = /[|>][+-]?\r?\n([ \t]+)/y;
/**
 * Matches a YAML value on the line after its key. It must be one word, which excludes nested mappings and code blocks.
 */
const NEXT_LINE_YAML_PATTERN = /\r?\n[ \t]{1,40}(?=[^\s#[{]\S{0,2000}(?<!:)(?:[\r\n]|$))/y;
/** Matches a string that a formatter has moved to the next line, unless the string is the key of a nested field. */
const NEXT_LINE_STRING_PATTERN = /\r?\n[ \t]{1,40}(?=(["'])[^\s"']{1,2000}\1[,;]?(?:[\r\n]|$))/y;
/** Matches the start of prose after a colon, as in "auth: keep the session". */
const SENTENCE_PATTERN = /`?[A-Za-z][a-z]{0,13},? [A-Za-z/(]/y;
/** Matches a source code expression: a call, a type, a member access, or a variable in a list. */
const EXPRESSION_PATTERN =
  /(?:await |new |&)?(?:[A-Za-z_][\w.:]{0,80}[(<[](?!\d)(?=(?:.{0,200}[)>\]][,;{ ]{0,3})?(?:[\r\n`]|$))|(?:[a-z]{1,20}\.){1,3}[A-Za-z_]{1,60}(?=[,;)}])|[a-z]{1,20}(?:[A-Z][a-z]{1,20}){1,5},|(?:[Ss]tring|str|bool|boolean|number)(?=[,;)]| [=|}])|[({[](?=\s|[a-z]{0,20}[:)])|\{?\([a-z][A-Za-z]{1,30}(?:: |\) =>)|\{[a-z][A-Za-z.]{1,40}[}(]|[a-z][A-Za-z]{1,30}(?:\.[a-z]{1,20}(?:[A-Z][a-z]{1,20}){1,4})(?![\w.])|(?<= )&?[a-z]{1,20}\d{0,5}(?:(?:[._][a-z]|\.?[A-Z])[a-z]{1,20}){1,12}!?[,;](?= {0,9}(?:\/\/|[\r\n]|$))|\[u8;|[A-Z][a-z]{1,9}<[A-Z][A-Za-z]{1,40}>)/y;

/** Returns the range of the value of an assignment, field, header, option or URL parameter that has a secret's name. */
export function findNamedValue(text: string, keywordOffset: number): SecretRange[] {
  const match = matchAtOffset(ASSIGNMENT_PATTERN, text, keywordOffset);
  if (!match) return [];
  const [, namePrefix = '', nameSuffix, closingQuote, operator] = match;
  if (!operator && namePrefix[0] !== '-') return [];
  const valueOffset = ASSIGNMENT_PATTERN.lastIndex;
  const nameOffset = keywordOffset - namePrefix.length;
  const precedingText = text.slice(Math.max(0, nameOffset - 40), nameOffset);
  // The letter of an escape sequence such as `\n` is not part of the name. In "API key", the preceding word is.
  const word = (namePrefix + nameSuffix).slice(precedingText.endsWith('\\') && /^[nrt]/.test(namePrefix) ? 1 : 0);
  const name = qualifyKeyName(word, precedingText);
  if (classifySecretName(name) === 'no') return [];
  const isUrlParameter = /[?&]$/.test(precedingText) && /^(?:key|sig)$/i.test(name);
  const isAmbiguous = isAmbiguousName(name, precedingText, closingQuote ? undefined : operator, text[valueOffset]);
  const isSecret = (value: string) =>
    isUrlParameter || (isSecretValue(name, value) && (!isAmbiguous || isLearnableSecret(value)));
  // In `config set --secret NAME VALUE`, `--secret` is a flag that takes no value.
  if (!operator)
    return /\bset $/.test(precedingText) && name === '--secret'
      ? []
      : findValueRanges(text, valueOffset, VALUE_END_PATTERNS.word, isSecret);
  return findAssignedValue({
    text,
    valueOffset,
    name,
    precedingText,
    operator,
    isNameQuoted: closingQuote !== undefined,
    isSecret,
  });
}

/** Returns true if `name` is a SQL column that may hold identifiers, a test status, or the verb "pass". */
function isAmbiguousName(name: string, precedingText: string, operator?: string, firstValueCharacter = ''): boolean {
  if (operator === '=')
    return (
      /\b(?:where|and|or) \(?$/i.test(precedingText) &&
      /key$/i.test(name) &&
      !/api|access|secret|private|licen[cs]e|auth/i.test(name)
    );
  if (operator !== ':' || !/^pass$/i.test(name) || /["']/.test(firstValueCharacter)) return false;
  return (
    !/user|login/i.test(precedingText) && (name === 'PASS' ? !/\n +$/.test(precedingText) : /\w $/.test(precedingText))
  );
}

interface Assignment {
  text: string;
  /** The offset in `text` at which the value starts. */
  valueOffset: number;
  name: string;
  precedingText: string;
  operator: string;
  /** Whether the name is in quotes, as in JSON. */
  isNameQuoted: boolean;
  isSecret(value: string): boolean;
}

function findAssignedValue({
  text,
  valueOffset,
  name,
  precedingText,
  operator,
  isNameQuoted,
  isSecret,
}: Assignment): SecretRange[] {
  const findValue = (endPattern: RegExp, offset = valueOffset) => findValueRanges(text, offset, endPattern, isSecret);
  const precedingCharacter = precedingText.at(-1) ?? '';
  const followsSpace = /[ \t]/.test(text[valueOffset - 1] ?? '');
  // Skips a path in an error message and the user name in a URL, but not the /pass:x option of a Windows program.
  if (operator === ':' && precedingCharacter === '/' && (followsSpace || !/\s\/$/.test(precedingText))) return [];
  // Skips the name of a test in Go's test output.
  if (name === 'PASS' && precedingText.endsWith('--- ')) return [];
  // The default value in ${TOKEN:-x} is a secret, but the error message in ${TOKEN:?x} is not.
  if (precedingText.endsWith('${') && operator === ':')
    return text[valueOffset] === '-' ? findValue(/}/g, valueOffset + 1) : [];
  // The quote closes a string that ends with the name, as in `grep "password=" file`.
  if (!isNameQuoted && /["'`]/.test(precedingCharacter) && text[valueOffset] === precedingCharacter) return [];
  if (!isNameQuoted && /^["'][,)](?:[\s;]|$)/.test(text.slice(valueOffset, valueOffset + 3))) return [];
  // Skips an empty variable assignment before a command.
  if (operator === '=' && text.startsWith(`${name}= `, valueOffset - name.length - 2)) return [];
  // Skips a tuple of a user name and a password, since another rule redacts the password.
  if (/^auth$/i.test(name) && /^\(.{0,200}, *['"]/.test(text.slice(valueOffset, valueOffset + 250))) return [];
  if (AUTH_HEADER_PATTERN.test(name) && matchAtOffset(AUTH_SCHEME_PATTERN, text, valueOffset))
    return findValue(VALUE_END_PATTERNS.word, AUTH_SCHEME_PATTERN.lastIndex);
  if (
    operator === ':' &&
    followsSpace &&
    !/passw|phrase|pwd|mnemonic|authorization/i.test(name) &&
    matchAtOffset(SENTENCE_PATTERN, text, valueOffset)
  )
    return [];
  // After a space, a backtick starts Markdown code or a template string. A shell backtick directly follows the `=`.
  if (text[valueOffset] === '`' && followsSpace) return findValue(VALUE_END_PATTERNS.backtick, valueOffset + 1);
  if (matchAtOffset(NEXT_LINE_STRING_PATTERN, text, valueOffset))
    return findValue(VALUE_END_PATTERNS.word, NEXT_LINE_STRING_PATTERN.lastIndex);
  if (isNameQuoted && /[[{]/.test(text[valueOffset] ?? ''))
    return classifySecretName(name) === 'yes' ? findJsonContainer(text, valueOffset) : [];
  if ((followsSpace || !/^[A-Z\d_]+$/.test(name)) && matchAtOffset(EXPRESSION_PATTERN, text, valueOffset))
    return findLiteralArgument(text, EXPRESSION_PATTERN.lastIndex, isSecret);
  // In the replacement of a `sed` substitution, the value ends at the delimiter.
  if (/[|/#]/.test(precedingCharacter) && matchAtOffset(SED_REPLACEMENT_PATTERN, text, valueOffset))
    return findValue(new RegExp(`(?<!\\\\)[${precedingCharacter}]|\\n`, 'g'));
  if (AUTH_HEADER_PATTERN.test(name))
    return findValue(precedingText.endsWith('-H ') ? VALUE_END_PATTERNS.word : VALUE_END_PATTERNS.quote);
  if (precedingCharacter === '?' || precedingCharacter === '&') return findValue(VALUE_END_PATTERNS.parameter);
  if (!isNameQuoted && QUOTED_PAIR_PATTERN.test(precedingText)) return findValue(VALUE_END_PATTERNS.pair);
  const beginsLine = /(?:^|\n)[ \t]*(?:- |export )?$/.test(precedingText);
  // Claude Code prefixes the first line of a hook's output with its own message and a colon.
  if (isNameQuoted || !(beginsLine || precedingText.endsWith(': '))) return findValue(VALUE_END_PATTERNS.word);
  // A line that is not indented further than the key is its sibling.
  const keyIndent = /[ \t]*(?:- )?$/.exec(beginsLine ? precedingText : '')?.[0].length ?? 0;
  const nextLineIndent =
    matchAtOffset(NEXT_LINE_YAML_PATTERN, text, valueOffset)?.[0].replace(/[\r\n]/g, '').length ?? 0;
  if (operator === ':' && nextLineIndent > keyIndent)
    return findValue(VALUE_END_PATTERNS.line, NEXT_LINE_YAML_PATTERN.lastIndex);
  if (matchAtOffset(YAML_BLOCK_PATTERN, text, valueOffset))
    return classifySecretName(name) === 'yes' ? findYamlBlock(text, valueOffset) : [];
  if (!beginsLine && !precedingText.endsWith('status code: ')) return findValue(VALUE_END_PATTERNS.word);
  // On a line of a YAML, INI or .env file, shell punctuation is part of the value.
  const isSingleWord = /^\S+(?:[\r\n]|$)/.test(text.slice(valueOffset, valueOffset + 500));
  return findValue(
    operator === ':' || followsSpace || isSingleWord ? VALUE_END_PATTERNS.line : VALUE_END_PATTERNS.word,
  );
}

/** Returns the range of the argument in `SecretStr("…")`, but not in `getenv("API_KEY")`, where it is a name. */
function findLiteralArgument(text: string, valueOffset: number, isSecret: (value: string) => boolean): SecretRange[] {
  if (!/["']/.test(text[valueOffset] ?? '')) return [];
  const isLookup = text.endsWith('.get(', valueOffset) || text[valueOffset - 1] === '[';
  const isName = (value: string) =>
    /^[A-Z]+(?:_[A-Z\d]+)+$|%s/.test(value) || (!/\d/.test(value) && (isLookup || classifySecretName(value) !== 'no'));
  return findValueRanges(text, valueOffset, VALUE_END_PATTERNS.word, (value) => !isName(value) && isSecret(value));
}

/** Returns the range of a JSON array or object, up to its first closing bracket or the next shell command. */
function findJsonContainer(text: string, valueOffset: number): SecretRange[] {
  const length = text
    .slice(valueOffset)
    .search(text[valueOffset] === '[' ? /(?<=])|["'] ?(?:;|&&|\|) / : /(?<=})|["'] ?(?:;|&&|\|) /);
  return length < 0 || length > 2 ? [[valueOffset, length < 0 ? text.length : valueOffset + length]] : [];
}

function findYamlBlock(text: string, valueOffset: number): SecretRange[] {
  const indent = matchAtOffset(YAML_BLOCK_PATTERN, text, valueOffset)?.[1] ?? '';
  const start = YAML_BLOCK_PATTERN.lastIndex;
  let end = text.indexOf('\n', start);
  while (end >= 0 && text.startsWith(indent, end + 1)) end = text.indexOf('\n', end + 1);
  return end === start || start === text.length ? [] : [[start, end < 0 ? text.length : end]];
}
