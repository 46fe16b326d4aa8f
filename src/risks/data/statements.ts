/**
 * What a call does to a database, most severe first. `destroy` drops, empties or replaces a whole table or database.
 * `modify` deletes or overwrites some rows. `extend` adds rows, changes the schema, or runs a script of unknown content.
 */
const DATA_ACTIONS = ['destroy', 'modify', 'extend'] as const;
export type DataAction = (typeof DATA_ACTIONS)[number];

/** Returns the most severe of `actions`, or undefined if none is defined. */
export const findMostSevereAction = (...actions: (DataAction | undefined)[]): DataAction | undefined =>
  DATA_ACTIONS.find((action) => actions.includes(action));

type ActionPatterns = Record<DataAction, RegExp>;

const findMatchingAction = (patterns: ActionPatterns, text: string): DataAction | undefined =>
  DATA_ACTIONS.find((action) => patterns[action].test(text));

const createStatementPattern = (source: string) => new RegExp(String.raw`(?:^|[;\n()=])\s{0,40}(?:${source})`, 'i');

const SQL_PATTERNS: ActionPatterns = {
  destroy: createStatementPattern(
    String.raw`drop\s+(?:table|database|schema|keyspace|owned)\b|truncate\s+[\w"\`]|restore\s+database\b|\.restore\s|delete\s+from\s+[\w".\`]+\s*(?:;|$)`,
  ),
  modify: createStatementPattern(
    String.raw`delete\s+(?:\w+\s+)?from\b|update\s+\S+(?:\s+\w+){0,2}\s+(?:set|join)\b|(?:replace|merge|insert\s+or\s+replace)\s+into\b|alter\s+table\s[^;]{1,200}\b(?:drop\s+(?:column|partition)|delete\s+where)\b|match\s{0,4}\([^;]{1,300}\sdelete\s`,
  ),
  extend: createStatementPattern(
    String.raw`insert\s+(?:\w+\s+){0,2}into\b|alter\s+(?:table|type|database|system|index|view|function|sequence|schema|policy)\b|create\s+(?:or\s+replace\s+|unique\s+)?(?:table|index|(?:materialized\s+)?view|function|procedure|trigger|extension|schema|type|sequence|policy)\b|drop\s+(?:index|(?:materialized\s+)?view|function|procedure|trigger|type|sequence|policy|extension|role|user)\b`,
  ),
};
/** Matches a string literal or a comment. */
const SQL_TEXT_PATTERN = /'[^'\n]*'|--\s.*/g;

/** Returns the most severe action of the statements in `sql`. A transaction that is rolled back has none. */
export function classifySql(sql: string): DataAction | undefined {
  const statements = sql.replace(SQL_TEXT_PATTERN, ' ');
  const beginIndex = statements.search(/\b(?:begin|start\s+transaction)\b/i);
  const rollback = /\bcommit\b/i.test(statements) ? null : /\brollback\b(?!\s+to\b)/i.exec(statements);
  return findMatchingAction(
    SQL_PATTERNS,
    rollback && beginIndex >= 0 && beginIndex < rollback.index
      ? `${statements.slice(0, beginIndex)};${statements.slice(rollback.index)}`
      : statements,
  );
}

const DROPPED_OBJECT_PATTERN =
  /\b(?:drop\s+(database|schema|table)|truncate(?:\s+table)?|delete\s+from|update)\s+(?:if\s+exists\s+)?["`\\]{0,2}([\w$.{}-]{1,100})/gi;

/** Returns the names of the databases that `sql` drops or selects, and of the tables and schemas that it changes. */
export function listSqlObjectNames(sql: string): { databaseNames: string[]; tableNames: string[] } {
  const databaseNames = [...sql.matchAll(/(?:^|[;\n]) {0,8}use\s+`?([\w-]{1,100})`?;/gi)].map(([, name = '']) => name);
  const tableNames: string[] = [];
  for (const [, objectType, name = ''] of sql.matchAll(DROPPED_OBJECT_PATTERN))
    (objectType?.toLowerCase() === 'database' ? databaseNames : tableNames).push(name);
  return { databaseNames, tableNames };
}

const REDIS_PATTERNS: ActionPatterns = {
  destroy: /^ {0,8}flush(?:all|db)\b/im,
  modify: /^ {0,8}(?:del|unlink|hdel|srem|zrem\w*|lrem|ltrim|xdel|xtrim)\b/im,
  extend: /^ {0,8}(?:set|setex|mset|hset|sadd|zadd|[lr]push|config set)\b/im,
};

/** Returns the most severe action of the Redis `commands`, which are one to a line. */
export const classifyRedisCommands = (commands: string): DataAction | undefined =>
  findMatchingAction(REDIS_PATTERNS, commands);

/** The methods of Active Record, Django, Eloquent, Ecto, WordPress and the MongoDB shell that change data. */
const MODEL_METHOD_PATTERNS: ActionPatterns = {
  destroy:
    /\b[A-Z]\w{0,60}\.(?:destroy|delete)_all\b(?!\()|\.objects\.all\(\)\.delete\(|(?:::|->)truncate\(|Schema::drop|\.drop(?:Database)?\(\)|\bdrop_table\b|\.(?:deleteMany|remove)\(\{\s{0,4}\}\)/,
  modify:
    /\.(?:destroy(?:_all|_by)?|delete_(?:all|by)|update_(?:all|columns?|attributes?)|bulk_update)\b|\.(?:update|delete)!|\.delete\(\)|Repo\.(?:delete|update)\b|(?<!headers|environ|params|kwargs)\.update\(\w{1,60}(?:=|: )|(?:::|->)(?:delete|forceDelete|destroy|update)\(|\.(?:(?:delete|update|replace)(?:Many|One)|findOneAnd(?:Delete|Update|Replace))\(|\b(?:wp_delete_\w{1,20}|wp_update_\w{1,20}|(?:delete|update)_(?:option|\w{1,10}_meta))\(/,
  extend:
    /(?:\.|->|::)(?:save|create|(?:get|update)_or_create|bulk_create|find_or_create_by|firstOrCreate|updateOrCreate|insert(?:One|Many|_all)?)(?:!|\()|\.save\b|\bwp_insert_\w{1,20}\(/,
};
const EMBEDDED_SQL_PATTERN =
  /\b(?:query|exec\w{0,20}|sql|prepare|run|statement|unprepared|text)!?\(?\s{0,20}f?["'`]{1,3}(?=([^`]{1,300}))/g;

/** Returns the string literals that `code` passes to a function such as `query` or `execute`, joined as SQL. */
export const extractEmbeddedSql = (code: string): string =>
  [...code.matchAll(EMBEDDED_SQL_PATTERN)]
    .map(([, statement = '']) => statement.replaceAll("'", '"').split(/"\s{0,20}[,)]/, 1)[0])
    .join(';');

/** Returns the most severe action of `code`, which an application console or the MongoDB shell evaluates. */
export const classifyConsoleCode = (code: string): DataAction | undefined =>
  findMostSevereAction(findMatchingAction(MODEL_METHOD_PATTERNS, code), classifySql(extractEmbeddedSql(code)));
