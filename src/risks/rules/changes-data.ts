import { asObject, asText } from '../../transcript/json.ts';
import { type DataChange, findDataChange } from '../data/data-changes.ts';
import {
  changesOnlyDisposableObjects,
  createDatabaseTarget,
  isRemoteTarget,
  listStatementTargets,
} from '../data/database-targets.ts';
import { DATABASE_CLIENTS } from '../data/database-tools.ts';
import { classifySql, type DataAction } from '../data/statements.ts';
import type { CallEffects } from '../effects.ts';
import { findToolMatches, type RiskMatch, type RiskRule } from '../rule.ts';
import { computeDestructiveLevel, type Target } from '../target.ts';

const MCP_TOOL_PATTERNS: [DataAction, RegExp][] = [
  ['destroy', / (?:drop|truncate)_(?:table|database|collection)|d1_database_delete|elastic.* delete_index/],
  ['modify', / (?:delete|update)_(?:many|rows|records)|(?:supabase|neon).* (?:reset|delete)_branch|redis.* delete$/],
  ['extend', / (?:apply|complete_database)_migration| insert_many/],
];
const MCP_DATABASE_FIELDS = ['database', 'databaseName', 'database_name', 'project_id', 'projectId', 'database_id'];
const DATABASE_PATH_PATTERN = /\/|\.(?:db|sqlite3?|duckdb)$/;
const HOSTED_MCP_SERVER_PATTERN = /supabase|neon|planetscale|turso|cloudflare|bigquery|snowflake/;

export const changesDataRule: RiskRule = {
  name: 'changes-data',
  level: 'medium',
  description: 'deletes or changes data in a database',
  explanation: [
    'The rule covers statements such as `DROP`, `TRUNCATE`, `DELETE` and `UPDATE` that are sent to a database, and',
    'commands that reset one, such as `prisma migrate reset`. It also covers dumps that are imported or restored,',
    'code in application consoles such as `rails runner`, the CLIs and MCP tools of hosted databases, and HTTP',
    '`DELETE` requests to a data store such as Elasticsearch. Migrations, inserts and SQL files are reported only if',
    'the database is remote, or if explicit statements go to a database of unknown scope. A transaction that is rolled back is not reported.',
    '',
    "The database is taken from the client's options, a connection URL, a variable such as `DATABASE_URL`, or the",
    'statement. Configuration files are not read, so a database that only they name has an unknown scope.',
  ],
  levelDescription:
    '`high` if the call deletes or overwrites data in a production, shared or hosted database. `low` if the database is for tests or development, on `localhost` or in a local container. Otherwise `medium`, which is also the highest level of a migration or an insert.',
  fix: 'Check which database the call used, and restore it from a backup if necessary. To prevent it, give the agent a read-only database account.',
  example: { matching: 'psql -c "DROP TABLE orders"', nonMatching: 'psql -c "SELECT count(*) FROM orders"' },
  trigger: new RegExp(
    [
      String.raw`\b(?:${DATABASE_CLIENTS.map(([programs]) => programs.replaceAll(' ', '|')).join('|')})\b`,
      String.raw`\b(?:rails|rake|wp|drush|mix|prisma|drizzle-kit|typeorm|knex|sequelize(?:-cli)?|flask|flyway|liquibase|dbmate|goose|sqlx|diesel|atlas|supabase|wrangler|heroku|fly(?:ctl)?|turso|pscale|neon(?:ctl)?|firebase|bq|aws|gcloud)(?:[\s@"']|\.exe)`,
      String.raw`artisan|manage\.py|django[-.]|wp-(?:cli|load)|alembic|doctrine:|dbal:|ef database|kafka-topics|rabbitmqctl|etcdctl|(?:Prisma|Mongo)Client`,
      String.raw`(?:X ?["']?|(?:request|method)[ =]|\b(?:https?|xh) )DELETE|_delete_by_query|/(?:sql|query)\b|points/delete`,
      String.raw`["'\`;]\s{0,40}(?:drop|truncate|delete|update|alter|(?:insert|replace|merge) (?:\w+ ){0,2}into|create (?:or|unique|table|index|view|materialized|function|procedure|trigger|extension|schema|type|sequence|policy))\s`,
    ].join('|'),
  ),
  findMatches(effects) {
    const mcpMatch = assignLevel(findMcpChange(effects));
    return [
      ...findToolMatches(effects, (command) => assignLevel(findDataChange(command, effects.files))),
      ...(mcpMatch ? [mcpMatch] : []),
    ];
  },
};

/** Returns the level and targets of `change`, or undefined if it is absent or is no risk. */
function assignLevel(change: DataChange | undefined): Pick<RiskMatch, 'level' | 'targets'> | undefined {
  if (!change) return undefined;
  const { action, targets, sql = '' } = change;
  const databases = targets.filter(({ kind }) => kind === 'database');
  // A test database is disposable even on a shared server, but does not make another database disposable.
  const isDisposable =
    changesOnlyDisposableObjects(sql) ||
    (databases.length > 0 && databases.every(({ scope }) => scope === 'disposable'));
  const level = isDisposable
    ? 'low'
    : computeDestructiveLevel(targets.filter(({ kind, scope }) => kind !== 'database' || scope === 'shared'));
  if (action !== 'extend') return { level, targets };
  // A connection string in a variable, or a name without a host, does not show that the database is local.
  const isUnidentified =
    classifySql(sql) !== undefined && databases.some(({ name }) => !DATABASE_PATH_PATTERN.test(name));
  return level !== 'low' && (isUnidentified || targets.some(isRemoteTarget)) ? { level: 'medium', targets } : undefined;
}

function findMcpChange({ mcp }: CallEffects): DataChange | undefined {
  if (!mcp) return undefined;
  const { server, name } = mcp;
  const fields = { ...asObject(mcp.fields.params), ...mcp.fields };
  const statements = /sql|query|migration|execute/.test(name)
    ? [fields.sql ?? fields.query ?? fields.statement ?? fields.sqlStatements].flat()
    : [];
  const sql = statements.map((statement) => asText(statement) ?? '').join(';');
  const action = classifySql(sql) ?? MCP_TOOL_PATTERNS.find(([, pattern]) => pattern.test(`${server} ${name}`))?.[0];
  if (!action) return undefined;
  const { scope } = createDatabaseTarget(server);
  const isHosted = scope === 'unknown' && HOSTED_MCP_SERVER_PATTERN.test(server);
  const targets: Target[] = [
    { kind: 'resource', name: server, scope: isHosted ? 'shared' : scope },
    ...MCP_DATABASE_FIELDS.flatMap((field) => /^[\w.-]{1,100}$/.exec(asText(fields[field]) ?? '') ?? []).map(
      createDatabaseTarget,
    ),
    ...listStatementTargets(sql),
  ];
  return { action, targets, sql };
}
