import type { DataAction } from './statements.ts';
import { ANY_ARGUMENTS } from './subcommands.ts';

/** A program that sends statements to a database. Each list of names or options is space-separated. */
export interface DatabaseClient {
  /** The language of the statements. `code` is the application's own language. */
  language: 'sql' | 'redis' | 'code';
  hostOptions?: string;
  databaseOptions?: string;
  /** The options whose value is a file of statements. */
  fileOptions?: string;
  /** The other options that take a value. */
  valueOptions?: string;
  /** What the first operand names, if it is the database. */
  operand?: 'name' | 'file';
}

const POSTGRES_CLIENT: DatabaseClient = {
  language: 'sql',
  hostOptions: '-h --host',
  databaseOptions: '-d --dbname',
  fileOptions: '-f --file',
  valueOptions: '-c --command -U --username -p --port -v --set -o -F -P -R -L -j --jobs -n --role',
  operand: 'name',
};
const SQL_CLIENT: DatabaseClient = { language: 'sql', hostOptions: '-h --host', databaseOptions: '-d --database' };
const MONGO_CLIENT: DatabaseClient = {
  language: 'code',
  hostOptions: '-h --host',
  databaseOptions: '-d --db',
  valueOptions: '--eval -u --username -p --password --port --authenticationDatabase',
};

/** The connection options of each group of programs. */
export const DATABASE_CLIENTS: [programs: string, client: DatabaseClient][] = [
  ['psql pgcli dropdb', POSTGRES_CLIENT],
  ['pg_restore', { ...POSTGRES_CLIENT, operand: undefined }],
  [
    'mysql mariadb mycli',
    {
      ...SQL_CLIENT,
      databaseOptions: '-D --database',
      valueOptions: '-e --execute -u --user -P --port -S --socket',
      operand: 'name',
    },
  ],
  ['sqlite3 duckdb litecli', { language: 'sql', valueOptions: '-cmd -separator -init -c -s', operand: 'file' }],
  ['sqlcmd', { ...SQL_CLIENT, hostOptions: '-S', fileOptions: '-i', valueOptions: '-Q -q -U -P' }],
  ['clickhouse clickhouse-client cockroach cqlsh cypher-shell snowsql sqlplus usql mysqlsh mysqladmin', SQL_CLIENT],
  ['mongo mongosh', { ...MONGO_CLIENT, fileOptions: '-f --file', operand: 'name' }],
  ['mongorestore mongoimport', MONGO_CLIENT],
  [
    'redis-cli valkey-cli keydb-cli',
    { language: 'redis', hostOptions: '-h', valueOptions: '-p -a -n -u --user --pass --pattern --cacert' },
  ],
];

/** The subcommands of one group of programs. Each is the source of a regular expression. */
interface DatabaseTool extends Partial<Record<DataAction, string>> {
  /** The subcommands that take SQL as an argument or on standard input. */
  sql?: string;
  /** The subcommands that evaluate application code. */
  code?: string;
  /** Matches the command's outline if it uses a hosted database. Otherwise, the command uses a local emulator. */
  hostedPattern?: RegExp;
}

const ALWAYS_PATTERN = /^/;

/** The frameworks, migration tools and hosted databases' CLIs, by space-separated program names. */
export const DATABASE_TOOLS: Record<string, DatabaseTool> = {
  dropdb: { destroy: String.raw`\S+` },
  pg_restore: { destroy: String.raw`${ANY_ARGUMENTS}(?:-[a-zA-Z]{0,4}d\S*|--dbname\S*|--clean)` },
  mongorestore: { destroy: String.raw`\S+` },
  mongoimport: { destroy: `${ANY_ARGUMENTS}--drop`, extend: String.raw`\S+` },
  mysqladmin: { destroy: 'drop' },
  'rails rake': {
    destroy: String.raw`(?:db:\S+ ){0,3}db:(?:drop|reset|purge|truncate_all|schema:load|structure:load|migrate:reset|seed:replant)(?::\w+)?`,
    modify: 'db:(?:rollback|migrate:(?:down|redo))',
    extend: '(?:db:create )?db:(?:migrate(?::up)?|seed|prepare|setup)',
    sql: 'db|dbconsole',
    code: 'runner|r|console|c',
  },
  'manage.py django-admin': {
    destroy: String.raw`flush|reset_db|migrate \w+ zero`,
    modify: 'loaddata',
    extend: 'migrate',
    sql: 'dbshell',
    code: 'shell|shell_plus',
  },
  artisan: {
    destroy: 'migrate:(?:fresh|reset|refresh)|db:wipe',
    modify: 'migrate:rollback|model:prune',
    extend: 'migrate|db:seed',
    sql: 'db',
    code: 'tinker',
  },
  'wp wp-cli.phar': {
    destroy: 'db (?:import|reset|drop|clean)|site (?:empty|delete)',
    modify: `search-replace(?! ${ANY_ARGUMENTS}--export)|(?:post|user|comment|term)(?: meta)? delete|option delete`,
    extend: '(?:post|user|comment|term|option)(?: meta)? (?:update|set|add|create|patch)|import|core update-db',
    sql: 'db (?:query|cli)',
    code: 'eval|eval-file|shell',
  },
  drush: {
    destroy: 'sql[:-](?:drop|sync|create)|site[:-]install|si',
    modify: 'sql[:-]sanitize|entity:delete|user[:-]cancel',
    extend: 'updatedb|updb|config[:-](?:import|set)|cim|cset|deploy',
    sql: 'sql[:-](?:query|cli)|sqlq|sqlc',
    code: 'php[:-]eval|eval|ev',
  },
  mix: { destroy: String.raw`ecto\.(?:drop|reset)`, modify: 'ecto.rollback', extend: 'ecto.migrate', code: 'run|eval' },
  console: {
    destroy: 'doctrine:(?:(?:database|schema):drop|fixtures:load)',
    extend: 'doctrine:(?:migrations:migrate|schema:update)',
    sql: 'dbal:run-sql|doctrine:query:sql',
  },
  prisma: {
    destroy: `migrate reset|db push ${ANY_ARGUMENTS}--force-reset`,
    modify: `db push ${ANY_ARGUMENTS}--accept-data-loss`,
    extend: 'migrate (?:deploy|dev|resolve)|db (?:push|seed)',
    sql: 'db execute',
  },
  'drizzle-kit': { modify: `push ${ANY_ARGUMENTS}--force`, extend: 'push|migrate' },
  typeorm: { destroy: 'schema:drop', modify: 'migration:revert', extend: 'migration:run|schema:sync', sql: 'query' },
  knex: { modify: 'migrate:(?:rollback|down)', extend: 'migrate:(?:latest|up)|seed:run' },
  'sequelize sequelize-cli': {
    destroy: 'db:drop|db:migrate:undo:all',
    modify: 'db:migrate:undo',
    extend: 'db:migrate|db:seed:all',
  },
  alembic: { destroy: 'downgrade base', modify: 'downgrade', extend: 'upgrade' },
  flask: { modify: 'db downgrade', extend: 'db upgrade', code: 'shell' },
  dotnet: { destroy: 'ef database drop', extend: 'ef database update' },
  'flyway liquibase': { destroy: 'clean|drop-?[aA]ll', modify: 'undo|rollback', extend: 'migrate|update' },
  'dbmate goose': { destroy: 'drop|reset', modify: 'down|rollback', extend: 'up|migrate' },
  'sqlx diesel': {
    destroy: '(?:database|db) (?:drop|reset)',
    modify: 'migrat(?:e|ion) (?:revert|redo)',
    extend: 'migrat(?:e|ion) run',
  },
  atlas: { destroy: 'schema clean', extend: '(?:schema|migrate) apply' },
  supabase: {
    destroy: 'db reset',
    extend: 'db push|migration (?:up|repair)',
    sql: 'db query',
    hostedPattern: / --(?:linked|db-url)\b| (?:db push|migration repair) (?!.*--local)/,
  },
  wrangler: {
    destroy: 'd1 time-travel restore',
    modify: 'kv[: ](?:key|bulk) delete',
    extend: 'd1 migrations apply|kv[: ](?:key|bulk) put',
    sql: 'd1 execute',
    hostedPattern: / (?:--remote|time-travel) /,
  },
  heroku: {
    destroy: 'pg:(?:reset|backups:restore|copy|push)',
    sql: 'pg:psql|psql',
    hostedPattern: ALWAYS_PATTERN,
  },
  'fly flyctl': { sql: '(?:postgres|pg|mpg) connect', hostedPattern: ALWAYS_PATTERN },
  turso: { destroy: 'db destroy', sql: 'db shell', hostedPattern: ALWAYS_PATTERN },
  pscale: {
    destroy: 'database (?:delete|restore-dump)',
    modify: 'branch delete',
    extend: 'deploy-request deploy',
    sql: 'shell',
    hostedPattern: ALWAYS_PATTERN,
  },
  'neon neonctl': {
    destroy: 'databases delete',
    modify: 'branches (?:delete|reset|restore)',
    hostedPattern: ALWAYS_PATTERN,
  },
  firebase: {
    modify: 'firestore:delete|database:(?:remove|set|update)',
    hostedPattern: ALWAYS_PATTERN,
  },
  bq: { destroy: `rm|load ${ANY_ARGUMENTS}--replace`, extend: 'load', sql: 'query', hostedPattern: ALWAYS_PATTERN },
  aws: {
    destroy: 'dynamodb delete-table',
    modify: 'dynamodb (?:delete-item|update-item)',
    extend: 'dynamodb (?:put-item|batch-write-item)',
    sql: '(?:rds-data|redshift-data|dynamodb) execute-statement|athena start-query-execution',
    hostedPattern: /^(?!.*--endpoint-url)/,
  },
  gcloud: { destroy: 'sql (?:import|backups restore)|firestore import', hostedPattern: ALWAYS_PATTERN },
  'kafka-topics kafka-topics.sh': { destroy: `${ANY_ARGUMENTS}--delete` },
  rabbitmqctl: { destroy: 'reset|force_reset', modify: 'purge_queue|delete_queue' },
  etcdctl: { destroy: 'snapshot restore', modify: 'del' },
};
