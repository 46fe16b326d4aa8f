import { parseShellArguments } from '../../shell/arguments.ts';
import { getProgramName, type SimpleCommand } from '../../shell/command.ts';
import { FILE_WRITE_CALL_PATTERN, findInlineCode } from '../../shell/inline-code.ts';
import { findStdinText } from '../../shell/inner-commands.ts';
import { indexByProgram } from '../../shell/program-table.ts';
import type { AccessedFile } from '../effects.ts';
import { getCommandOutline } from '../rule.ts';
import type { Target } from '../target.ts';
import { findWrittenText } from '../written-scripts.ts';
import {
  createDatabaseTarget,
  createServerTarget,
  findDatabaseTargets,
  listConnectionTargets,
  listStatementTargets,
  parseClientCommand,
} from './database-targets.ts';
import { DATABASE_TOOLS } from './database-tools.ts';
import {
  classifyConsoleCode,
  classifyRedisCommands,
  classifySql,
  type DataAction,
  extractEmbeddedSql,
  findMostSevereAction,
} from './statements.ts';
import { hasSubcommand } from './subcommands.ts';

export interface DataChange {
  action: DataAction;
  targets: Target[];
  /** The SQL statements of the change, if they are known. */
  sql?: string;
}

/** A change whose `action` may be absent, and whose `targets` are only those that its statements name. */
type PartialChange = Omit<DataChange, 'action'> & { action: DataAction | undefined };

const toolsByProgram = indexByProgram(Object.entries(DATABASE_TOOLS));
/** Matches the programs that run a framework's CLI, as in `php artisan`. */
const FRAMEWORK_LAUNCHER_PATTERN = /^(?:php[\d.]*|python[\d.]*|ruby|symfony|pnpm|yarn|bun)$/;
const DUMP_FILE_PATTERN = /dump|backup|restore|snapshot|export|\.(?:gz|bz2|xz|zst|bak)$/i;
const DUMP_COMMAND_PATTERN =
  /\b(?:pg_dump(?:all)?|pg_restore|mysqldump|mariadb-dump|db export|sql[:-]dump|gunzip|gzip|zstd|(?:g?z|bz|xz|zstd)cat)\b|\.dump\b/;
const MAX_PIPELINE_LENGTH = 8;

/** Returns what `outerCommand` does to a database, if anything. `files` are the files that its call accesses. */
export function findDataChange(outerCommand: SimpleCommand, files: readonly AccessedFile[]): DataChange | undefined {
  const command = removeFrameworkLauncher(outerCommand);
  const changes = [
    findToolChange(command, files),
    findClientChange(command, files),
    findInlineCodeChange(command),
    findHttpChange(command),
    findHttpSqlChange(command),
  ].filter((change) => change !== undefined);
  const action = findMostSevereAction(...changes.map((change) => change.action));
  if (!action || command.words.includes('--version')) return undefined;
  const namedTargets = changes.flatMap(({ targets }) => targets);
  const targets = findDatabaseTargets(command, namedTargets);
  const { sql } = changes.find((change) => change.action === action) ?? {};
  return { action, sql, targets: [...targets, ...listHostingTargets(command, targets)] };
}

function removeFrameworkLauncher(command: SimpleCommand): SimpleCommand {
  if (!FRAMEWORK_LAUNCHER_PATTERN.test(getProgramName(command.words[0]))) return command;
  const { operands } = parseShellArguments(command.words.slice(1), '-d --filter -F -C --dir', true);
  return toolsByProgram.has(getProgramName(operands[0])) ? { ...command, words: operands } : command;
}

/** Returns the service or local emulator that a hosted database's CLI uses, unless `targets` show the scope. */
function listHostingTargets(command: SimpleCommand, targets: readonly Target[]): Target[] {
  const program = getProgramName(command.words[0]);
  const hostedPattern = toolsByProgram.get(program)?.hostedPattern;
  if (!hostedPattern || targets.some(({ scope }) => scope !== 'unknown')) return [];
  if (!hostedPattern.test(getCommandOutline(command)))
    return [{ kind: 'account', name: `${program} local`, scope: 'disposable' }];
  const namedTargets = command.words
    .filter((word) => /^\w[\w.:-]{0,100}$/.test(word) && !/\.(?:sql|json|csv)$/.test(word))
    .map(createDatabaseTarget)
    .filter(({ scope }) => scope !== 'unknown');
  return namedTargets.length > 0 ? namedTargets : [{ kind: 'account', name: program, scope: 'shared' }];
}

function findToolChange(command: SimpleCommand, files: readonly AccessedFile[]): PartialChange | undefined {
  const tool = toolsByProgram.get(getProgramName(command.words[0]));
  if (!tool) return undefined;
  const aliasTargets = command.words
    .filter((word) => /^@[\w.-]+$/.test(word))
    // The last alias is the destination of `drush sql:sync`.
    .slice(-1)
    .map(createServerTarget);
  const action = (['destroy', 'modify', 'extend'] as const).find((name) => hasSubcommand(command, tool[name]));
  if (action) return { action, targets: aliasTargets };
  const language = (['sql', 'code'] as const).find((name) => hasSubcommand(command, tool[name]));
  if (!language) return undefined;
  const paths = parseShellArguments(command.words.slice(1), '--file -f').getOptionValues('--file', '-f');
  const scriptPaths = language === 'code' ? command.words.filter((word) => /^\S+\.(?:rb|php|exs)$/.test(word)) : [];
  const change = classifyInput(command, language, [...paths, ...scriptPaths], files);
  return { ...change, targets: [...aliasTargets, ...change.targets] };
}

function findClientChange(command: SimpleCommand, files: readonly AccessedFile[]): PartialChange | undefined {
  const client = parseClientCommand(command);
  if (!client || (client.operand === 'file' && (client.operands[0] ?? ':memory:') === ':memory:')) return undefined;
  if (client.language === 'redis')
    return {
      action: classifyRedisCommands(`${client.operands.join(' ')}\n${findStdinText(command) ?? ''}`),
      targets: [],
    };
  const paths = client.getOptionValues(...(client.fileOptions ?? '').split(' '));
  return classifyInput(command, client.language, paths, files);
}

/** Classifies the statements in the arguments of `command`, on its standard input, and in the files at `paths`. */
function classifyInput(
  command: SimpleCommand,
  language: 'sql' | 'code',
  paths: string[],
  files: readonly AccessedFile[],
): PartialChange {
  const texts = command.words.slice(1);
  const stdinText = findStdinText(command);
  if (stdinText !== undefined) texts.push(stdinText);
  const input = stdinText === undefined ? inspectStdin(command) : { paths: [], isDump: false };
  const fileActions = [...paths, ...input.paths]
    .filter((path) => path !== '-' && !path.startsWith('/dev/'))
    .map((path): DataAction | undefined => {
      const text = findWrittenFileText(path, files);
      if (text !== undefined) texts.push(text);
      if (text !== undefined || language === 'code') return undefined;
      return DUMP_FILE_PATTERN.test(path) ? 'destroy' : 'extend';
    });
  const text = texts.join(';\n');
  if (language === 'code') return { action: classifyConsoleCode(text), targets: [] };
  return {
    action: findMostSevereAction(classifySql(text), input.isDump ? 'destroy' : undefined, ...fileActions),
    targets: listStatementTargets(text),
    sql: text,
  };
}

/** Returns the files that are redirected or piped to `command` or its parents, and whether a dump is piped to it. */
function inspectStdin(command: SimpleCommand): { paths: string[]; isDump: boolean } {
  const paths = command.redirects.filter(({ operation }) => operation === 'read').map(({ path }) => path);
  if (paths.length === 0 && !command.pipedFrom && command.parent) return inspectStdin(command.parent);
  let isDump = false;
  let source = command.pipedFrom;
  for (let count = 0; source && count < MAX_PIPELINE_LENGTH; count++, source = source.pipedFrom) {
    isDump ||= DUMP_COMMAND_PATTERN.test(source.words.join(' '));
    if (/^(?:cat|pv|sed)$/.test(getProgramName(source.words[0])))
      paths.push(...source.words.filter((word) => /\.(?:sql|rb|py|php)$/.test(word)));
  }
  return { paths, isDump };
}

const writersCache = new WeakMap<readonly AccessedFile[], Map<string, SimpleCommand | undefined>>();

/** Returns the text that the same call wrote to a file with the base name of `path`. */
function findWrittenFileText(path: string, files: readonly AccessedFile[]): string | undefined {
  const writersByName = writersCache.getOrInsertComputed(
    files,
    () =>
      new Map(
        files
          .filter(
            ({ operation, command }) => operation === 'write' && /^(?:cat|tee|echo)$/.test(command?.words[0] ?? ''),
          )
          .map((file) => [getProgramName(file.path), file.command]),
      ),
  );
  const writer = writersByName.get(getProgramName(path));
  return writer && findWrittenText(writer);
}

/**
 * Classifies the SQL that inline code executes. Code that writes files is skipped, because it is more likely to be
 * editing source code that contains the statements.
 */
function findInlineCodeChange(command: SimpleCommand): PartialChange | undefined {
  const code = findInlineCode(command);
  if (!code || code.includes(':memory:') || FILE_WRITE_CALL_PATTERN.test(code)) return undefined;
  const sql = extractEmbeddedSql(code);
  const usesModels = /\bdjango\.setup\(|\bnew (?:PrismaClient|MongoClient)\(|wp-load\.php/.test(code);
  const action = usesModels ? classifyConsoleCode(code) : classifySql(sql);
  return action && { action, sql, targets: [...listConnectionTargets(code), ...listStatementTargets(sql)] };
}

/** Matches the URLs of Elasticsearch, Qdrant, CouchDB, Meilisearch, InfluxDB, Typesense, PostgREST and Firebase. */
const DATA_STORE_URL_PATTERN =
  /:(?:9200|9243|6333|5984|7700|8086|8108)\/|elastic|opensearch|qdrant|couchdb|meili|weaviate|pinecone|firebaseio|firestore\.|\/rest\/v1\/|^\$\{?ES_/i;

/** Classifies the SQL in a JSON request to an HTTP endpoint such as that of Neon, Supabase or Cloudflare D1. */
function findHttpSqlChange({ words, stdin = '' }: SimpleCommand): PartialChange | undefined {
  if (getProgramName(words[0]) !== 'curl') return undefined;
  const host = URL.parse(words.find((word) => /^https?:\/\/\S+\/(?:sql|query)$/.test(word)) ?? '')?.hostname;
  if (!host) return undefined;
  const sql = [...[...words, stdin].join('\n').matchAll(/"(?:query|sql)": ?"((?:[^"\\]|\\.){1,2000})/g)]
    .map(([, statement]) => statement)
    .join(';');
  return { action: classifySql(sql), sql, targets: [createServerTarget(host), ...listStatementTargets(sql)] };
}

function findHttpChange({ words }: SimpleCommand): PartialChange | undefined {
  if (!/^(?:curl|wget|https?|xh)$/.test(getProgramName(words[0]))) return undefined;
  const url = words.find((word) => /^(?:https?:\/\/|\$|[\w.-]+:\d+\/)/.test(word) && DATA_STORE_URL_PATTERN.test(word));
  if (!url || /\/_(?:search\/scroll|pit|async_search)/.test(url)) return undefined;
  const isDelete = words.some((word) => /^(?:-[a-zA-Z]{0,4}X|--(?:request|method)=)?DELETE$/.test(word));
  if (!isDelete && !/\/_delete_by_query|\/points\/delete/.test(url)) return undefined;
  const host = url.startsWith('$')
    ? /^[${}\w]+/.exec(url)?.[0]
    : URL.parse(url.replace(/^(?!https?:)/, 'http://'))?.hostname;
  return { action: 'modify', targets: host ? [createServerTarget(host)] : [] };
}
