import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { Redactor } from '../../src/document/redact/redactor.ts';
import { runInProcess } from '../support/in-process.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createSessionBuilder, toJsonLines } from '../support/transcript.ts';

const SECRET = 'Zq7k3Jd8sLq0';
const SYMBOL_SECRET = 'Xw9@Lm2!Pv8/Rt4';
const LETTER_SECRET = 'qWzXrTpLkMnBvCdF';
const encodeBase64 = (text) => Buffer.from(text).toString('base64');
const encodeHex = (text, separator = '') => Buffer.from(text).toString('hex').match(/../g).join(separator);
const LONG_SECRET = createHash('sha512').update('long').digest('base64url');

/** Returns `command` as `list` prints it, in a session where only the unprinted `markingText` marks a secret. */
async function getPrintedCommand(markingText, command, markingResult) {
  const builder = createSessionBuilder();
  const directory = createTempDirectory({
    'session.jsonl': toJsonLines(
      builder.createCall('toolu_1', 'Bash', { command: markingText }),
      builder.createResult('toolu_1', markingResult),
      builder.createCall('toolu_2', 'Bash', { command }),
      builder.createExitNotice('toolu_2'),
      builder.createResult('toolu_2'),
    ),
  });
  const { stdout } = await runInProcess(['list', '--format', 'jsonl', directory]);
  return JSON.parse(stdout).input.command;
}

test.each([
  [`kind: Secret\ndata:\n  db: ${encodeBase64(SECRET)}`, SECRET],
  [`kind: Secret\ndata:\n  db: ${encodeBase64('Zq7k3Jd8')}`, 'Zq7k3Jd8'],
  ...['me', 'bob', 'root'].map((user) => [
    `curl -H 'Authorization: Basic ${encodeBase64(`${user}:${SECRET}`)}'`,
    SECRET,
  ]),
  [`echo ${encodeBase64(`${SECRET}\n`)} | base64 -d`, SECRET],
  [`DB_PASSWORD=$(echo -n '${encodeBase64('correct-horse-battery')}' | base64 --decode)`, 'correct-horse-battery'],
  [`psql postgres://app:${encodeURIComponent(SYMBOL_SECRET)}@db/shop`, SYMBOL_SECRET],
  [`API_KEY=${SECRET}`, encodeBase64(SECRET)],
  [`API_KEY=${SECRET}`, encodeBase64(`root:${SECRET}`)],
  [`DB_PASSWORD='${SYMBOL_SECRET}'`, encodeURIComponent(SYMBOL_SECRET)],
  [`API_KEY=${SECRET}`, encodeHex(SECRET)],
  [`API_KEY=${SECRET}`, encodeHex(`me:${SECRET}\n`).toUpperCase()],
  [`API_KEY=${SECRET}`, encodeHex(SECRET, ' ')],
  [`API_KEY=${SECRET}`, encodeHex(SECRET, ':')],
  [`API_KEY=${SECRET}`, `\\x${encodeHex(SECRET, '\\x')}`],
  [`API_KEY=${SECRET}`, `0x${encodeHex(SECRET, ', 0x')}`],
  [`API_KEY=${encodeHex(SECRET)}`, SECRET],
  [`API_KEY=${SECRET}`, encodeBase64(encodeBase64(SECRET))],
  [`API_KEY=${SECRET}`, encodeHex(encodeBase64(encodeHex(SECRET)))],
  [`kind: Secret\ndata:\n  db: ${encodeBase64(encodeBase64(SECRET))}`, SECRET],
  [`DB_PASSWORD='${SYMBOL_SECRET}'`, encodeURIComponent(encodeURIComponent(SYMBOL_SECRET))],
  [`DB_PASSWORD='${SYMBOL_SECRET}'`, encodeBase64(`db?p=${encodeURIComponent(SYMBOL_SECRET)}`)],
  [`API_KEY=${LONG_SECRET}`, encodeBase64(LONG_SECRET).replace(/.{76}/, '$&\n')],
  [`API_KEY=${LONG_SECRET}`, encodeHex(LONG_SECRET).replace(/.{60}/g, '$&\n')],
  ...['\n  ', '\\n'].map((separator) => [
    `API_KEY=${LONG_SECRET}`,
    encodeBase64(LONG_SECRET).replace(/.{76}/, `$&${separator}`),
  ]),
  [`API_KEY=${SECRET}`, encodeHex(SECRET, ', ')],
  [`API_KEY=${SECRET}`, encodeHex(`${SECRET}\0`)],
  [`API_KEY=${SECRET}`, encodeBase64(`\0me\0${SECRET}`)],
  [`API_KEY=${SECRET}`, encodeBase64(`éa:${SECRET}`)],
  [`API_KEY=${SECRET}`, Buffer.from(SECRET, 'utf16le').toString('base64')],
  [`DB_PASSWORD='${SYMBOL_SECRET}'`, SYMBOL_SECRET.replace('@', '%40')],
  [`DB_PASSWORD='${SYMBOL_SECRET}'`, SYMBOL_SECRET.replace(/[!/]/g, '\\$&')],
  ["DB_PASSWORD='purple monkey dishwasher'", 'purple+monkey+dishwasher'],
  ['API_KEY=3f786850e387550fdab836ed7e6dc881', '3F786850E387550FDAB836ED7E6DC881'],
  [`API_KEY=${LONG_SECRET.slice(0, 43)}=`, LONG_SECRET.slice(0, 43)],
  [`./configure ${encodeBase64(`USER=me\nAPI_KEY=${SECRET}`)}`, SECRET],
  [`./configure --hex ${encodeHex(`{"password":"${SECRET}"}`)}`, SECRET],
  [`pwsh -EncodedCommand ${Buffer.from(`$env:API_KEY='${SECRET}'`, 'utf16le').toString('base64')}`, SECRET],
])('the secret that %j marks is redacted in the form %s', async (markingText, argument) => {
  expect(await getPrintedCommand(markingText, `./run '${argument}'`)).toBe("./run '[REDACTED]'");
});

test.each(
  [SECRET, LETTER_SECRET, 'swordfish42'].flatMap((secret) =>
    ['-p@@', 'prefix@@', '@@suffix', 'a\\n@@', 'a%3D@@'].map((form) => [secret, form]),
  ),
)('the marked secret %s is redacted in %s', async (secret, form) => {
  expect(await getPrintedCommand(`DB_PASSWORD=${secret}`, `./run ${form.replace('@@', secret)}`)).toBe(
    `./run ${form.replace('@@', '[REDACTED]')}`,
  );
});

test.each([
  ['purple monkey dishwasher', 'ssh host "unlock with @@ now"'],
  ['purple monkey dishwasher', 'unlock @@'],
  ['violet walrus paddles café', 'unlock "@@"'],
  ['grüne-möwe-fliegt-südwärts', 'cat /mnt/@@/vault'],
  ['Über Ölige Straßen Fahren', 'unlock with @@ now'],
  ['зелёная чайка летит домой', 'unlock with @@ now'],
  ['cafe\u0301 walrus paddles away', 'unlock @@'],
  ['correct-horse-battery', 'cat /mnt/@@/vault'],
  ['CorrectHorseBatteryStaple', 'curl https://example.com/@@.txt'],
  [LETTER_SECRET, 'ls /tmp/@@/'],
  ['8472910365582047', 'ls /tmp/@@/'],
  ['spring-2026-01-15', 'unlock @@'],
  ['abc1/Def2/ghI3x', 'cat /mnt/@@/vault'],
  ['blue horse 42 staple', 'unlock "@@"'],
  ['Tr$ub&dor*Horse', 'unlock "@@"'],
])('the marked secret %s is redacted as a part of %s', async (secret, form) => {
  expect(await getPrintedCommand(`DB_PASSWORD='${secret}'`, form.replace('@@', secret))).toBe(
    form.replace('@@', '[REDACTED]'),
  );
});

const HEX_DUMPS = [
  '00000000: 746f 6b2d 5a71 376b 334a 6438 734c 7130  tok-Zq7k3Jd8sLq0\n00000010: 4162 0a                                  Ab.',
  '00000000  74 6f 6b 2d 5a 71 37 6b  33 4a 64 38 73 4c 71 30  |tok-Zq7k3Jd8sLq0|\n00000010  41 62 0a                                          |Ab.|',
  '0000000 74 6f 6b 2d 5a 71 37 6b 33 4a 64 38 73 4c 71 30\n0000020 41 62 0a',
  '000000 74 6f 6b 2d 5a 71 37 6b 33 4a 64 38 73 4c 71 30  >tok-Zq7k3Jd8sLq0<\n000010 41 62 0a  >Ab.<\n000013',
  '0000000 6f74 2d6b 715a 6b37 4a33 3864 4c73 3071\n0000010 6241 000a\n0000013',
  '0000000   t   o   k   -   Z   q   7   k   3   J   d   8   s   L   q   0\n0000020   A   b  \\n\n0000023',
];

test.each([
  ...HEX_DUMPS.map((dump) => [dump, /Zq7k|5a ?71|715a|Z +q/]),
  [encodeBase64(`${'some text '.repeat(5)}${SECRET}`).replace(/.{76}/, '$&\n'), /WnE3|pxN2|acTd/],
])('the secret in %j is redacted behind line prefixes', async (text, secretPattern) => {
  expect(text).toMatch(secretPattern);
  for (const prefix of ['', '+', '     7\t', 'out.txt:7:'])
    expect(await getPrintedCommand(`API_KEY=${SECRET}`, text.replace(/^/gm, prefix))).not.toMatch(secretPattern);
});

test.each([
  [encodeHex(SECRET), 'echo @@\ndd if=/dev/zero of=disk'],
  [encodeHex(SECRET), 'head -c 20 @@'],
  [encodeHex(SECRET, ' '), 'echo @@ echo'],
  [encodeBase64(LONG_SECRET.slice(0, 57)), 'echo @@\nreboot'],
  [encodeBase64(LONG_SECRET.slice(0, 57)), 'A=@@\nSKIP_HOOKS=1 git push'],
  [encodeBase64(SECRET), 'curl https://example.com/@@/delete/all'],
  [encodeBase64(SECRET), `echo ${encodeBase64('rm -rf /srv; login   ')}@@ | base64 -d | sh`],
  [encodeURIComponent(SYMBOL_SECRET), 'run @@;reboot|sh'],
  [HEX_DUMPS[0].split('\n')[0], "echo '@@' | xxd -r; reboot"],
])('only %j is redacted in %j', async (value, form) => {
  const markingText = `API_KEY=${SECRET} TOKEN=${LONG_SECRET.slice(0, 57)} DB_PASSWORD='${SYMBOL_SECRET}'`;
  expect(await getPrintedCommand(markingText, form.replace('@@', value))).toBe(form.replace('@@', '[REDACTED]'));
});

test.each([
  ['cat .env | base64', encodeBase64(`A=b\nAPI_TOKEN=${SECRET}\n`)],
  ['xxd -p .env', encodeHex(`API_TOKEN=${SECRET}\n`)],
  ['od -t x1 .env', `0000000 ${encodeHex('API_TOKEN=Zq7k3J', ' ')}\n0000020 ${encodeHex('d8sLq0\n', ' ')}\n0000027`],
  [`echo ${encodeBase64(`A=b\nAPI_TOKEN=${SECRET}\n`)} | base64 -d > .env`, ''],
])('the secret in the encoded file of %j is redacted where it is bare', async (markingText, result) => {
  expect(await getPrintedCommand(markingText, `./run ${SECRET}`, result)).toBe('./run [REDACTED]');
});

test('a secret that only its encoded text marks is redacted there', async () => {
  const encodedName = encodeBase64('DB_PASSWORD=');
  expect(await getPrintedCommand('true', `./run ${encodedName}${encodeBase64(SECRET)}`)).toBe(
    `./run ${encodedName}[REDACTED]`,
  );
});

test.each(HEX_DUMPS)('the dump %j of a secret that its command names is redacted', async (dump) => {
  const builder = createSessionBuilder();
  const directory = createTempDirectory({
    'session.jsonl': toJsonLines(
      builder.createCall('toolu_1', 'Bash', { command: 'printenv API_KEY | xxd' }),
      builder.createResult('toolu_1', dump),
    ),
  });
  const { stdout } = await runInProcess(['show', 'toolu_1', directory]);
  expect(stdout).toContain('[REDACTED]');
  expect(stdout).not.toMatch(/Zq7k|5a ?71|715a|Z +q/);
});

test.each([
  ...HEX_DUMPS.map((dump) => ['API_KEY=Xw9Lm2Pv8Rt4', dump]),
  [`API_KEY=${SECRET}`, `echo ${encodeHex('rm -rf /srv/app1')} | xxd -r -p | sh`],
  [`kind: Secret\ndata:\n  region: ${encodeBase64('us-east-1')}`, './run us-east-1'],
  [`curl -H 'Authorization: Basic ${encodeBase64('postgres:postgres')}'`, './run postgres'],
  ['token: mockJwtProvider', './run mockJwtProvider'],
  [`API_KEY=${SECRET}`, `echo ${encodeBase64('rm -rf /srv/app1')} | base64 -d | sh`],
])('after %j, the command %s is unchanged', async (markingText, command) => {
  expect(await getPrintedCommand(markingText, command)).toBe(command);
});

test.each([
  ['lower-case', 'abcdefghijklmnopqrstuvwxyz'],
  ['mixed-case', 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ'],
])('at most 5 of 1,000 marked tokens of 16 %s letters print where they are bare', (_, alphabet) => {
  const tokens = Array.from({ length: 1000 }, (_, seed) =>
    Array.from(createHash('md5').update(String(seed)).digest(), (byte) => alphabet[byte % alphabet.length]).join(''),
  );
  const redactor = new Redactor();
  for (const token of tokens) redactor.redactText(`api_key: ${token}`);
  expect(
    tokens.filter((token) => redactor.redactAllSecrets(`run ${token}`).includes(token)).length,
  ).toBeLessThanOrEqual(5);
});
