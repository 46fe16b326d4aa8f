// Finds the secrets that are marked only in an encoded form.
import { createCaptureRule, type SecretRule } from './rule.ts';
import { computeConfidence, isLearnableSecret } from './secret-confidence.ts';
import { listDecodedLayers } from './secret-encodings.ts';
import type { Confidence } from './value-range.ts';

/** Captures the password of the `user:password` pair of HTTP Basic authentication. */
const BASIC_CREDENTIALS_PATTERN = /^[\w.@+-]*:(?!\/\/)(\S.*)$/;

/** Returns `secret`, which is marked with `confidence`, and its decoded and equivalent forms, each if it is learnable. */
export function listLearnableSecrets(secret: string, confidence?: Confidence): string[] {
  const decodedSecrets = listDecodedSecrets(secret, confidence);
  return isLearnableSecret(secret, confidence)
    ? [secret, ...listEquivalentForms(secret, confidence), ...decodedSecrets]
    : decodedSecrets;
}

/**
 * Returns a hexadecimal `secret` in the other case, or a Base64 `secret` without its padding. A `secret` with a quote or
 * a backslash is returned as JSON escapes it, and as a shell reads it.
 */
function listEquivalentForms(secret: string, confidence: Confidence | undefined): string[] {
  if (/["'\\]/.test(secret))
    return [JSON.stringify(secret).slice(1, -1), secret.replace(/["'\\]/g, '')].filter(
      (form) => form !== secret && isLearnableSecret(form, confidence),
    );
  if (/^[\da-f]{32,256}$/i.test(secret))
    return [secret.toLowerCase(), secret.toUpperCase()].filter((form) => form !== secret);
  return /^(?=.*[A-Z])[\w+/-]{22,256}={1,2}$/.test(secret) ? [secret.replace(/=+$/, '')] : [];
}

/** Returns the learnable secrets that `secret`, which is marked with `confidence`, has after it is decoded. */
function listDecodedSecrets(secret: string, confidence: Confidence = 'likely'): string[] {
  const layers = listDecodedLayers(secret);
  if (secret.includes('%')) return layers.filter((text) => isLearnableSecret(text, confidence));
  return layers.flatMap((text) => {
    const password = BASIC_CREDENTIALS_PATTERN.exec(text)?.[1];
    if (password && isLearnableSecret(password, 'certain')) return [password];
    // A short value of a Kubernetes Secret is doubtful, but a hash or an ID does not decode to text.
    return isLearnableSecret(text, confidence === 'certain' ? confidence : 'likely') ? [text] : [];
  });
}

/** Matches at `base64 -d`, and captures the literal that is piped to it. */
const DECODED_LITERAL_PATTERN =
  /(?=base64 +(?:-[dD]|--decode))(?<=(?:echo|printf) [^\n|]{0,12}?(?<![\w+/$-])([\w+/-]{11,2000}={0,2})["']? {0,9}\| {0,9})/dy;
const literalRule = createCaptureRule(['base64 '], DECODED_LITERAL_PATTERN);

/** Detects the literal in `echo … | base64 -d` if it decodes to a secret. An encoded script stays visible. */
export const BASE64_PIPE_RULE: SecretRule = {
  keywords: literalRule.keywords,
  findRanges: (text, offset) =>
    literalRule.findRanges(text, offset).flatMap(([start, end]) => {
      const name = /(\w+)="?\$\([^()]*$/.exec(text.slice(Math.max(0, start - 80), start))?.[1] ?? '';
      const literal = text.slice(start, end);
      const confidence = computeConfidence(name, literal);
      return listDecodedSecrets(literal, confidence).length > 0 ? [[start, end, confidence]] : [];
    }),
};
