// The preconditions under which a rule can mark a learnable secret at one of its keywords. Most occurrences are ordinary
// words such as `key` or `set`, and rejecting one in WebAssembly costs much less than running a rule.
import { classifySecretName, SECRET_NAME_KEYWORDS } from '../../risks/secrets/secret-name.ts';
import {
  ALWAYS,
  IF_SECRET_NAME,
  IF_TOKEN_FOLLOWS,
  IF_UPPER_CASE,
  NEVER,
} from '../../transcript/scanner/marker-layout.ts';
import { isDigitlessToken } from './digitless-secrets.ts';
import { KUBERNETES_PREFILTER } from './kubernetes-secrets.ts';
import { splitWords } from './rule.ts';
import { decodeBase64Text } from './secret-encodings.ts';

export interface MarkerFilter {
  /** Matches each ASCII character that cannot precede the keyword, also when a line prefix does. It has the flag `g`. */
  notBefore?: RegExp;
  /** Matches each ASCII character that cannot follow the keyword. It has the flag `g`. */
  notAfter?: RegExp;
  /** One of the conditions in marker-layout.ts. */
  condition: number;
}

const NO_FILTER: MarkerFilter = { condition: ALWAYS };
const NAME_FILTER: MarkerFilter = { condition: IF_SECRET_NAME };
/** These keywords are not in a secret's name if a lower-case letter follows, as in `path` or `decoder`. */
const WORD_END_NAME_KEYWORDS = splitWords('pat pin sid code');
const WORD_END_NAME_FILTER: MarkerFilter = { notAfter: /[a-z]/g, condition: IF_SECRET_NAME };
const KUBERNETES_FIELD_FILTER: MarkerFilter = { notAfter: /[^\\"':]/g, condition: ALWAYS };

/** Each filter applies to all other rules that have one of its comma-separated keywords. Any other keyword has no filter. */
const KEYWORD_FILTERS: [keywords: string, filter: MarkerFilter][] = [
  // The name of a program is a whole word, with or without `.exe`.
  ['oc,mc,net,rar,jf,zip,vault,cargo,security,curl', { notBefore: /\w/g, notAfter: /[^ .]/g, condition: ALWAYS }],
  ['7z,-u', { notBefore: /\w/g, condition: ALWAYS }],
  ['enable,username', { notAfter: /[^ ]/g, condition: ALWAYS }],
  ['login', { notAfter: /[^\s.([]/g, condition: ALWAYS }],
  ['secret', { notBefore: /\w/g, notAfter: /[^\s.*:]/g, condition: ALWAYS }],
  // A prefix of a token starts a word, or follows an escape sequence such as `\n` or a colour code.
  ['sk-', { notBefore: /[a-lo-qsu-z]/g, condition: ALWAYS }],
  ['sg.,mig,auth ,pdo', { condition: IF_UPPER_CASE }],
  // In a .pgpass line, the name of a database follows the port.
  ['*:,0:,1:,2:,3:,4:,5:,6:,7:,8:,9:', { notAfter: /[^*A-Za-z_]/g, condition: ALWAYS }],
  // At the remaining keywords, a rule marks a learnable secret only within a few words.
  ['put,add,fill,type,write,env,config,echo,yes', { notBefore: /\w/g, notAfter: /[^ ]/g, condition: IF_TOKEN_FOLLOWS }],
  ['set', { notBefore: /\w/g, notAfter: /[^ xe]/gi, condition: IF_TOKEN_FOLLOWS }],
  ['name,key,token,value', { notAfter: /[^\s\\"':=*]/g, condition: IF_TOKEN_FOLLOWS }],
  ['auth', { notAfter: /[^ =([e]/gi, condition: IF_TOKEN_FOLLOWS }],
];
const FILTER_BY_KEYWORD = new Map(
  KEYWORD_FILTERS.flatMap(([keywords, filter]) => keywords.split(',').map((keyword) => [keyword, filter] as const)),
);

/** Returns the filter for `keyword`, which is one of the keywords of `owner`. */
export function getMarkerFilter(owner: { keywords: readonly string[] }, keyword: string): MarkerFilter {
  if (owner.keywords === SECRET_NAME_KEYWORDS)
    return WORD_END_NAME_KEYWORDS.includes(keyword) ? WORD_END_NAME_FILTER : NAME_FILTER;
  if (owner === KUBERNETES_PREFILTER) return keyword.includes(' ') ? NO_FILTER : KUBERNETES_FIELD_FILTER;
  return FILTER_BY_KEYWORD.get(keyword) ?? NO_FILTER;
}

/** Returns the condition under which `name`, which includes a preceding backslash, marks a learnable secret. */
export function getNameCondition(name: string): number {
  // The name can start with an escape sequence, or with a line prefix that ends with a dash.
  if (!/[\\-]/.test(name) && classifySecretName(name) === 'no') return NEVER;
  // `computeConfidence` can return `certain` for these names, so that a passphrase without a token is learnable.
  return /passw|phrase|pwd/i.test(name) || /_PASS|SECRET|TOKEN|API_?KEY/.test(name) ? ALWAYS : IF_TOKEN_FOLLOWS;
}

/** Returns true if `run`, which has Base64 characters and no digit, contains a token or encodes a text. */
export function isDigitlessRun(run: string): boolean {
  return decodeBase64Text(run) !== undefined || (run.match(/[A-Za-z]{12,}/g) ?? []).some(isDigitlessToken);
}
