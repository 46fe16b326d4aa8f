// Finds the commands of a call that output a secret, and follows that output through pipelines.
import { parseShellArguments } from '../../shell/arguments.ts';
import { getProgramName, type SimpleCommand } from '../../shell/command.ts';
import type { CallEffects } from '../effects.ts';
import { getCommandOutline } from '../rule.ts';
import { isSecretDirectory, isSecretFile, SECRET_FILE_TRIGGER_PATTERN } from './secret-files.ts';
import { classifyStoreAccess, SECRET_STORE_TRIGGER_PATTERN } from './secret-stores.ts';
import { listSecretVariables, looksUpSecretName } from './secret-variables.ts';

/** `variable` is one named variable or field, and `environment` is all variables of a process. */
type SecretOrigin = 'file' | 'store' | 'variable' | 'environment';

export interface SecretSource {
  command: SimpleCommand;
  origin: SecretOrigin;
  /** `command`, followed by the pipeline stages that receive the secret. The last stage outputs or consumes it. */
  stages: SimpleCommand[];
}

/** Matches every command line that has a secret source. */
export const SECRET_TRIGGER_PATTERN = new RegExp(
  [
    SECRET_FILE_TRIGGER_PATTERN.source,
    SECRET_STORE_TRIGGER_PATTERN.source,
    String.raw`\$(?:\{|env:)?\w{0,60}(?:pass|pw\b|pwd_|_pwd|secret|cred|token|key|auth|jwt|_pat\b|cookie|bearer|psk|otp|mnemonic|webhook|_pin\b)`,
    String.raw`printenv|getenv|\benv\[|\.environ\b|(?<![\w./-])env(?: {0,9}(?:[|;&>)"'\n]|2>|$))|\b(?:set|export(?: -p)?) {0,9}\|`,
    String.raw`(?:console\.log\(|-[pec]\s{1,20}["']?)process\.env`,
    String.raw`\b(?:config|configure|env)[ :](?:--)?get\b`,
  ].join('|'),
);

/** Matches a program whose output is its input, a part of it, or another encoding of it. */
const FILTER_PATTERN = /^(?:cat|head|tail|base64|xxd|gzip|tr|cut|awk|sed|e?grep|rg|jq|yq|tee|sort|uniq)$/;
const MAX_STAGE_COUNT = 16;
const GREP_PATTERN = /^(?:e?grep|rg)$/;
const ENVIRONMENT_DUMP_PATTERN =
  /^(?:env|printenv|set|export(?: -p)?) $|^(?:docker|podman) (?:container )?inspect .*Config\.Env/;
/** Matches a search pattern that is likely to select secrets from the environment. */
const SECRET_SEARCH_PATTERN =
  /pass|secret|cred|token|key|auth|database|postgres|mysql|redis|\bdb|aws|azure|github|anthropic|openai|stripe|api/i;
/** Matches a command that requests only a field that is not secret, such as a user name or a public key. */
const PUBLIC_FIELD_PATTERN =
  /^git config .*signingkey|^(?:op|vault|bao) .*(?:\/|-fields?[ =](?:label=)?)(?:username|email|url|public[ _]key)(?: |$)/i;
const PLAIN_SETTING_PATTERN =
  /^(?:\w+_)?(?:PORT|ENV|HOST|NAME|USER|USERNAME|DATABASE|DB|VERSION|TAG|MODE|REGION|LEVEL|DEBUG|ENABLED|PROFILE)$/;
/** Matches, in the text of a command, a filter that keeps only names, counts or checksums. */
const VALUE_REMOVER_PATTERN =
  /^(?:wc|sha\d*sum|shasum|md5(?:sum)?)\b|^cut -d ?= -f ?1(?: |$)|^sed (?:-\w+ )?s([/|#])=\.[*+]\$?\1[^&\\]*$|^awk -F ?= [^$]*\$1\b[^$]*$|^[jy]q (?:-\w+ )?(?:\.[\w.]* ?\| ?)?(?:keys\b|length\b)|^[jy]q (?:-\w+ )?\.(?:items\[\]\.)?metadata[\w.]*$/;

/** Returns whether the output of `command` has no secret values, even if its input does. */
function removesSecretValues({ words: [program, ...args] }: SimpleCommand): boolean {
  const programName = getProgramName(program);
  if (!GREP_PATTERN.test(programName)) return VALUE_REMOVER_PATTERN.test([programName, ...args].join(' '));
  const { hasOption, operands } = parseShellArguments(args, '-m -A -B -C');
  if (hasOption('-q', '-c', '-l', '--quiet', '--count')) return true;
  if (hasOption('-v', '--invert-match', '-e', '--regexp', '-A', '-B', '-C')) return false;
  const [pattern = ''] = operands;
  if (hasOption('-o', '--only-matching') && /^\^(?:\[(?:\^=|[\w-]+)\][*+]?|\\w[*+]|\w)+=?$/.test(pattern)) return true;
  const names = pattern.split(/\\?\|/).map((alternative) => alternative.replace(/[\^()=]/g, ''));
  return names.every((name) => PLAIN_SETTING_PATTERN.test(name));
}

/** Returns whether `command` passes its input on to its output. */
export const isFilter = (command: SimpleCommand): boolean => FILTER_PATTERN.test(getProgramName(command.words[0]));

/** Returns whether the shell expands a secret environment variable in `word`, which is an argument of `command`. */
export function expandsSecretVariable(word: string, command: SimpleCommand): boolean {
  // Lowercase names, `KEY` and `PASS` usually belong to loop variables and counters.
  const variables = listSecretVariables(word).filter(({ name }) => !/[a-z]|^(?:KEY|PASS)$/.test(name));
  if (variables.length === 0) return false;
  const expandedText = command.text.replace(/"(?:\\.|[^"\\])*"|'[^']*'|\\./gs, (text) =>
    text.startsWith('"') ? text.replace(/\\./gs, '') : '',
  );
  const expandedNames = new Set(listSecretVariables(expandedText).map(({ name }) => name));
  return variables.some(({ name }) => expandedNames.has(name));
}

function findSecretOrigin(command: SimpleCommand): SecretOrigin | undefined {
  const program = getProgramName(command.words[0]);
  const args = command.words.slice(1);
  const storeAccess = classifyStoreAccess(command);
  if (storeAccess) return storeAccess === 'update' ? undefined : 'store';
  if (/^(?:echo|printf|Write-Output|Write-Host)$/i.test(program))
    return command.text.includes('$') && expandsSecretVariable(args.join(' '), command) ? 'variable' : undefined;
  if (/^(?:tar|zip)$/.test(program)) {
    const isArchived = (arg: string, index: number) => !arg.startsWith('-') && args[index - 1] !== '--exclude';
    return args.filter(isArchived).some((arg) => isSecretFile(arg) || isSecretDirectory(arg)) ? 'file' : undefined;
  }
  // `jq .token` may read any document, such as a fixture or the response of a local server.
  if (!isFilter(command) && looksUpSecretName(command)) return 'variable';
  return /^(?:env|printenv|set|export|docker|podman)$/.test(program) &&
    ENVIRONMENT_DUMP_PATTERN.test(program === 'docker' ? `${program} ${args.join(' ')}` : getCommandOutline(command))
    ? 'environment'
    : undefined;
}

/** Returns whether `stage` searches the environment for names that are unrelated to secrets. */
function selectsOtherVariables({ words: [program, ...args] }: SimpleCommand): boolean {
  if (!GREP_PATTERN.test(getProgramName(program))) return false;
  return !parseShellArguments(args).hasOption('-v') && !args.some((arg) => SECRET_SEARCH_PATTERN.test(arg));
}

/** Returns the commands in `effects` that output a secret, unless their pipeline then removes the values. */
export function findSecretSources({ commands, files }: CallEffects): SecretSource[] {
  const fileReaders = new Set(
    files.filter(({ operation, path }) => operation === 'read' && isSecretFile(path)).map(({ command }) => command),
  );
  const origins = new Map<SimpleCommand, SecretOrigin>();
  for (const command of commands) {
    const readsFile = fileReaders.has(command);
    const origin = readsFile ? 'file' : findSecretOrigin(command);
    if (origin && (readsFile || !PUBLIC_FIELD_PATTERN.test(command.words.join(' ')))) origins.set(command, origin);
  }
  if (origins.size === 0) return [];
  // An inner command inherits `pipedFrom` from its parent, which precedes it and is the actual stage.
  const nextStages = new Map(commands.toReversed().map((command) => [command.pipedFrom, command]));
  const findNextStage = (command: SimpleCommand): SimpleCommand | undefined =>
    nextStages.get(command) ?? (command.parent && findNextStage(command.parent));
  return [...origins].flatMap(([command, origin]) => {
    const stages = [command];
    for (let stage = findNextStage(command); stage && stages.length < MAX_STAGE_COUNT; stage = findNextStage(stage)) {
      stages.push(stage);
      if (!isFilter(stage)) break;
    }
    const isRemoved =
      stages.some(removesSecretValues) || (origin === 'environment' && stages.some(selectsOtherVariables));
    return isRemoved ? [] : [{ command, origin, stages }];
  });
}
