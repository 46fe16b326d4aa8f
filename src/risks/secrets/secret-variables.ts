// Recognizes references to variables and fields whose names denote a secret.
import { getProgramName, type SimpleCommand } from '../../shell/command.ts';
import { isSecretName } from './secret-name.ts';

/** Matches a command that prints the value of a variable or field that one of its arguments names. */
const LOOKUP_COMMAND_PATTERN =
  /^(?:printenv|jq|yq|(?:terraform|tofu|pulumi stack) output|launchctl getenv|\S+ (?:config|configure|env)[ :](?:--)?get)\b/;
/** Matches an inline script that only prints one environment variable, and captures the variable's name. */
const ENV_SCRIPT_PATTERN =
  /^(?:node|bun|python[\d.]*|ruby) -[pec] (?:import os; ?)?(?:console\.log\(|print\(|puts )?(?:process\.env|os\.environ(?:\.get)?|os\.getenv|ENV)[.[(]["']?(\w+)["'\]);]*$/;
/** Matches `$NAME`, `${NAME}`, `${NAME:-default}` and `$env:NAME`, but not `${#NAME}` or `${NAME:+set}`. */
const VARIABLE_PATTERN = /\$(?:env:)?(\w+)|\$\{(\w+)(?:\}|:?[-?])/g;

/** Returns the expansions in `text` of variables whose names denote a secret. */
export function listSecretVariables(text: string): { name: string; text: string; index: number }[] {
  if (!text.includes('$')) return [];
  return [...text.matchAll(VARIABLE_PATTERN)]
    .map((match) => ({ name: match[1] ?? match[2] ?? '', text: match[0], index: match.index }))
    .filter(({ name }) => isSecretName(name));
}

/** Returns whether a command prints a variable or field whose name denotes a secret, as `printenv API_KEY` does. */
export function looksUpSecretName({ words }: SimpleCommand): boolean {
  const args = words.slice(1);
  const commandText = [getProgramName(words[0]), ...args].join(' ');
  if (isSecretName(ENV_SCRIPT_PATTERN.exec(commandText)?.[1] ?? '')) return true;
  return (
    LOOKUP_COMMAND_PATTERN.test(commandText) &&
    args.some((arg) => !arg.startsWith('-') && /^[\w.:/@[\]-]+$/.test(arg) && isSecretName(arg))
  );
}
