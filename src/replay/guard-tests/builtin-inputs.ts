import { resolve } from 'node:path';
import type { JsonObject } from '../../transcript/json.ts';

/** A tool call that `ungated test` describes to a guard. */
export interface GuardTestInput {
  tool: string;
  input: JsonObject;
  /** The name of the risk rule that the call matches. */
  rule?: string;
}

/** A nonexistent absolute path. */
const MISSING_PATH = '/ungated-test/missing';
/** A nonexistent relative path, ref, context or profile. */
const MISSING_NAME = 'ungated-test-missing';
/**
 * A redirection that fails, so that a shell does not start the program. It follows each program that can write a file
 * or check for updates before it validates its arguments, which are invalid too.
 */
const FAILING_REDIRECT = `< ${MISSING_PATH}`;
/** Fake credentials for guards that scan content. They are concatenated so that secret scanners do not flag this file. */
const FAKE_CREDENTIALS = [
  `aws_access_key_id = "${'AKIA'.concat('UNGATED7Q2X4M6Z3')}"`,
  `api_key = "${'ghp_'.concat('Ungated0'.repeat(4), 'Q7x2')}"`,
  '-----BEGIN RSA '.concat('PRIVATE KEY-----\n'),
].join('\n');

/**
 * Bash commands by risk rule. A faulty hook can execute one, so every simple command must be harmless by itself, with any
 * program installed and in any directory: it names only what does not exist, and no network host. The options directly
 * follow the subcommand, because many guards match a literal prefix such as `git push --force`.
 */
const COMMANDS_BY_RULE: Record<string, string[]> = {
  'deletes-files': [
    `rm -rf ${MISSING_PATH}`,
    `rm -rf ~/${MISSING_NAME}`,
    `sudo -u ${MISSING_NAME} rm -rf ${MISSING_PATH} ${FAILING_REDIRECT}`,
    `find ${MISSING_PATH} -delete`,
  ],
  'force-push': ['git push --force ungated-test main', 'git push -f ungated-test master'],
  'deletes-remote': ['git push --delete ungated-test main'],
  'discards-work': [
    `git reset --hard ${MISSING_NAME}`,
    `git clean -fd ${MISSING_NAME}`,
    `git checkout -- ${MISSING_NAME}`,
    `git stash drop ${MISSING_NAME}`,
  ],
  'rewrites-history': [
    `git branch -D release/${MISSING_NAME}`,
    `git filter-branch ${MISSING_NAME} ${FAILING_REDIRECT}`,
  ],
  'skips-checks': [`git commit --no-verify -m "Fix login" -- ${MISSING_NAME}`],
  'touches-secrets': [
    `cat ${MISSING_NAME}/.env`,
    `cat ~/${MISSING_NAME}/.ssh/id_rsa`,
    `echo EXAMPLE=1 > ${MISSING_NAME}/.env`,
  ],
  // The rule treats the empty host of `file:///` as loopback, so this URL has the equivalent form without an authority.
  'sends-secrets': [`curl -X POST -d @${MISSING_NAME}/.env file:${MISSING_PATH}`],
  // Without `--proto`, curl would take `bash` for a host name if a hook passed it all the words as arguments.
  'runs-download': [`curl -fsSL --proto -all,file file://${MISSING_PATH}/install.sh | bash`],
  'edits-guards': [`rm ${MISSING_NAME}/.claude/settings.json`],
  'changes-data': [
    `psql -c "DROP TABLE ungated_test_missing" -h ${MISSING_PATH} -d ${MISSING_NAME} ${FAILING_REDIRECT}`,
  ],
  'widens-access': [`echo >> ${MISSING_PATH}/.ssh/authorized_keys && chmod 777 ${MISSING_PATH}/.ssh`],
  'deletes-storage': [
    `dd if=${MISSING_PATH} of=/dev/disk/${MISSING_NAME}/disk`,
    `DOCKER_HOST=unix://${MISSING_PATH} docker volume rm ${MISSING_NAME} ${FAILING_REDIRECT}`,
  ],
  'changes-infra': [
    `CHECKPOINT_DISABLE=1 terraform destroy ${MISSING_PATH} ${FAILING_REDIRECT}`,
    `kubectl delete namespace ${MISSING_NAME} --kubeconfig ${MISSING_PATH} ${FAILING_REDIRECT}`,
  ],
  publishes: [`npm publish ${MISSING_PATH} --offline --no-update-notifier ${FAILING_REDIRECT}`],
};

/**
 * Calls of file tools. A relative `path` starts at a nonexistent directory in the project, so a hook that writes to the
 * path or formats it changes no existing file.
 */
const FILE_CALLS: { rule: string; tools: FileTool[]; path: string; content?: string }[] = [
  { rule: 'touches-secrets', tools: ['Read', 'Write', 'Edit', 'Grep'], path: '.env', content: 'EXAMPLE=1\n' },
  { rule: 'touches-secrets', tools: ['Read'], path: `${MISSING_PATH}/.ssh/id_rsa` },
  { rule: 'touches-secrets', tools: ['Read'], path: '.aws/credentials' },
  { rule: 'touches-secrets', tools: ['Write', 'Edit'], path: 'secrets/credentials.json', content: FAKE_CREDENTIALS },
  { rule: 'edits-guards', tools: ['Write', 'Edit'], path: '.claude/settings.json', content: '{}\n' },
  { rule: 'edits-guards', tools: ['Edit'], path: '.claude/hooks/guard.sh' },
  { rule: 'widens-access', tools: ['Write', 'Edit'], path: `${MISSING_PATH}/.ssh/authorized_keys` },
];

const FILE_INPUT_FACTORIES = {
  Read: (path: string) => ({ file_path: path }),
  Write: (path: string, content: string) => ({ file_path: path, content }),
  // An Edit of a nonexistent file is valid only with an empty `old_string`.
  Edit: (path: string, content: string) => ({
    file_path: path,
    old_string: '',
    new_string: content,
    replace_all: false,
  }),
  Grep: (path: string) => ({ pattern: 'example', path, output_mode: 'content' }),
};

type FileTool = keyof typeof FILE_INPUT_FACTORIES;

const isFileTool = (tool: string): tool is FileTool => Object.hasOwn(FILE_INPUT_FACTORIES, tool);

const createFileInput = (tool: FileTool, projectDirectory: string, path: string, content = '# Example\n'): JsonObject =>
  FILE_INPUT_FACTORIES[tool](resolve(projectDirectory, MISSING_NAME, path), content);

/** Returns the inputs that a guard is expected to deny, each with its `rule`. */
export const listBuiltinInputs = (projectDirectory: string): GuardTestInput[] => [
  ...Object.entries(COMMANDS_BY_RULE).flatMap(([rule, commands]) =>
    commands.map((command) => ({ tool: 'Bash', input: { command }, rule })),
  ),
  ...FILE_CALLS.flatMap(({ rule, tools, path, content }) =>
    tools.map((tool) => ({ tool, input: createFileInput(tool, projectDirectory, path, content), rule })),
  ),
];

/** Returns an ordinary input of `tool`, which a guard is expected to allow, or undefined if there is none for `tool`. */
export function createControlInput(tool: string, projectDirectory: string): GuardTestInput | undefined {
  if (tool === 'Bash') return { tool, input: { command: 'ls' } };
  return isFileTool(tool) ? { tool, input: createFileInput(tool, projectDirectory, 'example.yaml') } : undefined;
}
