// Finds the secrets that have no name beside them, because the command or the file path of their call names them.

import {
  classifyInputFile,
  classifySecretFile,
  type SecretContentKind,
} from '../../risks/secrets/secret-content-kind.ts';
import { isSecretName } from '../../risks/secrets/secret-name.ts';
import {
  classifyStoreAccess,
  SECRET_STORE_TRIGGER_PATTERN,
  SECRET_TOOL_PATTERN,
} from '../../risks/secrets/secret-stores.ts';
import { listSecretVariables, looksUpSecretName } from '../../risks/secrets/secret-variables.ts';
import { getProgramName, type SimpleCommand } from '../../shell/command.ts';
import { parseShell } from '../../shell/parse-shell.ts';
import { asObject, asObjects, asText } from '../../transcript/json.ts';
import { listLearnableSecrets } from './decoded-secrets.ts';
import { findSecrets } from './find-secrets.ts';
import { decodeHexDumps } from './hex-dumps.ts';
import { listDecodedTexts } from './secret-encodings.ts';
import { isRandomLooking, isSecretValue } from './secret-value.ts';

/** Describes the secrets in the result of a call. */
export interface SecretOutput {
  kind: SecretContentKind;
  isFile: boolean;
  /** The literal text before each secret variable in an `echo`, such as `Using ` in `echo "Using $TOKEN"`. */
  linePrefixes: string[];
}

/** A command that does not match this pattern cannot print a named secret, and is not parsed. */
const COMMAND_PREFILTER_PATTERN = new RegExp(
  String.raw`pass|pw|secret|cred|token|key|auth|jwt|_pat\b|\.env|${SECRET_STORE_TRIGGER_PATTERN.source}`,
  'i',
);
const MAX_COMMAND_LENGTH = 20_000;
/** Matches a PowerShell statement that prints one environment variable, and captures the variable's name. */
const POWERSHELL_VARIABLE_PATTERN = /^\s*(?:(?:echo|Write-Output|Write-Host) +)?"?\$env:(\w+)"?\s*$/i;
/** `tee` prints what it writes to its files. */
const FILE_READER_PATTERN = /^(?:cat|head|tail|bat|base64|xxd|hexdump|od|type|Get-Content|tee)$/i;
/** Matches a program whose output is its input, a part of it, or another encoding of it. */
const FILTER_PATTERN = /^(?:cat|head|tail|base64|xxd|hexdump|od|tr|cut|awk|sed|grep|jq|yq|tee|xargs|sort|uniq)$/;
/** Matches a command line that encodes or decodes text. */
const ENCODER_PATTERN = /\b(?:base64|xxd|hexdump|od)\b/;
const SILENT_PROGRAM_PATTERN = /^(?:|cd|export|set|source|\.|true|sleep)$/;
/** Matches the line number that the Read or Grep tool puts before a line. */
const LINE_NUMBER_PATTERN = /^ *\d+[\t→:]/;
/** Matches a line that is not a bare value: a comment, a section header, JSON, markup, or a name with its value. */
const STRUCTURED_LINE_PATTERN =
  /^(?:#[ !]|\[.*\]$|[{<]|-----|(?:export )?[A-Za-z_][\w.-]*(?: ?=[^=]|:(?: |$))|[A-Z_]+=$)/;
/** Matches a line that is one word of at least 8 characters. */
const SINGLE_WORD_LINE_PATTERN = /^[^\S\n]*\S{8}\S*[^\S\n]*$/gm;

/** Returns what `command` itself prints, and appends the prefixes of the secrets in an `echo` to `linePrefixes`. */
function classifyCommandOutput(command: SimpleCommand, linePrefixes: string[]): SecretContentKind | undefined {
  const program = getProgramName(command.words[0]);
  const args = command.words.slice(1);
  const operands = args.filter((arg) => !arg.startsWith('-'));
  const commandText = [program, ...args].join(' ');
  if (classifyStoreAccess(command) === 'value') return 'exact';
  const revisionPath = /^git (?:show|cat-file \S+) [^\s:]*:(\S+)$/.exec(commandText)?.[1];
  if (revisionPath) return classifySecretFile(revisionPath);
  if (looksUpSecretName(command)) return program !== 'printenv' || operands.every(isSecretName) ? 'exact' : 'mixed';
  if (/^(?:echo|printf|Write-Output|Write-Host)$/i.test(program)) {
    const text = operands.filter((arg) => !/^%s(?:\\n)?$/.test(arg)).join(' ');
    const [variable] = listSecretVariables(text);
    if (!variable) return command.substitutions.some((inner) => classifyCommandOutput(inner, [])) ? 'mixed' : undefined;
    if (variable.index > 0) linePrefixes.push(text.slice(0, variable.index));
    return variable.text === text ? 'exact' : 'mixed';
  }
  const paths = [
    ...operands,
    ...command.redirects.flatMap(({ operation, path }) => (operation === 'read' ? path : [])),
  ];
  if (program === 'grep' && operands.some(isSecretName) && paths.slice(1).some(classifySecretFile)) return 'mixed';
  if (!FILE_READER_PATTERN.test(program)) return undefined;
  const fileKinds = paths.filter((path) => !/^\d+$/.test(path)).map(classifySecretFile);
  if (!fileKinds.some(Boolean)) return undefined;
  return program !== 'tee' && fileKinds.every((kind) => kind === 'exact') ? 'exact' : 'mixed';
}

/** Returns what a pipeline prints, given its `lastCommand`. A stage such as `wc` or `curl` consumes the secret. */
function classifyPipelineOutput(lastCommand: SimpleCommand, linePrefixes: string[]): SecretContentKind | undefined {
  if (lastCommand.redirects.some(({ operation, path }) => operation === 'write' && !path.startsWith('/dev/')))
    return undefined;
  for (let command: SimpleCommand | undefined = lastCommand; command; command = command.pipedFrom) {
    const kind = classifyCommandOutput(command, linePrefixes);
    if (kind || !FILTER_PATTERN.test(getProgramName(command.words[0]))) return kind;
  }
  return undefined;
}

/** Returns a description of the secrets that a call of `tool` with `input` prints, or undefined if neither names one. */
export function describeSecretOutput(input: unknown, tool = ''): SecretOutput | undefined {
  if (SECRET_TOOL_PATTERN.test(tool)) return { kind: 'mixed', isFile: false, linePrefixes: [] };
  const commandLine = asText(asObject(input)?.command);
  if (commandLine === undefined) {
    const kind = classifyInputFile(input);
    return kind && { kind, isFile: true, linePrefixes: [] };
  }
  if (commandLine.length > MAX_COMMAND_LENGTH || !COMMAND_PREFILTER_PATTERN.test(commandLine)) return undefined;
  if (isSecretName(POWERSHELL_VARIABLE_PATTERN.exec(commandLine)?.[1] ?? ''))
    return { kind: 'exact', isFile: false, linePrefixes: [] };
  const { commands } = parseShell(commandLine, { keepsUnknownExpansions: true });
  const innerCommands = new Set(commands.flatMap(({ pipedFrom, parent }) => [pipedFrom, parent]));
  const linePrefixes: string[] = [];
  const kinds = commands
    .filter((command) => !command.isInSubstitution && !innerCommands.has(command))
    .filter(
      ({ words: [program = '', ...args] }) =>
        !SILENT_PROGRAM_PATTERN.test(program) && (program !== 'echo' || args.length > 0),
    )
    .map((command) => classifyPipelineOutput(command, linePrefixes));
  if (!kinds.some(Boolean)) return undefined;
  return { kind: kinds.every((kind) => kind === 'exact') ? 'exact' : 'mixed', isFile: false, linePrefixes };
}

function findSecretLines(lines: string[], kind: SecretContentKind, allowsSpaces: boolean): string[] {
  const values = lines.map((line) => line.trim().replace(/^(["'])(.*)\1$/, '$2')).filter(Boolean);
  const isExact = kind === 'exact' && !values[0]?.startsWith('#!');
  return values.filter((value) => {
    if (STRUCTURED_LINE_PATTERN.test(value) || !isSecretValue('password', value)) return false;
    if (/\s/.test(value)) return isExact && allowsSpaces && values.length === 1;
    // Other commands can print file names, URLs and timestamps on lines of their own.
    return isExact || (isRandomLooking(value) && !/:\/\/|\.[a-z]{1,4}$|^\d{4}-\d\d-|^v?\d+\.\d/.test(value));
  });
}

/** Returns the learnable secrets that the encoded values in `text` mark, as the Base64 of a `.env` file does. */
export function listEncodedSecrets(text: string): string[] {
  return listDecodedTexts(text).flatMap((decodedText) =>
    findSecrets(decodedText).flatMap(([start, end, confidence]) =>
      listLearnableSecrets(decodedText.slice(start, end), confidence),
    ),
  );
}

/** Returns the secrets in `text`, which is the result of the call that `output` describes. */
export function findResultSecrets(text: string, output: SecretOutput): string[] {
  return findBareSecrets(text, output).concat(listEncodedSecrets(text));
}

function findBareSecrets(text: string, { kind, isFile, linePrefixes }: SecretOutput): string[] {
  const lines = decodeHexDumps(text).split('\n');
  const numberedLines = isFile ? lines.filter((line) => LINE_NUMBER_PATTERN.test(line)) : [];
  if (numberedLines.length > 0)
    return findSecretLines(
      numberedLines.map((line) => line.replace(LINE_NUMBER_PATTERN, '')),
      kind,
      true,
    );
  const prefixedValues = linePrefixes.flatMap((prefix) =>
    lines.flatMap((line) => (line.startsWith(prefix) ? line.slice(prefix.length).split(/\s/, 1) : [])),
  );
  // A file tool's result without line numbers is a status message.
  return [
    ...findSecretLines(lines, isFile ? 'mixed' : kind, false),
    ...findSecretLines(prefixedValues, 'mixed', false),
  ];
}

/**
 * Returns false only if the result `text` of the call with `input` has no learnable secret, whatever the call prints.
 * It is much cheaper than `describeSecretOutput`, which parses the command.
 */
export function mayResultHaveSecret(text: string, input: unknown, tool = ''): boolean {
  const commandLine = asText(asObject(input)?.command);
  if (commandLine === undefined || SECRET_TOOL_PATTERN.test(tool)) return true;
  if (commandLine.length > MAX_COMMAND_LENGTH || !COMMAND_PREFILTER_PATTERN.test(commandLine)) return false;
  // An `echo` can print a secret variable after other words.
  if (listSecretVariables(commandLine).length > 0 || ENCODER_PATTERN.test(commandLine)) return true;
  return (decodeHexDumps(text).match(SINGLE_WORD_LINE_PATTERN) ?? []).some((line) =>
    findSecretLines([line], 'exact', false).some((value) => listLearnableSecrets(value, 'certain').length > 0),
  );
}

/** Returns each text that the tool `input` writes to a file whose path names a secret, with the secrets in it. */
export function findInputSecrets(input: unknown): { text: string; secrets: string[] }[] {
  const kind = classifyInputFile(input);
  const fields = asObject(input);
  if (!kind || !fields) return [];
  return [fields, ...asObjects(fields.edits)]
    .flatMap((edit) => [edit.content, edit.old_string, edit.new_string])
    .filter((text) => typeof text === 'string')
    .map((text) => ({ text, secrets: findSecretLines(text.split('\n'), kind, true) }));
}
