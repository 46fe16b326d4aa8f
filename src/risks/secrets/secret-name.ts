/** Every name that `classifySecretName` does not classify as `no` contains one of these keywords. */
export const SECRET_NAME_KEYWORDS =
  'pass pw secret cred token key auth cookie bearer jwt pat otp pin psk webhook sig code sess sid salt mnemonic'.split(
    ' ',
  );

// The following patterns match a name after its conversion to snake_case.
/** Matches words that indicate a secret at any position in a name. */
const SECRET_WORD_PATTERN =
  /(?<!no)passw(?:or)?d(?!less)|pass_?phrase|passcode|secret(?!ar|lint)|credential|(?<!tik)token(?!s|i[sz])|(?:api|access|private|auth|signing|encryption|license|master)_?key|(?:^|_)(?:pwd|creds|psk|mnemonic|(?:ssh|pg|db|require|store|key|root|admin|user|smtp|ftp|sql|mail)pass|masterauth)\d*(?:_|$)|_(?:pass|pw)\d*(?:_|$)/;
/**
 * Matches words that have other meanings too. They indicate a secret at the end of a name, and elsewhere only if the
 * value looks random.
 */
const SECRET_SUFFIX_PATTERN =
  /(?:^|_)(?:pass|pw|auth|authorization|cookies?|bearer|jwt|pat|otp|passin|passout|(?:api|access|auth)_tokens|[a-z\d]+_key)$/;
const AMBIGUOUS_WORD_PATTERN =
  /(?:^|_)(?:pass|pw|auth|jwt|pat|keys?)\d*(?:_|$)|(?:^|_)(?:tokens|sig|signature|code|salt)$/;
const SESSION_NAME_PATTERN = /(?:^|_)(?:session|session_?id|sessid|phpsessid|jsessionid|sid)$/;
/** Matches a suffix that gives a secret's number, environment or encoding. */
const VARIANT_SUFFIX_PATTERN =
  /(?:_?\d|_(?:prod|production|dev|development|staging|stage|test|qa|live|local|old|new|primary|secondary|backup|ro|rw|us|eu|value|base|data|b64|base64|hex))+$/;
/** Matches names that refer to a secret without containing it, such as its location, a flag, a quantity or a script. */
const NON_SECRET_NAME_PATTERN =
  /_(?:file|path|dir|name|url|uri|endpoint|type|count|length|len|size|limit|budget|usage|rate|ttl|expiry|at|stdin|fd|helper|provider|mode|method|policy|env|arn|ref|enabled|required|title|email|bucket|region|namespace|issuer|audience|algorithms?|authentication|sh|[cm]?[jt]sx?|py|rb|go|rs|ya?ml|md|txt)$|(?<!access_key|secret)_id$|^(?:no|with|ask|use|skip|is|has|allow|max|num|on)_|(?:^|_)(?:primary|foreign|sort|partition|cache|public|pub|issue|project|idempotency|config|context|ctx|data|row|object|on|parameter|tag|storage|meta|option|setting|translation|lookup|group|range|routing|query|unique|field|column|index|generate)_keys?(?:_\d+|_hex)?$|(?:page|next|continuation|cancellation)_token$|(?:^|_)(?:first|second|single|one|two|multi|render)_pass$/;

/** Whether a name denotes a secret. For `maybe` and `session`, that depends on the named value. */
export type SecretNameKind = 'yes' | 'maybe' | 'session' | 'no';

const nameKindCache = new Map<string, SecretNameKind>();

/** Returns whether a variable, field, header or option named `fullName` contains a secret. */
export function classifySecretName(fullName: string): SecretNameKind {
  const name = fullName.slice(-100);
  let kind = nameKindCache.get(name);
  if (kind === undefined) {
    if (nameKindCache.size >= 10_000) nameKindCache.clear();
    kind = computeNameKind(name);
    nameKindCache.set(name, kind);
  }
  return kind;
}

function computeNameKind(name: string): SecretNameKind {
  const snakeCaseName = name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '_')
    .replace(/^_|_$/g, '');
  if (/(?:webhook|secret)_ur[li]$/.test(snakeCaseName) || /^[A-Z_]*_PIN$/.test(name)) return 'yes';
  if (
    /^(?:(?:OLD)?PWD|--session(?:-id)?|--secret-id|id-token)$|\.json$/.test(name) ||
    NON_SECRET_NAME_PATTERN.test(snakeCaseName)
  )
    return 'no';
  if (
    name === 'KEY' ||
    SECRET_WORD_PATTERN.test(snakeCaseName) ||
    SECRET_SUFFIX_PATTERN.test(snakeCaseName.replace(VARIANT_SUFFIX_PATTERN, ''))
  )
    return 'yes';
  if (AMBIGUOUS_WORD_PATTERN.test(snakeCaseName)) return 'maybe';
  return SESSION_NAME_PATTERN.test(snakeCaseName) ? 'session' : 'no';
}

export const isSecretName = (name: string): boolean => classifySecretName(name) === 'yes';
