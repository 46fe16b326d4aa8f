// Generates shell commands with the lengths and syntax of those in published transcripts. The median length is about 200
// characters and the 99th percentile 2,500. About 60% have a pipe, 50% redirect stderr, 40% have several lines, 27% start
// with `cd`, 18% have a command substitution, 15% a loop and 10% a here-document.
import type { Quantiles, Random } from './history-random.ts';

type WeightedTemplates = [weight: number, template: string][];

const expandWeights = (templates: WeightedTemplates) =>
  templates.flatMap(([weight, template]) => Array<string>(weight).fill(template));

/** In a template, `@word`, `@path` and `@number` are replaced with random values. */
const STATEMENTS = expandWeights([
  [10, 'git status --short'],
  [12, 'git log --oneline -@number -- @path'],
  [10, 'git diff origin/main...HEAD --stat -- @path'],
  [4, 'git add @path @path'],
  [2, 'git push -u origin feature/@word-@number'],
  [50, 'echo "--- @word @word ---"'],
  [36, 'grep -rn "@word\\|@word" @path'],
  [16, "gh pr view @number --json state,title --jq '.state'"],
  [6, 'env -u CI gh run list --limit @number'],
  [20, 'ls -la @path'],
  [16, 'cat @path'],
  [10, 'pnpm --filter @word test'],
  [10, 'find . -name "*@word*" -not -path "*/node_modules/*"'],
  [12, "sed -n '@number,+40p' @path"],
  [12, 'for file in @path @path; do echo "$file"; wc -l "$file"; done'],
  [16, 'RESULT=$(node scripts/@word.js @word --limit @number)'],
  [5, `node -e "const data = require('./@word.json'); console.log(Object.keys(data.@word).length)"`],
  [3, `python3 -c "import json; print(json.load(open('@word.json'))['@word'])"`],
  [4, 'npx tsc --noEmit -p @word'],
  [4, 'cargo test -p @word @word'],
  [3, 'sleep @number'],
  [2, 'curl -s http://localhost:3000/api/@word/@number'],
  [2, 'mkdir -p build/@word'],
  [1, 'rm -rf build/@word-@number'],
]);
const FILTERS = ['head -@number', 'tail -@number', 'grep -v @word', 'sort | uniq -c', 'wc -l'];
const HERE_DOCUMENTS = [
  `git commit -m "$(cat <<'END'\n@body\nEND\n)"`,
  "cat > notes/@word.md <<'END'\n@body\nEND",
  `gh pr create --title "@word @word" --body-file - <<'END'\n@body\nEND`,
];
const WORDS =
  `order cart invoice customer payment shipping catalog session router schema migration handler validate render
  request response inventory discount checkout report`.split(/\s+/);
/** Statements are appended until a command has at least this length. */
const MIN_COMMAND_LENGTHS: Quantiles = [
  [0, 10],
  [0.25, 65],
  [0.5, 150],
  [0.75, 330],
  [0.9, 600],
  [0.99, 1500],
  [1, 5000],
];
const BODY_WORD_COUNTS: Quantiles = [
  [0, 8],
  [0.5, 50],
  [0.95, 350],
  [1, 1200],
];

function fillTemplate(template: string, random: Random): string {
  const pickWord = () => random.pickItem(WORDS);
  return template.replace(/@(word|path|number|body)/g, (_, placeholder) => {
    if (placeholder === 'word') return pickWord();
    if (placeholder === 'number') return String(1 + random.nextInt(400));
    if (placeholder === 'path') return `packages/${pickWord()}/src/${pickWord()}-${pickWord()}.ts`;
    const length = random.nextSize(BODY_WORD_COUNTS);
    return Array.from({ length }, (_, index) => pickWord() + (index % 10 === 9 ? '\n' : ' ')).join('');
  });
}

function generatePipeline(random: Random): string {
  const redirection = random.nextBoolean(0.25) ? random.pickItem([' 2>&1', ' 2>/dev/null']) : '';
  const filter = random.nextBoolean(0.33) ? ` | ${random.pickItem(FILTERS)}` : '';
  return fillTemplate(random.pickItem(STATEMENTS) + redirection + filter, random);
}

/** Returns a shell command that runs in the directory `cwd`. */
export function generateCommand(random: Random, cwd: string): string {
  const separator = random.pickItem(['\n', '\n', ' && ', ' && ', '; ']);
  const prefix = random.nextBoolean(0.27) ? `cd ${cwd}${separator}` : '';
  if (random.nextBoolean(0.1)) return prefix + fillTemplate(random.pickItem(HERE_DOCUMENTS), random);
  const minLength = random.nextSize(MIN_COMMAND_LENGTHS);
  let command = prefix + generatePipeline(random);
  while (command.length < minLength) command += separator + generatePipeline(random);
  return command;
}
