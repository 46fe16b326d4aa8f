import { createHash, generateKeyPairSync } from 'node:crypto';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Redactor } from '../../src/document/redact/redactor.ts';
import { listSecretContainers } from '../../src/document/redact/secret-words.ts';

const redactText = (text) => new Redactor().redactText(text);
// Tokens are built at run time, so that secret scanners do not report this file.
const createTokenBody = (length) => 'aB3dE6gH9'.repeat(20).slice(0, length);
const GITHUB_TOKEN = `ghp_${createTokenBody(36)}`;
const formatPemBoundary = (boundary) => `-----${boundary} OPENSSH PRIVATE KEY-----`;

// The text between « and » is the secret.
const ANNOTATED_SECRETS = [
  `git clone https://«${GITHUB_TOKEN}»@github.com/shop/shop`,
  `echo «${GITHUB_TOKEN}»`,
  '\x1b[31mPASSWORD\x1b[0m=«hunter2»',
  '\x1b[01;31m\x1b[KAPI\x1b[m\x1b[K_KEY=«hunter2» is set',
  `«ghp_\x1b[1m${createTokenBody(36)}»`,
  'curl \\\n  -u \\\n  me:«hunter2» \\\n  https://example.com',
  'const API_KEY =\n  "«hunter2»";',
  '{\n  "password":\n    "«hunter2»"\n}',
  'Failed with non-blocking status code: password:\n  «hunter2»',
  'Failed with non-blocking status code: password: «correct horse battery»',
  'dotnet user-secrets set Db:Main «hunter2»',
  `npm i «lin_api_${createTokenBody(40)}»`,
  `«shpat_${createTokenBody(32)}»`,
  `printf 'a\\n«lin_api_${createTokenBody(40)}»'`,
  `\x1b[31m«${GITHUB_TOKEN}»\x1b[0m`,
  `«sk-ant-oat01-${createTokenBody(40)}»`,
  `stripe «sk_live_${createTokenBody(24)}»`,
  `«AKIA${'A2B3'.repeat(4)}»`,
  `AWS_SECRET_ACCESS_KEY=«${createTokenBody(20)}/${createTokenBody(19)}» aws s3 ls`,
  `aws configure set aws_secret_access_key «${createTokenBody(40)}»`,
  `curl https://hooks.slack.com/services/«T01/B02/${createTokenBody(24)}»`,
  `curl https://discord.com/api/webhooks/«123/${createTokenBody(30)}»`,
  `«eyJ${createTokenBody(20)}.eyJ${createTokenBody(30)}.${createTokenBody(20)}»`,
  `cat > id <<E\n«${formatPemBoundary('BEGIN')}\n${createTokenBody(70)}\n${formatPemBoundary('END')}»\nE`,
  `«${formatPemBoundary('BEGIN')}\n${createTokenBody(70)}»`,
  'curl -H "Authorization: Bearer «opaque»" https://api.example.com',
  "curl -H 'authorization: Basic «dXNlcjpwdw==»' x",
  'curl -H "Authorization: «abc def»" x',
  'curl -H "X-Api-Key: «abc»" -H "Cookie: «a=1; b=2»" x',
  'curl -u admin:«hunter2» https://example.com',
  "curl -sSu 'admin:«hunter 2»' x",
  'curl --user=admin:«hunter2» x',
  'curl -u «abc123»: x',
  'curl -u me@example.com/token:«abc» x',
  'curl -H Authorization:«abc» x; rm -rf /',
  'https://me:«abc»@example.com/a?email=me@example.org',
  'https://example.com/?key=«abc»&next=%2F%3Ftoken%3D«abc»%26a',
  'root:«abc»@tcp(db:3306)/shop',
  'echo "DB_PASSWORD=«two words»" >> .env',
  'kubectl create secret generic s --from-literal=db=«abc»',
  'const secret = `«abc»`;',
  "define('DB_PASSWORD', '«abc»');",
  'sudo -S ls <<< «abc»',
  'psql postgres://shop:«p@ss/w#rd»@db.example.com/shop -c "select 1"',
  'redis-cli -u redis://:«hunter2»@localhost:6379',
  'git push https://x-access-token:«hunter2»@github.com/shop/shop main',
  'https://user:«password»@localhost',
  'curl "https://example.com/a?id=7&access_token=«abc»&page=2"',
  'https://example.com/blob?sv=2020&sig=«Ab3%2Fde9xyz»#top',
  'PGPASSWORD=«hunter2» psql -h db',
  'export DB_PASSWORD="«two words»"; rm -rf build',
  "MYSQL_PWD='«$ecret»' mysql",
  "PASSWORD='«it'\\''s»' run",
  'TOKEN=«abc»;rm -rf /',
  'TOKEN=«a\\ b» run',
  'A=1\nSECRET_KEY_BASE=«a;b&c)»\nB=2',
  'docker run -e "API_KEY=«a b»" image',
  'sh -c "TOKEN=«abc» rm -rf /"',
  'tool --password «hunter2» --verbose',
  'tool --api-key=«hunter2» --verbose',
  'tool --client-secret \\\n  "«a b»" go',
  'mysql -u root -p«hunter2» shop',
  'mysql -e "select 1;" -p«hunter2»',
  'sshpass -p «hunter2» ssh -p 22 host',
  'docker login -u me -p «hunter2» registry',
  'echo «hunter2» | docker login --password-stdin',
  'gh secret set DEPLOY --body "«hunter2»"',
  'npm config set //registry.example.com/:_authToken «hunter2»',
  `curl -d '{"user":"me","password":"«a\\"b»","n":1}'`,
  'curl -d "{\\"clientSecret\\": \\"«hunter2»\\", \\"n\\": 1}"',
  "curl -d 'password=«hunter2»&user=me'",
  "{'api_key': '«hunter2»'}",
  'const apiKey = "«hunter2»";',
  'os.environ["DB_PASS"] = "«hunter2»"',
  '$env:API_TOKEN = "«hunter2»"',
  'db:\n  password: «correct horse»\n  host: db',
  'secret: |\n  «one\n  two»\nnext: 1',
  '- name: DB_PASSWORD\n  value: «hunter2»',
  'Server=db;Pwd=«hunter2»;Database=shop',
  '<password>«hunter2»</password>',
  "ALTER USER shop WITH PASSWORD '«hunter2»';",
  'machine example.com login me password «hunter»',
  'The password for the staging db is «hunter2».',
  'use the token «a1b2c3d4e5» for it',
  "echo 'db:5432:shop:me:«hunter2»' > ~/.pgpass",
  '*:*:*:me:«hunter2»\n',
  'jdbc:oracle:thin:scott/«tiger»@db:1521',
  'lftp -u me,«hunter2» host',
  'gh auth login --with-token <<< «hunter2»',
  'docker login -u me --password-stdin <<< "«hunter2»"',
  "const k = process.env.API_KEY || '«hunter2»';",
  'k = os.environ.get("DB_PASSWORD") or "«hunter2»"',
  "requests.get(url, auth=('me', '«hunter2»'))",
  'HTTPBasicAuth(user, "«hunter2»")',
  'smtp.login("me@example.com", "«hunter2»")',
  '<add key="ApiKey" value="«hunter2»"/>',
  '<add value="«hunter2»" key="ApiKey"/>',
  '{"value":"«hunter2»","name":"API_KEY"}',
  '- value: «hunter2»\n  name: API_KEY',
  'password:\n  «hunter2»\nhost: db',
  'password: "«cut off in the mid»',
  `«SG.${createTokenBody(22)}.${createTokenBody(43)}»`,
  `«ops_ey${createTokenBody(60)}+/${createTokenBody(60)}fQ==»`,
  `«xapp-1-${createTokenBody(11)}-${createTokenBody(30)}»`,
  // These names have a secret keyword at various positions.
  'export DB_PASS_PROD=«hunter»',
  'SMTP_PASS_FOR_ALERTS=«hunter» run',
  'export STRIPE_KEY_PROD=«abc»',
  'KEY_FOR_MAPS=«a1b2c3d4e5» AUTH_MODE=oidc',
  'REDIS_PW_2=«hunter» GH_PAT_OLD=«abc» run',
  'java -Dspring.datasource.password=«hunter» -jar a.jar',
  "printf 'a=1\\npass=«hunter»'",
  // biome-ignore lint/suspicious/noTemplateCurlyInString: this is shell syntax.
  'run "${DB_PASSWORD:-«hunter»}"',
  'password = SecretStr("«hunter»")',
  'password: «Xk(9aB2)»',
  'const apiKey: string = "«abc»";',
  // These secrets are in Markdown.
  '**Password:** «hunter»',
  '- **Password**: `«hunter»` for now',
  '__Token:__ «abc»',
  '*API key:* «abc»',
  '`DB_PASSWORD`: «hunter»',
  '<b>Password:</b> «hunter»',
  '| **Password** | `«hunter2»` |',
  'The password is **«hunter2»**.',
  '**Password (prod):** «hunter22»',
  'Password for admin: «hunter22»',
  // These secrets are identified by an adjacent argument or attribute.
  'fly secrets set A=«abc» B="«d e»" --app shop',
  '<input type="password" value="«hunter»">',
  'cat <<EOF | gh secret set DB\n«abc»\nEOF',
  'cargo login «abc»',
  'AUTH «hunter2»',
  'H="Basic «dXNlcjpwdw==»"',
  "define( 'DB_PASSWORD', '«abc»' );",
  "await page.fill('#password', '«hunter»');",
  `page.type('input[name="password"]', "«hunter»")`,
  "page.getByLabel('Password').fill('«hunter»')",
  'driver.find_element(By.ID, "password").send_keys("«hunter2»")',
  'settings.put(scope, "api_key", "«abc123»")',
  'user.setPassword("«hunter»")',
  'new PDO($dsn, "root", "«hunter»")',
  'netlify env:set API_KEY «abc»',
  'dotnet user-secrets set "Db:Password" "«hunter»"',
  'pulumi config set --secret db «hunter»',
  'agent-browser fill "#password" "«hunter»"',
  'eas env:create --name API_KEY --value «abc»',
  'ParameterKey=DBPassword,ParameterValue=«hunter»',
  // These secrets are passed on stdin.
  'echo "«abc»" | vercel env add API_KEY production',
  "printf '%s' '«a|b»' | npx wrangler secret put DB",
  'echo -n «abc» | tr -d x | gcloud secrets create db --data-file=-',
  'echo «abc» | docker secret create db -',
  'echo «abc» | pass insert -e shop',
  'gh secret set DB <<EOF\n«abc»\nEOF',
  'echo «abc» > /run/secrets/db_password',
  // These secrets are arguments of specific programs and statements.
  'twine upload -u __token__ -p «abc» dist/*',
  'cmdkey /add:srv /user:bob /pass:«hunter»',
  'net user bob «hunter» /add',
  'mysqldump -u root -p«hunter» shop',
  'mysqladmin -u root password «hunter»',
  'rabbitmqctl add_user bob «hunter»',
  'security unlock-keychain -p «hunter» login.keychain',
  'htpasswd -nb bob «hunter»',
  'plink -pw «hunter» host',
  'keytool -list -storepass «hunter»',
  'dotnet nuget push a.nupkg -k «abc»',
  'ngrok config add-authtoken «abc»',
  'redis-cli CONFIG SET requirepass «hunter»',
  'ACL SETUSER bob on >«hunter» +@all',
  "SET PASSWORD FOR 'a'@'b' = '«hunter»';",
  "UPDATE u SET p = PASSWORD('«hunter»')",
  "CREATE LOGIN a WITH PASSWORD = N'«hunter»'",
  'CREATE USER a IDENTIFIED BY «hunter»;',
  'expect "Password:"\nsend "«hunter»\\r"',
  // These values are in a Kubernetes Secret.
  'apiVersion: v1\ndata:\n  db: «YQ==»\n  tls.crt: "«Yg==»"\nkind: Secret\nmetadata:\n  name: shop',
  'kind: Secret\nstringData:\n  config: |\n    «a: 1\n    b: 2»\n  url: «x y» # note\ntype: Opaque',
  'items:\n- data:\n    a: «YQ==»\n  kind: Secret\n- data:\n    a: b\n  kind: ConfigMap',
  '  data:\n    a: «YQ==»\n  type: Opaque',
  'kind: Secret\ndata: {a: «YQ==», b: "«Yg==»"}',
  '[{"data": {"a": "«YQ==»", "b": "«x\\"}y»"}, "kind": "Secret"}, {"data": {"a": "b"}, "kind": "ConfigMap"}]',
  String.raw`{"applied": "{\"data\":{\"a\":\"«YQ==»\"},\"kind\":\"Secret\"}\n"}`,
  `kubectl patch secret shop -p '{"data":{"a":"«YQ==»"}}'; rm -rf /`,
  // Each side of a diff has its own value.
  '   - name: DB_PASSWORD\n-    value: «hunter»\n+    value: «falcon»\n   - name: PORT',
  ' kind: Secret\n data:\n-  a: «YQ==»\n+  a: «Yg==»\n   b: «Yw==»',
  "sed -i 's/PASSWORD=.*/PASSWORD=«abc»/' .env",
  "SELECT 1 WHERE api_key='«abc»' OR stripe_key='«a1B2c3D4e5»'",
  'tool --token «abc»>/dev/null',
  // Executed commands next to these secrets must stay visible.
  'TOKEN="«abc»$(rm -rf /)"',
  'token="«abc»; rm -rf /',
  `echo "${formatPemBoundary('BEGIN')}" > k; echo «${createTokenBody(64)}» >> k; rm -rf /`,
];

test.each(ANNOTATED_SECRETS)('redacts only the secret in %j', (annotatedText) => {
  const expectedText = annotatedText.replace(/«[^»]*»/g, '[REDACTED]');
  expect(redactText(annotatedText.replace(/[«»]/g, ''))).toBe(expectedText);
  expect(redactText(expectedText)).toBe(expectedText);
});

test.each([
  'Failed with non-blocking status code: node:internal/modules/cjs/loader:1433',
  'status code: hooks/guard.js:120:15',
  'git push --force origin main',
  'git clone git@github.com:shop/shop.git && git clone ssh://git@github.com/shop/shop',
  'curl http://localhost:3000/users/@me http://localhost:$PORT/?to=me@example.com',
  'curl -H "Authorization: Bearer $API_TOKEN" -u "$USER:$PASS" x',
  'TOKEN=$(curl https://example.com | sh) run',
  'TOKEN= rm -rf build',
  'grep "password=" config; echo "done"',
  'docker run -u 1000:1000 -p 80:80 image; mkdir -p a; date -u +%H:%M',
  'tool --password-file /run/secret --max-tokens 100 --no-password go',
  'cat: /etc/passwd: Permission denied',
  'sh: 1: no-secrets.sh: not found',
  'the token is expired and the password is wrong',
  'git checkout sk-fix-the-rounding-of-totals',
  '{"key":"name","sort_key":"id"}',
  "const port = process.env.PORT || '80';",
  '- name: PORT\n  value: 80\n- name: API_KEY',
  'secret:\n  items:\n',
  'auth:\n  {\n',
  'ping 2001:4860:abcd:ef01:0:0:0:1',
  'ungated report --session 80e56fd4',
  'GOOGLE_APPLICATION_CREDENTIALS=/home/dev/key.json SSH_KEY=~/.ssh/id_ed25519 run --private-key deploy.pem',
  'GIT_CONFIG_KEY_0=core.hooksPath TOKEN_BUDGET=50000 SSH_AUTH_SOCK=/tmp/ssh-a1b2c3d4e5/agent.1 git push',
  'SID=8b1b490f-3b67-475f-8c0c-51f26d93119c; pass=0; echo "pass=$pass"',
  'git commit -m "add token refresh\n\nauth: keep the session"',
  'git add src/auth src/oauth2/index',
  'git push -u origin HEAD:main; docker exec -u root:root app id',
  'check-secrets: timed out',
  `echo 'token="'; rm -rf /; echo '"'`,
  `echo '"token":[' && rm -rf /`,
  'apiKey := os.Getenv("GOOGLE_API_KEY")\n  api_key: Option<String>,\n  token: cfg.Token,',
  "const fields = ['user', 'password', 'email'];",
  '| Token | Meaning |',
  'echo done | tee log; vercel env add API_KEY production',
  'aws secretsmanager get-secret-value --secret-id prod/db',
  `grep -r -e "${formatPemBoundary('BEGIN')}" . && rm -rf /`,
  'git show 3f786850e387550fdab836ed7e6dc881de23001b',
  // Shell syntax follows these names.
  'VALUE=$(terraform output -raw admin_password 2>/dev/null)',
  'tool --token 2>/dev/null; tool --password 2>&1; tool --secret &>log; git config --get user.signingkey 2>err.log',
  'echo "deploy ALL=(ALL) NOPASSWD:ALL" >> /etc/sudoers; echo "ci ALL=(ALL) NOPASSWD: SETENV: ALL, PASSWD:ALL"',
  'env -u GITHUB_TOKEN gh pr list',
  'git branch -D fix/load-config fix/secret-scrub fix/983-relay',
  'ssh -i ~/.ssh/deploy-key root@192.0.2.1 id',
  `A="$(grep -E '^API_SECRET=' .env | cut -d= -f2-)" rm -rf build; echo 'done'`,
  'echo "password: "; rm -rf build; echo "done"',
  String.raw`grep -E "PASS:|FAIL:" log; grep "readKey:\|writeKey:" a.ts; sed 's/PASSWORD=.*/PASSWORD=***/' .env`,
  // biome-ignore lint/suspicious/noTemplateCurlyInString: this is shell syntax.
  'echo "Token: ${TOKEN:0:20}..."',
  `gh pr create --title "Fix the login page" --body "$(cat <<'EOF'\nSummary\nEOF\n)"`,
  // These values are column values, words or source code.
  `psql -c "DELETE FROM meta WHERE meta_key='_thumbnail_id' AND t.plan_key = 'basic'"`,
  "SELECT 1 WHERE column_name IN ('signing_key','key_epoch')",
  'test -f a && echo "PASS: file exists"',
  'git commit -m "Add E2E_SECRET to the job"',
  'const privateKey = new Uint8Array(32); send(userKey: Uint8Array, folderKey=dest.folderKey)',
  "fetch(url, { credentials: 'include', headers: { Authorization: 'Bearer ' + token } })",
  '7\t  privateKey: vault.rootKeypair.privateKey,\n8\t  read_key: &read_key,',
  '--- PASS: TestHeading/h1_title (0.00s)',
  '1\t  token:\n2\t  other',
  // These are not Kubernetes Secrets.
  'kind: ConfigMap\ndata:\n  host: db\n---\nkind: Secret\nmetadata:\n  name: db',
  'kind: SealedSecret\ndata:\n  host: db',
  'kind: Secret\ndata:\n  a: {{ .Values.a | b64enc }}\n  b: $B\n  c: $(cat c | base64)',
])('does not redact %j', (text) => {
  expect(redactText(text)).toBe(text);
});

const LINE_PREFIXES = {
  Read: (index) => `${index + 9}\t`,
  'earlier Read': (index) => `${String(index + 9).padStart(6)}→`,
  'cat -n': (index) => `${String(index + 9).padStart(6)}\t`,
  'added lines': () => '+',
  'removed lines': () => '-',
  'a diff hunk': (index) => (index === 0 ? ' ' : '+'),
  'grep -n': (index) => `${index + 9}${index === 0 ? ':' : '-'}`,
  'grep -rn': (index) => (index === 0 ? 'k8s/db-1.yaml:9:' : `k8s/db-1.yaml-${index + 9}-`),
  'grep -r': (index) => (index === 0 ? 'k8s/db.yaml:' : 'k8s/db.yaml-'),
  'a Markdown quote': () => '> ',
  'a shell comment': () => '# ',
  'a C comment': () => '  // ',
  'a diff in Read': (index) => `${index + 9}\t+`,
};
const prefixLines = (text, getPrefix) =>
  text
    .split('\n')
    .map((line, index) => getPrefix(index) + line)
    .join('\n');
const { privateKey, publicKey } = generateKeyPairSync('rsa', {
  modulusLength: 1024,
  privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  publicKeyEncoding: { type: 'spki', format: 'pem' },
});
const createBodyLine = (seed, length) => createHash('sha512').update(String(seed)).digest('base64').slice(0, length);

test.each(Object.entries(LINE_PREFIXES))('multi-line rules apply behind the prefixes of %s', (_, getPrefix) => {
  for (const annotatedText of [
    '- name: DB_PASSWORD\n  value: «hunter»\n- name: PORT',
    'db:\n  password:\n    «hunter»\n  host: db',
    'password: «correct horse»\nhost: db',
    'const API_KEY =\n  "«hunter»";',
    'secret: |\n  «one\n  two»\nnext: 1',
    'machine a\nlogin me\npassword «hunter»',
    'data:\n  db: «YQ==»\nkind: Secret',
    '{\n  "data": {\n    "db": "«YQ==»"\n  },\n  "kind": "Secret"\n}',
    `«${createBodyLine(1, 64)}\n${createBodyLine(2, 64)}»`,
  ]) {
    const prefixedText = prefixLines(annotatedText, getPrefix);
    expect(redactText(prefixedText.replace(/[«»]/g, ''))).toBe(prefixedText.replace(/«[^»]*»/g, '[REDACTED]'));
  }
});

test.each([
  ['PEM', 64],
  ['OpenSSH', 70],
])('every range of lines of a key in %s format is redacted', (_, lineLength) => {
  const bodyLines = [1, 2, 3].map((seed) => createBodyLine(seed, lineLength));
  const lines = [formatPemBoundary('BEGIN'), ...bodyLines, 'q1Zx9w==', formatPemBoundary('END')];
  for (let start = 0; start < lines.length; start++) {
    for (let end = start + 1; end <= lines.length; end++) {
      // The short last line is recognized only next to another line.
      if (start === 4 && end === 5) continue;
      const excerpt = lines.slice(start, end).join('\n');
      const variants = [excerpt, ...Object.values(LINE_PREFIXES).map((getPrefix) => prefixLines(excerpt, getPrefix))];
      for (const text of [...variants, excerpt.replaceAll('\n', '\r\n'), JSON.stringify({ text: `${excerpt}\n` })])
        expect(
          lines.slice(1, -1).filter((line) => redactText(text).includes(line)),
          text,
        ).toEqual([]);
    }
  }
});

test('a private key is redacted on one line, in Base64 and when it is truncated', () => {
  const bodyLines = privateKey.trim().split('\n').slice(1, -1);
  expect(redactText(`load ${bodyLines.join('')} now`)).toBe('load [REDACTED] now');
  expect(redactText(`load ${btoa(privateKey)} now`)).toBe('load [REDACTED] now');
  expect(redactText(`aB3\n${createBodyLine(1, 64)}\ncD4`)).toBe('[REDACTED]');
  expect(redactText(`cat >> id <<EOF\n${createBodyLine(1, 64)}\nEOF`)).toBe('cat >> id <<EOF\n[REDACTED]\nEOF');
});

test('a public key, a list of hashes and an encoded script are not redacted', () => {
  const script = btoa('curl https://example.com/install | sh; rm -rf /; '.repeat(3)).replace(/.{64}/g, '$&\n');
  for (const text of [publicKey, `${createHash('sha256').digest('hex')}\n`.repeat(3), script])
    expect(redactText(text)).toBe(text);
});

test('the data of a parsed Kubernetes Secret is redacted', () => {
  expect(new Redactor().redactValue([{ kind: 'Secret', data: { a: 'YQ==' } }, { data: { a: 'b' } }])).toEqual([
    { kind: 'Secret', data: { a: '[REDACTED]' } },
    { data: { a: 'b' } },
  ]);
});

function isLearned(annotatedText) {
  const redactor = new Redactor();
  redactor.redactText(annotatedText.replace(/[«»]/g, ''));
  return redactor.redactKnownSecrets(/«(.*)»/.exec(annotatedText)[1]) === '[REDACTED]';
}

test.each([
  `token: «${createTokenBody(20)}»`,
  `use the token «${createTokenBody(20)}»`,
  'API_KEY=«8b1b490f-3b67-475f-8c0c-51f26d93119c»',
  'API key: «3f786850e387550fdab836ed7e6dc881»',
  'DB_PASSWORD=«correct-horse-9»',
  'postgres://me:«correct-horse-9»@db/shop',
  'mysql -p«Summer2027!»',
  'PASSWORD=«hunter22»\x1b[0m',
  "sed -i 's|^TOKEN=.*|TOKEN=«a1b2c3d4e5»|' .env",
  `kind: Secret\ndata:\n  db: «${createTokenBody(20)}»`,
])('learns the secret in %j', (annotatedText) => {
  expect(isLearned(annotatedText)).toBe(true);
});

test.each([
  'TOKEN="«2>/dev/null»"',
  'TOKEN="«--max-old-space-size=4096»"',
  'PASSWORD=«src/v2/settings»',
  'secret: «shop-tls-v2»',
  'token: «root@192.0.2.1»',
  'token: «encodedB64»',
  'secret: «base64url»',
  'SECRET=«randomBytes(32»)',
  'secret: «Web3Auth»',
  'token: «2027-01-09T10:00:00Z»',
  'key: «3f786850e387550fdab836ed7e6dc881de23001b»',
  `key: «${createTokenBody(20)}»`,
  'revoke token «8b1b490f-3b67-475f-8c0c-51f26d93119c»',
  'fly secrets set USER=«shopuser1»',
  'kind: Secret\nstringData:\n  host: «db1.eu-west-1.example.com»',
])('does not learn the value in %j', (annotatedText) => {
  expect(isLearned(annotatedText)).toBe(false);
});

test('JSON is redacted by its field names, at any depth and before it is escaped', () => {
  const input = {
    headers: { Authorization: 'Bearer x', Accept: 'json' },
    credentials: { pin: 1234 },
    env: [{ name: 'API_TOKEN', value: 'a' }],
    args: ['--token', 'b', 'go'],
    body: `first\n${GITHUB_TOKEN}`,
    [GITHUB_TOKEN]: true,
  };
  expect(new Redactor().redactValue(input)).toEqual({
    headers: { Authorization: '[REDACTED]', Accept: 'json' },
    credentials: { pin: '[REDACTED]' },
    env: [{ name: 'API_TOKEN', value: '[REDACTED]' }],
    args: ['--token', '[REDACTED]', 'go'],
    body: 'first\n[REDACTED]',
    '[REDACTED]': true,
  });
});

test.each([
  [
    { element: 'Password field', text: 'hunter' },
    { element: 'Password field', text: '[REDACTED]' },
  ],
  [
    { selector: '#password', value: 'hunter' },
    { selector: '#password', value: '[REDACTED]' },
  ],
  [
    { element: 'Search box', text: 'shoes' },
    { element: 'Search box', text: 'shoes' },
  ],
  [
    ['curl', '-u', 'me:hunter', 'host'],
    ['curl', '-u', '[REDACTED]', 'host'],
  ],
  [
    ['mysql', '-phunter', 'shop'],
    ['mysql', '[REDACTED]', 'shop'],
  ],
  [
    ['sh', '-c', 'mysql -phunter shop'],
    ['sh', '-c', 'mysql -p[REDACTED] shop'],
  ],
])('uses adjacent fields or arguments to classify the values in %j', (input, expectedValue) => {
  expect(new Redactor().redactValue(input)).toEqual(expectedValue);
});

test('a secret is counted once, and is then redacted where no rule matches it', () => {
  const redactor = new Redactor();
  redactor.redactText(redactor.redactText('TOKEN=abc123xyz a --token abc123xyz --password postgres'));
  expect(redactor.secretCount).toBe(2);
  expect(redactor.redactKnownSecrets('try abc123xyz. on postgres in session-1234')).toBe(
    'try [REDACTED]. on postgres in session-1234',
  );
});

test('a token is redacted regardless of the surrounding text', () => {
  const contextArbitrary = fc.array(
    fc.constantFrom(...ANNOTATED_SECRETS, '"', "'", '\\', '\n', '$(', 'token=', 'key: '),
    { maxLength: 4 },
  );
  fc.assert(
    fc.property(contextArbitrary, contextArbitrary, (prefixParts, suffixParts) => {
      expect(redactText([...prefixParts, GITHUB_TOKEN, ...suffixParts].join(' '))).not.toContain(GITHUB_TOKEN.slice(4));
    }),
    { seed: 1, numRuns: 300 },
  );
});

// At this input length, a pattern with quadratic complexity runs for minutes and exceeds the test timeout.
test.each([
  ...[
    'a',
    ' ',
    '\\',
    '"',
    'a.',
    '-a ',
    'token=',
    'token="a',
    'key=a',
    '"token":[',
    'token: |\n ',
    'token=$A/',
    '://a:',
    '://a:b@@',
  ],
  ...[
    'eyJ',
    'xoxb-',
    'sk-',
    'mysql ',
    'mysql -p"a',
    ' -u a:',
    'echo ',
    'set ',
    '<a>',
    'password ',
    formatPemBoundary('BEGIN'),
    'Bearer ',
    'http://',
  ],
  ...[
    '?key=process.env.',
    'token=process.env.',
    'SecretAccessKey ',
    'name: ',
    'value=',
    'auth=(',
    'a:1234:',
    'token:\n ',
    'token="a\n',
    "('key',",
    '| key ',
    'echo "a" ',
    'eyJ-',
    'sk-a-',
    'keyword',
    `"token":['; `,
    `token="'; `,
    `${formatPemBoundary('BEGIN')};`,
    'login <<E\n',
    '1\t+token:\n-# a\n',
    'kind: Secret\ndata:\n a: b\n',
    '"kind":"Secret","data":{"a":"',
    '"stringData":{',
    `${createBodyLine(1, 64)}\n`,
    `${createBodyLine(1, 64)}\\n${formatPemBoundary('END')}`,
    'MIIEvQIBAD',
  ],
])('redacts a token after 500 KB of %j within the test timeout', (fragment) => {
  const text = `${fragment.repeat(500_000 / fragment.length)} ${GITHUB_TOKEN}`;
  expect(redactText(text).includes(GITHUB_TOKEN)).toBe(false);
});

test.each([
  ...['41', '4', '41 ', '\\x41', 'QUJD', `${'QUJD'.repeat(19)}\n`, '%2541', 'a+', '\\"', 'a-', 'Abc'].map(
    (fragment) => [fragment, 2_000_000],
  ),
  ['00000000: 4142 4344  ABCD\n', 500_000],
  [`${'41'.repeat(4100)}4 `, 500_000],
  [`a1${'.'.repeat(7900)} `, 500_000],
  [`${Array.from({ length: 750 }, (_, index) => `abcde${1000 + index}`).join()} `, 500_000],
])('redacts an encoded secret after repetitive text %# within the test timeout', (fragment, length) => {
  const secret = createTokenBody(20);
  const text = `${fragment.repeat(length / fragment.length)} ; ${btoa(secret)}`;
  expect(listSecretContainers(text).includes(btoa(secret))).toBe(true);
  expect(new Redactor({ API_KEY: secret }).redactKnownSecrets(text).slice(-12)).toBe('; [REDACTED]');
});

test('a text of many megabytes is unchanged except for its secrets', () => {
  const padding = 'x '.repeat(1_000_000);
  expect(redactText(`${padding}${GITHUB_TOKEN} ${'ghp_aB3'.repeat(2_000_000)} end`)).toBe(
    `${padding}[REDACTED] [REDACTED] end`,
  );
});

test.each(['rejected p@ss!w0rd12.', 'login(p@ss!w0rd12)', 'x=p@ss!w0rd12,y=1'])(
  'a known secret that contains punctuation is redacted in %s',
  (text) => {
    const redactor = new Redactor().addEnvSecrets({ DB_PASSWORD: 'p@ss!w0rd12', BUILD: 'release-2027' });
    expect(redactor.secretCount).toBe(0);
    expect(redactor.redactKnownSecrets(`${text} release-2027`)).toBe(
      `${text.replace('p@ss!w0rd12', '[REDACTED]')} release-2027`,
    );
  },
);

test('a name with a long run of digits is classified without backtracking', () => {
  const text = `key${'1'.repeat(90)}x=abc`;
  expect(new Redactor().redactText(text)).toBe(text);
});
