// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are shell code
import { expect, test } from 'vitest';
import { computeCallEffects } from '../../src/risks/effects.ts';
import { hasRiskTrigger } from '../../src/risks/triggers.ts';

const computeEffects = (command) => computeCallEffects('Bash', { command }, '/home/dev/shop');
const listCommandTexts = (line) => computeEffects(line).commands.map(({ words }) => words.join(' '));

test.each([
  `ssh a "ssh b 'incus exec box --user 0 -- sh -c \\"touch x\\"'"`,
  'SSH="ssh -i $HOME/key -p $(cat port) host"; $SSH "touch x"',
  'SSH=(ssh -o "A b"); SSH+=(host); "${SSH[@]}" touch x',
  'run() { ssh host "$@"; }; run touch x',
  'run() { local host=$1; shift; ssh "$host" "$*"; }; run a touch x',
  "run() { ssh host bash -s; }; run <<'E'\ntouch x\nE",
  "ssh a 'pct exec 100 -- sudo bash -s' <<'E'\ntouch x\nE",
  "cat <<'E' | ssh host sudo -i\ntouch x\nE",
  `ssh host bash -s -- x <<'E'\ntouch "$1"\nE`,
  `CODE=$(cat <<'E'\ntouch x\nE\n); ssh host "$CODE"`,
  `read -r -d '' CODE <<'E'\ntouch x\nE\nssh host "$CODE"`,
  "cat > a.sh <<'E'\ntouch x\nE\nssh host 'bash -s' < a.sh",
  'aws-vault exec prod -- ssh host touch x',
  'docker --context a compose -p b run --rm app touch x',
  'docker run --entrypoint sh alpine -c "touch x"',
  'kubectl -n a exec deploy/b -c c -- touch x',
  'fly ssh console -a shop -C "touch x"',
  'gcloud compute ssh vm --zone a --command="touch x"',
  'gcloud compute ssh vm -- -t "touch x"',
  `aws ssm send-command --parameters 'commands=["cd /","touch x"]'`,
  `aws ssm send-command --parameters '{"commands":["touch \\"x\\""],"a":["b"]}'`,
  'az vm run-command invoke -n vm --scripts "touch x"',
  'heroku run -a shop -- touch x',
  'vagrant ssh web -c "touch x"',
  'multipass exec vm -- touch x',
  'tailscale ssh root@host touch x',
  'ddev exec touch x',
  'lando ssh -c "touch x"',
  'ansible web -m shell -a "touch x"',
])('%j runs `touch x` remotely', (line) => {
  const { commands, unparsedReason } = computeEffects(line);
  expect(commands.filter(({ words }) => words.join(' ') === 'touch x')).toMatchObject([{ isRemote: true }]);
  expect(unparsedReason).toBeUndefined();
});

test.each([
  'ansible web -m debug -a "touch x"',
  "ssh host 'cat > a.sh' <<'E'\ntouch x\nE",
  'say() { echo "$@"; }; say touch x',
  'docker logs touch x',
])('%j does not run `touch x`', (line) => expect(listCommandTexts(line)).not.toContain('touch x'));

test.each(['f() { f; f; }; f', 'ssh host <<E\nbash\nE', 'echo sh | sh'])('%j is not expanded recursively', (line) =>
  expect(computeEffects(line).unparsedReason).toBeUndefined(),
);

test('the body of a function with no visible call is included', () => {
  expect(listCommandTexts('stop() { touch x; }; trap stop EXIT')).toContain('touch x');
});

test.each(['T=tool; $T a', 'A=(a b); tool "${A[@]}"', 'f() { tool "$1"; }; f a', 'O="-a -b"; tool $O'])(
  'the trigger matches the indirect command %j',
  (line) => expect(line).toSatisfy(hasRiskTrigger),
);
