import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { listBase64Runs } from '../../src/document/redact/base64-runs.ts';
import { getMarkerScanner, mayHaveLearnableSecret } from '../../src/document/redact/learnable-prefilter.ts';
import { Redactor } from '../../src/document/redact/redactor.ts';

const NAMES = (
  'DB_PASSWORD password API_KEY apiKey api_key TOKEN authToken client_secret auth key sessionId github_pat CARD_PIN ' +
  'credentials cookie jwt salt mnemonic db.pwd webhook_url x-api-key otp secret db_pass PASSPHRASE APP_SECRET signature'
).split(' ');
/** In each form, `@N` is replaced with a name and `@V` with a value. */
const FORMS = [
  '@N=@V',
  'export @N="@V"',
  '@N: @V',
  '- @N: @V',
  '  "@N": "@V",',
  '"@N": ["@V"]',
  '@N:\n    @V',
  '@N: |\n  @V',
  'const @N =\n  "@V";',
  'const @N: string = "@V";',
  'private @N = await SecretStr("@V");',
  "x = env['@N'] || '@V'",
  'tool --@N @V',
  'tool --@N \\\n  @V',
  '\x1b[1m@N\x1b[0m=\x1b[32m@V\x1b[0m',
  'https://host/a?@N=@V&b=c',
  '**@N:** `@V`',
  '<@N>@V</@N>',
  '<b>@N</b>:\n  "@V"',
  'set_@N("@V")',
  '| the @N of it | @V |',
  "define('@N', '@V')",
  "define(\n  '@N',\n  '@V')",
  "page.locator('#@N')\n  .fill('@V')",
  '- name: @N\n  value: @V',
  '- value: @V\n  name: @N',
  '{\n  "name": "@N",\n  "value": "@V"\n}',
  'npm config set --global --json @N @V',
  'ENV @N @V',
  'the token for the staging database is @V',
  'API key (for the old test account) is @V',
  'my password is "@V"',
  'Authorization: Bearer @V',
  'Authorization: Basic @V',
  'postgres://user:@V@host/db',
  'user:@V@tcp(host)/db',
  'host:5432:db:user:@V',
  'machine host\nlogin user\npassword @V',
  'requirepass @V',
  'AUTH @V',
  'expect "Password:"\nsend "@V\\r"',
  "CREATE USER a IDENTIFIED BY '@V';",
  "requests.get(url, auth=('user', '@V'))",
  'mysql -h host -u root --a b --c d --e f -p@V',
  'oc login host -p @V',
  'mc alias set a b c @V',
  'curl host \\\n-u user:@V',
  'gh secret set A --body @V',
  'fly secrets set A=b B=@V',
  'echo "@V" | vercel env add A',
  'echo "@V" |\n  docker login --password-stdin',
  'docker login --password-stdin <<EOF\n@V\nEOF',
  'echo @V | base64 -d',
  'kind: Secret\nmetadata:\n  name: a\ndata:\n  a: b\n  c: @V',
  'ghp_@V',
  'MIGHAgEAMBMGByqGSM49AgEG\n@N: none',
  'curl host -u user:@V',
  'mysql -h host \\\n  -p@V',
  'redis-cli -a \\\n  @V',
  '@N:\n\n  @V',
  '{\n  "value": "@V",\n  "name": "@N"\n}',
  'aws put --name @N \\\n  --value @V',
  '@N: @V\nZq7k3Jd8sLq0ZxV7bNm2+KXw9Lm2Pv8Rt4/uYh5Gf1DsA3zQe6Wr0TyUiOpLkJhG\n@V',
  '| @N of the old test account that we made last week | @V |',
  '@N：@V',
  '"Zq7k3Jd8sLq0ZxV7bNm2xKXw9Lm2Pv8Rt4xuYh5Gf1DsA3zQe6Wr0TyUiOpLkJhG" +\n"-----END PRIVATE KEY-----"',
  '@N: |\n  a\n  b\n  Zq7k3Jd8sLq0ZxV7bNm2xKXw9Lm2Pv8Rt4xuYh5Gf1DsA3zQe6Wr0TyUiOpLkJhGZq7k3Jd8sLq0ZxV7bNm2.\n  Zq7k3Jd8\n  @V',
  "store('app/@N/prod'\u00a0, '@V')",
  '@N ?= @V',
  '@N => @V',
  "x = @N or '@V'",
  '  set_@N("@V")',
  "store('app/@N/prod' , '@V')",
  'printf "a\\n@N=@V"',
  'setx @N @V',
  'fill #@N @V',
  'yes @V | sudo -S ls',
  'vault login @V',
  'cargo.exe login @V',
  '7za a -p@V out',
  'enable secret @V',
  'the secret: @V',
  "smtp_login('user', '@V')",
  "new PDO('dsn', 'user', '@V')",
  'url%3Dsk-@V@V',
  'SG.@V@V',
  'body MIGHAgEA@V',
  '"type": "Opaque", "data": {"a": "@V"}',
  '"@N": ["Zq7k3Jd8sLq0ZxV7bNm2+KXw9Lm2Pv8Rt4/uYh5Gf1DsA3zQe6Wr0TyUiOpLkJhGZq7k3Jd8sLq0ZxV7bNm2", a @V b]',
];
const PREFIXES = [
  () => '',
  (line) => `${String(line).padStart(6)}→`,
  (line) => `${line}\t`,
  (line) => `src/app.yaml:${line}:`,
  (line) => `src/app.yaml-${line}-`,
  () => '+',
  () => '-',
  (line) => (line === 1 ? '+' : ' '),
  () => '> ',
  () => '# ',
  () => '//',
];

const plainValues = fc.oneof(
  fc.stringMatching(/^[A-Za-z0-9]{8,40}$/, { size: 'medium' }),
  fc.stringMatching(/^[A-Za-z0-9!#^*+_.-]{8,24}$/),
  fc.stringMatching(/^[A-Za-z]{12,24}$/),
  fc.stringMatching(/^[0-9]{16,20}$/),
  fc.constantFrom(
    'correct horse battery staple',
    'correct-horse-battery',
    'Tr!ckyP@ssword',
    'pässwörter2024',
    'зелёная чайка летит',
    'grüne-möwe-fliegt-fort',
  ),
);
const values = fc.oneof(
  { arbitrary: plainValues, weight: 3 },
  { arbitrary: plainValues.map((value) => Buffer.from(value).toString('base64')), weight: 1 },
  { arbitrary: plainValues.map(encodeURIComponent), weight: 1 },
  { arbitrary: plainValues.map((value) => Buffer.from(value).toString('hex').replace(/..\B/g, '$& ')), weight: 1 },
);
const fillerLines = fc.array(fc.constantFrom('', 'return value;', 'key: none', 'set the name', '  path: a/b'), {
  maxLength: 4,
});
const texts = fc
  .tuple(
    fc.constantFrom(...FORMS),
    fc.constantFrom(...NAMES),
    values,
    fc.constantFrom(...PREFIXES),
    fillerLines,
    fillerLines,
  )
  .map(([form, name, value, getPrefix, linesBefore, linesAfter]) =>
    [...linesBefore, ...form.replace(/@[NV]/g, (field) => (field === '@N' ? name : value)).split('\n'), ...linesAfter]
      .map((line, index) => getPrefix(index + 1) + line)
      .join('\n'),
  );

test('the prefilter accepts every text from which the rules learn a secret', async () => {
  const secretTexts = [];
  const collectSecretText = (text) => {
    const redactor = new Redactor();
    redactor.redactText(text);
    if (redactor.knownSecrets.size > 0) secretTexts.push(text);
  };
  await fc.assert(fc.property(texts, collectSecretText), { seed: 22, numRuns: 20_000 });
  expect(secretTexts.length).toBeGreaterThan(10_000);
  expect(secretTexts.filter((text) => !mayHaveLearnableSecret(text, () => false))).toEqual([]);
});

test('a secret is found at each offset around the end of a chunk', () => {
  for (let length = (1 << 15) - 40; length <= 1 << 15; length++)
    expect(mayHaveLearnableSecret(`${' '.repeat(length)}apiKey = Zq7k3Jd8sLq0`, () => false)).toBe(true);
});

test('the scanner finds the same Base64 runs as listBase64Runs, also across chunks', () => {
  const parts = fc.array(
    fc.oneof(fc.stringMatching(/^[A-Za-z0-9+/]{1,70}$/, { size: 'max' }), fc.constantFrom(...' _@Łあ')),
  );
  const assertSameRuns = (paddingLength, textParts) => {
    const text = ' '.repeat(paddingLength) + textParts.join('');
    expect(getMarkerScanner().findMarkers(text)).toMatchObject({
      runOffsets: listBase64Runs(text, 18),
      longRunOffsets: listBase64Runs(text, 64),
    });
  };
  fc.assert(fc.property(fc.constantFrom(0, 5, (1 << 15) - 100), parts, assertSameRuns), { seed: 22, numRuns: 1000 });
});

test('a keyword is found once at each offset of a short text', () => {
  const keyword = 'convertto-securestring';
  for (let length = 0; length < 100; length++)
    for (const suffix of ['', ' '.repeat(100 - length)]) {
      const { keywordMatches } = getMarkerScanner().findMarkers(' '.repeat(length) + keyword + suffix);
      expect(keywordMatches.map(({ offset }) => offset)).toEqual([length]);
    }
});

test.each([
  '/Users/dev/Code/app2024x/src',
  '"integrity": "sha512-Zq7k3Jd8sLq0ZxV7bNm2+KXw9Lm2Pv8Rt4/uYh5Gf1DsA3zQe6Wr0TyUiOpLkJhGZq7k3Jd8sLq0ZxV7bNm2Aw==",',
  '    12→const key = getCacheKey(path);\n    13→return token;',
  'Set the name and the value, then write the config.',
  'password: postgres',
])('the prefilter rejects %j', (text) => {
  expect(mayHaveLearnableSecret(text, () => false)).toBe(false);
});
