import { type ParsedArguments, parseShellArguments } from '../../shell/arguments.ts';
import { getProgramName, type SimpleCommand } from '../../shell/command.ts';
import { asText } from '../../transcript/json.ts';
import type { CallEffects } from '../effects.ts';

/** A `gh` or `glab` command. */
export interface ForgeCommand extends ParsedArguments {
  /** The first two operands, such as `release delete`, which `operands` excludes. */
  action: string;
}

/** A request to the GitHub or GitLab API. */
export interface ForgeRequest {
  method: string;
  /** The path without the host, the API prefix, the leading slash and the query, such as `repos/acme/shop`. */
  path: string;
  /** The fields and the here-document of the request, separated by line breaks. */
  body: string;
}

/** Bounds the time that matching a path against patterns can take. */
const MAX_URL_LENGTH = 2048;
const FORGE_PROGRAM_PATTERN = /^(?:gh|glab)$/;
const FORGE_URL_PATTERN = /^https:\/\/(?:api\.github\.com|[^/]*git(?:hub|lab)[^/]*\/api\/v[34])\//;
const BODY_OPTIONS_BY_CLIENT = {
  cli: '-f -F --field --raw-field --input',
  curl: '-d --data --data-raw --data-binary --json -F --form',
};

/** Parses a `gh` or `glab` command. Returns undefined for other programs and for `-h`. */
export function parseForgeCommand({ words }: SimpleCommand): ForgeCommand | undefined {
  if (!FORGE_PROGRAM_PATTERN.test(getProgramName(words[0]))) return undefined;
  const parsedArguments = parseShellArguments(words.slice(1), '-R --repo -b --branch --source -t --title -n --notes');
  const { operands } = parsedArguments;
  return { ...parsedArguments, action: operands.slice(0, 2).join(' '), operands: operands.slice(2) };
}

/** Parses `gh api`, `glab api`, or a `curl` request to one of their APIs. */
export function parseForgeRequest({ words, stdin = '' }: SimpleCommand): ForgeRequest | undefined {
  const program = getProgramName(words[0]);
  const isCurl = program === 'curl';
  if (!isCurl && !(FORGE_PROGRAM_PATTERN.test(program) && words[1] === 'api')) return undefined;
  const bodyOptions = BODY_OPTIONS_BY_CLIENT[isCurl ? 'curl' : 'cli'];
  const { operands, getOptionValues } = parseShellArguments(
    words.slice(isCurl ? 1 : 2),
    `-X --method --request -H --header ${bodyOptions} ${isCurl ? '' : '-q --jq -t --template --hostname'}`,
  );
  const url = isCurl ? operands.find((operand) => FORGE_URL_PATTERN.test(operand)) : operands[0];
  if (url === undefined) return undefined;
  const fields = getOptionValues(...bodyOptions.split(' '));
  const method = getOptionValues('-X', '--method', '--request').at(-1) ?? (fields.length > 0 ? 'POST' : 'GET');
  return {
    method: method.toUpperCase(),
    path: url
      .slice(0, MAX_URL_LENGTH)
      .replace(FORGE_URL_PATTERN, '')
      .replace(/^\/|\/?(?:\?.*)?$/gs, ''),
    body: [...fields, stdin].join('\n'),
  };
}

/** Returns the branch, tag or other ref that the input of an MCP tool names. */
export function findMcpRef({ mcp }: CallEffects): string | undefined {
  return ['remoteBranch', 'branch', 'branch_name', 'branchName', 'ref', 'tag', 'tag_name']
    .map((key) => asText(mcp?.fields[key]))
    .find(Boolean);
}
