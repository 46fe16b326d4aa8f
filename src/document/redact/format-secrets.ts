// Rules that detect a secret by its format, or by its position in a URL.
import { createCaptureRule, matchAtOffset, type SecretRule, splitWords } from './rule.ts';
import { isRandomLooking } from './secret-value.ts';
import type { SecretRange } from './value-range.ts';

/**
 * The prefixes of known token formats. A token's exact length is not checked, since issuers change it and a truncated
 * token is still sensitive.
 */
const TOKEN_PREFIXES = splitWords(
  'sk- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- gldt- glptt- ' +
    'xoxa- xoxb- xoxe- xoxo- xoxp- xoxr- xoxs- xapp- npm_ pypi-Ag hf_ gsk_ xai- pplx- r8_ AIza ya29. GOCSPX- dop_v1_ ' +
    'dckr_pat_ hvs. hvb. sntrys_ sntryu_ sbp_ sb_secret_ tskey- ATATT AGE-SECRET-KEY- lin_api_ SG. shpat_ shpca_ ' +
    'shppa_ shpss_ ops_ey ntn_ figd_ glsa_ nfp_ PMAK- dp.st. dp.pt.',
);
/**
 * Matches at the start of a word, including after an escape sequence such as `\n`, a percent-encoded character or an
 * ANSI colour code, all of which can end in a letter.
 */
const WORD_START_PATTERN = /(?<![A-Za-z\d])|(?<=\\[nrt]|%[\dA-F]{2}|\[[\d;]{0,20}m)/y;
const TOKEN_BODY_PATTERN = /[\w-]+(?:\.[\w-]{16}[\w-]*){0,4}/y;
const BASE64_BODY_PATTERN = /[\w+/=-]+/y;

const tokenRules = TOKEN_PREFIXES.map(
  (prefix): SecretRule => ({
    keywords: [prefix.toLowerCase()],
    findRanges(text, offset) {
      if (!text.startsWith(prefix, offset) || !matchAtOffset(WORD_START_PATTERN, text, offset)) return [];
      // Branch, package and variable names can have the same prefixes, but they consist of lower-case words.
      const body = /^[\w-]{16,}/.exec(text.slice(offset + prefix.length, offset + prefix.length + 80))?.[0];
      if (!body || /^(?:(?:[a-z]{1,15}|v?\d{1,4})(?:[-_]|$))+$/.test(body)) return [];
      const bodyPattern = prefix === 'ops_ey' ? BASE64_BODY_PATTERN : TOKEN_BODY_PATTERN;
      return matchAtOffset(bodyPattern, text, offset + prefix.length) ? [[offset, bodyPattern.lastIndex]] : [];
    },
  }),
);

/** Returns a copy of `rule` that matches only at the start of a word. */
function requireWordStart(rule: SecretRule): SecretRule {
  return {
    keywords: rule.keywords,
    findRanges: (text, offset) =>
      matchAtOffset(WORD_START_PATTERN, text, offset) ? rule.findRanges(text, offset) : [],
  };
}

/**
 * Matches URL credentials up to the last @ before the host, since passwords can contain unescaped @, # and /.
 */
const USER_INFO_PATTERN =
  /:\\?\/\\?\/(?:([^\s:/"'\\]{0,300}):(?!\$\{?\w{1,40}\}?[/?])((?:(?!:\/\/|\/@)[^\s"]){1,2000})|([^\s:/"'@]{1,2000}))@(?=[\w[$.-][^\s@/"']{0,300}(?:[\s/"']|$)|\/)/y;
/** Matches an unambiguous host followed by a path, in which case any later @ belongs to the path. */
const HOST_PATTERN = /@(?:(?:[\w-]+\.)+\w+(?::\d+)?|[\w-]+:\d+|localhost)[/?]/;

const userInfoRule: SecretRule = {
  keywords: ['://', ':\\/'],
  findRanges(text, offset) {
    const match = matchAtOffset(USER_INFO_PATTERN, text, offset);
    if (!match) return [];
    const [, user = '', password, userWithoutPassword = ''] = match;
    const end = USER_INFO_PATTERN.lastIndex - 1;
    const start = end - (password ?? userWithoutPassword).length;
    if (password === undefined) return isToken(userWithoutPassword) ? [[start, end]] : [];
    if (isPortAndPath(text, offset, user, password, end)) return [];
    const ranges: SecretRange[] =
      isToken(user) || password === 'x-oauth-basic' ? [[start - 1 - user.length, start - 1]] : [];
    const hostIndex = password.search(HOST_PATTERN);
    if (!/^\$\{?[A-Z_]+\}?(?:@|$)/.test(password))
      ranges.push([start, hostIndex < 0 ? end : start + hostIndex, 'certain']);
    return ranges;
  },
};

/**
 * Returns true if `user` and `password` are really a host, a port and a path, as in `localhost:3000/users/me@host`.
 * `schemeEnd` is the offset of `://` in `text`, and `passwordEnd` is the offset of the `@`.
 */
function isPortAndPath(text: string, schemeEnd: number, user: string, password: string, passwordEnd: number): boolean {
  const path = /^\d{1,5}[/?](.*)/.exec(password)?.[1];
  if (path === undefined) return false;
  if (/[.@]|^localhost$|^[[$]/.test(user) || /[?&]\w+=|^\d+\/[a-z][a-z\d_.-]*\//.test(password)) return true;
  if (matchAtOffset(/@(?:sha\d+:|latest\b|v?\d+(?:\.\d+){0,2}(?![\w.]))/y, text, passwordEnd)) return true;
  // The path of a database or broker URL has no @, unlike that of a web page.
  return /(?:http|ws)s?$/i.test(text.slice(Math.max(0, schemeEnd - 5), schemeEnd)) && !isRandomLooking(path);
}

function isToken(user: string): boolean {
  return user.length >= 20 || (user.length >= 12 && isRandomLooking(user));
}

export const FORMAT_SECRET_RULES: SecretRule[] = [
  ...tokenRules,
  userInfoRule,
  requireWordStart(createCaptureRule(splitWords('akia asia'), /((?:AKIA|ASIA)[A-Z\d]{16})\b/dy)),
  requireWordStart(createCaptureRule(['eyj'], /(?<!eyJ[\w-]{0,100}[-_])(eyJ[\w-]{8,8000}\.[\w-]+(?:\.[\w-]*){1,3})/dy)),
  requireWordStart(
    createCaptureRule(
      ['bearer '],
      /Bearer {1,9}((?![a-z-]{1,15}(?![\w.~+/=|:-])|[a-z]{1,15}[.:](?!\w))[\w.~+/=|:-]{8}[\w.~+/=|:-]*)/diy,
    ),
  ),
  createCaptureRule(
    splitWords('hooks.slack discord webhook.office hooks.zapier'),
    /(?:hooks\.slack\.com\/\w{1,20}|discord(?:app)?\.com\/api\/webhooks|webhook\.office\.com\/webhookb2|hooks\.zapier\.com\/hooks)\/([\w/@-]+)/dy,
  ),
  createCaptureRule(['basic '], /(?<=["'`])Basic ((?![A-Z]?[a-z]+\b)[A-Za-z\d+/]{8,2000}={0,2})[\\"'`]/dy),
  createCaptureRule(['api.telegram'], /api\.telegram\.org\/bot([\w:-]+)/dy),
  createCaptureRule(splitWords('@tcp( @unix('), /(?<=\w:([^\s"':]{1,200}))@/dy),
  createCaptureRule(
    splitWords('sqlplus expdp impdp jdbc:oracle:'),
    /(?:\w{5,7} +(?:-\w +)?|jdbc:oracle:\w{1,10}:)\w{1,60}\/([^\s@]+)/dy,
  ),
  // This rule matches a .pgpass line (host:port:database:user:password), starting at the last character of the port.
  createCaptureRule(
    splitWords('*: 0: 1: 2: 3: 4: 5: 6: 7: 8: 9:'),
    /.(?=:[*a-z_])(?<=(?<![^\s"'])(?:\*|[\w.-]{1,200}):(?:\*|\d{4,5})):(?:\*|[a-z_][\w-]{0,62}):(?:\*|[a-z_][\w.@-]{0,62}):(?![\da-f]{0,4}:)([^\s"']+)/diy,
  ),
  // These rules match a percent-encoded URL that is a parameter of another URL.
  createCaptureRule(['%3d'], /(?<=token|password|secret|key)%3D([\w.~-]+)/diy),
  createCaptureRule(['%3a%2f'], /%3A%2F%2F[\w.-]{0,100}%3A([\w.~%-]{1,200}?)(?=%40)/diy),
];
