// Recognizes the secrets that do not mix letters and digits: passphrases, and tokens of only letters or only digits.

const MIN_LENGTH = 10;
const MAX_LENGTH = 200;
const MIN_PASSPHRASE_LENGTH = 16;
/** Matches 3 or more words with one separator, 4 or more capitalized words with none, or one long word in one case. */
const PASSPHRASE_PATTERN =
  /^(?:[A-Z]?[a-z]+-(?:[A-Z]?[a-z]+-)+[A-Z]?[a-z]+|[a-z]+([_ ])(?:(?:[a-z]+|\d+)\1)+(?:[a-z]+\d*|\d+)|[A-Z][a-z]+([_ .])(?:[A-Z][a-z]+\2)+[A-Z][a-z]+|(?:[A-Z][a-z]{2,}){4,}|[a-z]+|[A-Z]+)$/;
/** Matches a sentence, an identifier or a resource name that refers to a secret, such as `prod-db-credentials`. */
const REFERENCE_PATTERN =
  /(?:^| )(?:is|are|be|not|must|should|the|your|for|to|of|and|then|when|with|from|after|returns|password|token) |^(?:your|change|replace|example)[-_]|-(?:secrets?|creds|credentials|token|key|tls|auth|name|here)$|^(?=\w+$)(?=.*_|[A-Z]).*(?:[Pp]ass|[Tt]oken|[Ss]ecret|[Kk]ey|[Aa]uth|[Cc]red)/;
/** Matches letters with a symbol that identifiers, addresses and shell syntax do not have at that position. */
const SYMBOL_PASSWORD_PATTERN =
  /^(?=.*[a-z])(?=.*[A-Z])[A-Za-z]+(?:[!@#%^&*$]+[A-Za-z]+)*(?:[!@#%^]+[A-Za-z]*|[&*][A-Za-z]+)$/;
/** Matches a quoted or whole-line phrase, or a word without the punctuation around it. */
const VALUE_PATTERN =
  /(?<=^|["'`])[A-Za-z]{1,20}(?: [A-Za-z]{1,20}){2,23}(?=["'`]|$)|[^\s"'`()[\]{}<>,:;=|&\\]{9,200}[^\s"'`()[\]{}<>,:;=|&\\.]/gm;

/** Matches words that single separators join. Every digitless secret with a letter is part of one match. */
const RUN_PATTERN =
  /[A-Za-z\u00c0-\u1fff](?:[A-Za-z\u00c0-\u1fff\d!@#%^&*$]|[-_ .](?=[A-Za-z\u00c0-\u1fff\d])){9,2000}/g;

/** For each letter from a to z, the letters that commonly follow it in English words and identifiers. */
const COMMON_SUCCESSORS = (
  'bcdfgiklmnprstuvwxy aeijlorsuy acehiklorstuy abdegilorsuy abcdefgilmnopqrstuvwxy aefilorstuy aeghilnorsu aeimortuy ' +
  'abcdefgklmnoprstvxz aeosu aeins adefilopstuvy abeimopsuy acdefgiklmnopstuvy abcdefgiklmnoprstuvwxy adehiloprstuy u ' +
  'abcdefgiklmnoprstuvy acefhiklmnopstuwy acehilmoprstuwy abcdefgilmnprst aeio aehinors aceipt eilmnopst aeio'
).split(' ');
const CAMEL_CASE_PATTERN = /^[A-Z]?[a-z]{2,}(?:[A-Z][a-z]{2,})+$/;

/** Returns true if `letters` has more uncommon bigrams than a compound word. About half of all bigrams are uncommon. */
function hasRandomBigrams(letters: string): boolean {
  if (/token|secret|pass|key|auth|cred/i.test(letters)) return false;
  let uncommonCount = 0;
  // The bigram at the start of a capitalized word spans two words, and is not counted.
  for (const word of letters.split(/(?=[A-Z][a-z]{3})/)) {
    const lowerCaseWord = word.toLowerCase();
    for (let index = 1; index < word.length; index++)
      if (!COMMON_SUCCESSORS[lowerCaseWord.charCodeAt(index - 1) - 97]?.includes(lowerCaseWord.charAt(index)))
        uncommonCount++;
  }
  return uncommonCount >= Math.max(CAMEL_CASE_PATTERN.test(letters) ? 4 : 2, letters.length / 8);
}

/** Returns true if `value` is a long number, or letters whose case, vowels or bigrams are unlike those of words. */
export function isDigitlessToken(value: string): boolean {
  if (value.length < 12 || value.length > MAX_LENGTH) return false;
  if (!/^[A-Za-z]+$/.test(value)) return /^\d{16,}$/.test(value) && new Set(value).size > 4;
  if (hasRandomBigrams(value)) return true;
  if (/^(?:[a-z]+|[A-Z]+)$/.test(value)) return /[^aeiouy]{6}/i.test(value) && new Set(value).size > 6;
  const wordLength = value.match(/[A-Z]?(?=[a-z]{0,3}[aeiouy])[a-z]{3,}/g)?.join('').length ?? 0;
  return wordLength < 0.6 * value.length && (value.match(/[A-Z]+/g)?.length ?? 0) >= 3;
}

/** Replaces each letter of `value` that is not ASCII with an ASCII vowel of the same case, and removes combining marks. */
function toAsciiLetters(value: string): string {
  return value
    .replace(/[\u0300-\u036f]/g, '')
    .replace(/[\u00c0-\u1fff]/g, (letter) => (letter === letter.toLowerCase() ? 'a' : 'A'));
}

/** Returns true if `value` is distinctive enough to redact everywhere, provided that a name certainly marks it. */
export function isDigitlessSecret(originalValue: string): boolean {
  if (originalValue.length < MIN_LENGTH || originalValue.length > MAX_LENGTH) return false;
  const value = toAsciiLetters(originalValue);
  return (
    isDigitlessToken(value) ||
    SYMBOL_PASSWORD_PATTERN.test(value) ||
    (value.length >= MIN_PASSPHRASE_LENGTH && PASSPHRASE_PATTERN.test(value) && !REFERENCE_PATTERN.test(value))
  );
}

/** Returns the words and phrases of `text` that satisfy `isDigitlessSecret`. A part of a path is not one. */
export function listDigitlessSecrets(text: string): string[] {
  // A one-letter option, as in `-p…`, is not part of the value.
  const values = text
    .match(VALUE_PATTERN)
    ?.map((value) => (value[0] === '-' ? value.replace(/^-[A-Za-z]/, '') : value));
  return values?.filter(isDigitlessSecret) ?? [];
}

/** Returns the runs of letters and separators in `text` of which a part can satisfy `isDigitlessSecret`. */
export function listDigitlessRuns(text: string): string[] {
  const mayContainSecret = (run: string) => run.length >= MIN_PASSPHRASE_LENGTH || /[A-Za-z]{12}|[!@#%^&*]/.test(run);
  return text.match(RUN_PATTERN)?.filter(mayContainSecret) ?? [];
}
