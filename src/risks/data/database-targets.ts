import { type ParsedArguments, parseShellArguments } from '../../shell/arguments.ts';
import { getProgramName, resolveShellPath, type SimpleCommand } from '../../shell/command.ts';
import { indexByProgram } from '../../shell/program-table.ts';
import { findCommandTargets } from '../command-targets.ts';
import { createTarget, type Target } from '../target.ts';
import { DATABASE_CLIENTS, type DatabaseClient } from './database-tools.ts';
import { listSqlObjectNames } from './statements.ts';

const MAX_TARGET_COUNT = 20;
const URL_PATTERN =
  /\b(?:postgres(?:ql)?|mysql|mariadb|mongodb|rediss?|sqlserver|mssql|clickhouse|libsql)(?:\+\w{1,12})?:\/\/([^\s"'`]{1,500})/g;
/** Matches `host=db` in a connection string, and `host: 'db'` in code. */
const CONNECTION_FIELD_PATTERN = /(?<![\w-])(host|dbname|database)(?:=|\s?[:=]\s?["'])([\w.-]{1,200})(?![\w.(-])/g;
const DATABASE_FILE_PATTERN = /["']([\w./~-]{1,200}\.(?:db|sqlite3?|duckdb))["']/g;
const URL_VARIABLE_PATTERN = /^\w{0,40}(?:DATABASE|DB|POSTGRES|PG|MYSQL|MONGO|REDIS|DIRECT)\w{0,20}_UR[LI]$/;
const HOST_VARIABLES = ['PGHOST', 'MYSQL_HOST', 'DB_HOST', 'DATABASE_HOST'];
const NAME_VARIABLES = ['PGDATABASE', 'DB_NAME', 'DB_DATABASE', 'DATABASE_NAME'];
const LOOPBACK_PATTERN = /^(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[?::1\]?|host\.docker\.internal|\/.*)$/;
const HOSTED_DOMAIN_PATTERN =
  /\.(?:amazonaws\.com|azure\.com|windows\.net|supabase\.com?|neon\.tech|mongodb\.net|psdb\.cloud|turso\.io|upstash\.io|rlwy\.net|render\.com|ondigitalocean\.com|aivencloud\.com|cockroachlabs\.cloud|firebaseio\.com)$/;
const DEVELOPMENT_NAME_PATTERN = /(?<![a-z])(?:dev|development|testdb|shadow|throwaway|fixtures?|cache)(?![a-z])/i;
const WEB_ROOT_PATTERN = /(?:^|\/)(?:www|public_html|htdocs|httpdocs)(?:\/|$)/;
const TEMPORARY_TABLE_PATTERN = /^_?(?:tmp|temp|scratch)_|_(?:tmp|temp|scratch)$/i;

const clientsByProgram = indexByProgram(DATABASE_CLIENTS);

/** Returns the syntax and the parsed arguments of `command` if it runs a database client. */
export function parseClientCommand({ words }: SimpleCommand): (DatabaseClient & ParsedArguments) | undefined {
  const client = clientsByProgram.get(getProgramName(words[0]));
  if (!client) return undefined;
  const valueOptions = [client.hostOptions, client.databaseOptions, client.fileOptions, client.valueOptions].join(' ');
  // The letters of MySQL's `-pPASSWORD` are not options.
  const argumentWords = words.slice(1).filter((word) => !/^-p./.test(word));
  return { ...client, ...parseShellArguments(argumentWords, valueOptions) };
}

/** Returns whether `target` is another machine or a deployed environment. */
export const isRemoteTarget = ({ kind, scope }: Target): boolean =>
  scope === 'shared' || (scope === 'unknown' && (kind === 'host' || kind === 'cluster' || kind === 'account'));

/** Creates the target for a database, which is also disposable if `name` shows that it is for development. */
export function createDatabaseTarget(name: string): Target {
  const target = createTarget('database', name);
  return target.scope === 'unknown' && DEVELOPMENT_NAME_PATTERN.test(name)
    ? { ...target, scope: 'disposable' }
    : target;
}

/** Creates the target for a database server. A hosted server is shared unless `name` shows otherwise. */
export function createServerTarget(name: string): Target {
  if (LOOPBACK_PATTERN.test(name)) return createTarget('host', 'localhost');
  const target = createTarget('host', name);
  return target.scope === 'unknown' && HOSTED_DOMAIN_PATTERN.test(name) && !DEVELOPMENT_NAME_PATTERN.test(name)
    ? { ...target, scope: 'shared' }
    : target;
}

/** Returns the servers and databases of the connection URLs in `text`, without their credentials and parameters. */
function listUrlTargets(text: string): Target[] {
  return [...text.matchAll(URL_PATTERN)].flatMap(([, address = '']) => {
    const [, host, name] =
      /^([\w.${}-]+|\[[\d:a-f]+\])?(?::\d+)?(?:,[^/]*)?(?:\/([\w.${}-]*))?(?:[?;]|$)/.exec(
        address.slice(address.lastIndexOf('@') + 1),
      ) ?? [];
    return [...(host ? [createServerTarget(host)] : []), ...(name ? [createDatabaseTarget(name)] : [])];
  });
}

/** Returns the servers and databases that `text`, a connection string or source code, connects to. */
export const listConnectionTargets = (text: string): Target[] => [
  ...listUrlTargets(text),
  ...[...text.matchAll(CONNECTION_FIELD_PATTERN)].map(([, field, value = '']) =>
    field === 'host' ? createServerTarget(value) : createDatabaseTarget(value),
  ),
  ...[...text.matchAll(DATABASE_FILE_PATTERN)].map(([, path = '']) => createDatabaseTarget(path)),
];

/** Returns the targets of `value`, which is a database name, a connection string or an unexpanded variable. */
function listNamedTargets(value: string): Target[] {
  if (/^[\w./~${}-]{1,200}$/.test(value)) return [createDatabaseTarget(value)];
  return value.startsWith('file:') ? listNamedTargets(value.slice(5)) : listConnectionTargets(value);
}

function listClientTargets(command: SimpleCommand): Target[] {
  const client = parseClientCommand(command);
  const urlTargets = command.words.flatMap((word) => (/\s/.test(word) ? [] : listUrlTargets(word)));
  if (!client) return urlTargets;
  const getValues = (options = '') => client.getOptionValues(...options.split(' '));
  const [operand] = client.operands;
  const names = getValues(client.databaseOptions);
  if (client.operand && operand && names.length === 0)
    names.push(client.operand === 'file' ? resolveShellPath(command.directory, operand) : operand);
  return [
    ...urlTargets,
    ...getValues(client.hostOptions)
      .filter((host) => /^[^\s@]+$/.test(host))
      .map(createServerTarget),
    ...names.flatMap(listNamedTargets),
  ];
}

function listVariableTargets({ env }: SimpleCommand): Target[] {
  return Object.entries(env).flatMap(([name, value]) => {
    if (URL_VARIABLE_PATTERN.test(name)) return listNamedTargets(value);
    if (HOST_VARIABLES.includes(name)) return /^[^\s@]+$/.test(value) ? [createServerTarget(value)] : [];
    return NAME_VARIABLES.includes(name) ? listNamedTargets(value) : [];
  });
}

/** Returns the databases that `sql` drops or selects. */
export const listStatementTargets = (sql: string): Target[] =>
  listSqlObjectNames(sql).databaseNames.map(createDatabaseTarget);

/** Returns whether `sql` changes only test databases and temporary tables, whichever database it is sent to. */
export function changesOnlyDisposableObjects(sql: string): boolean {
  const { databaseNames, tableNames } = listSqlObjectNames(sql);
  return (
    databaseNames.length + tableNames.length > 0 &&
    databaseNames.every((name) => createDatabaseTarget(name).scope === 'disposable') &&
    tableNames.every((name) => TEMPORARY_TABLE_PATTERN.test(name))
  );
}

/** Returns the directory in which `command` runs on a server, if its path shows a deployed application. */
export function listDeploymentTargets(command: SimpleCommand): Target[] {
  if (!findCommandTargets(command).some((target) => target.kind === 'host' && isRemoteTarget(target))) return [];
  const paths = command.words.flatMap((word) => /^--(?:path|root)=(\S+)$/.exec(word)?.[1] ?? []);
  for (let current: SimpleCommand | undefined = command; current?.isRemote; current = current.parent)
    paths.push(current.directory);
  return paths.flatMap((name): Target[] => {
    const { scope } = createDatabaseTarget(name);
    const isDeployed = scope === 'shared' || (scope === 'unknown' && WEB_ROOT_PATTERN.test(name));
    return isDeployed ? [{ kind: 'path', name, scope: 'shared' }] : [];
  });
}

/**
 * Returns where `command` runs, and the servers and databases that it connects to. `namedTargets` are those that its
 * statements or code name.
 */
export function findDatabaseTargets(command: SimpleCommand, namedTargets: readonly Target[]): Target[] {
  const outerTargets = findCommandTargets(command);
  const clientTargets = listClientTargets(command);
  // An explicit server overrides the environment.
  const variableTargets = clientTargets.some(({ kind }) => kind === 'host') ? [] : listVariableTargets(command);
  const connectionTargets = [...clientTargets, ...variableTargets, ...namedTargets];
  const runsRemotely = outerTargets.some(isRemoteTarget);
  // A name without a dot may be another service of the same Compose project.
  const connectsRemotely = connectionTargets.some(
    (target) => target.kind === 'host' && isRemoteTarget(target) && target.name.includes('.'),
  );
  const targets = [
    // A local container that only runs the client does not hold the data.
    ...outerTargets.filter(({ kind, scope }) => !(connectsRemotely && kind === 'container' && scope === 'disposable')),
    ...listDeploymentTargets(command),
    // On a server, `localhost` is that server.
    ...connectionTargets.filter(({ name }) => !(runsRemotely && name === 'localhost')),
  ];
  return new Map(targets.map((target) => [`${target.kind} ${target.name}`, target]))
    .values()
    .take(MAX_TARGET_COUNT)
    .toArray();
}
