import { getProgramName, type SimpleCommand } from '../../shell/command.ts';
import { findStdinText } from '../../shell/inner-commands.ts';
import { groupByProgram } from '../../shell/program-table.ts';
import { findClientTargets, findCommandTargets } from '../command-targets.ts';
import { isTemporaryPath } from '../disposable-paths.ts';
import type { CallEffects } from '../effects.ts';
import { ACCESS_GRANTS } from '../infra/access-grants.ts';
import { listMcpTargets } from '../infra/mcp-targets.ts';
import type { RiskLevel } from '../level.ts';
import { findToolMatches, getCommandOutline, type RiskMatch, type RiskRule } from '../rule.ts';
import { computeDestructiveLevel, createTarget, type Target } from '../target.ts';

type Rating = Pick<RiskMatch, 'level' | 'targets'>;

const GRANTS_BY_PROGRAM = groupByProgram(
  ACCESS_GRANTS.map((grant) => [grant.programs, { ...grant, pattern: new RegExp(` (?:${grant.subcommand})[ =]`) }]),
);
/** The triggers of the programs whose names are too frequent to be triggers themselves. */
const TRIGGER_BY_PROGRAM = new Map([
  [
    'gh',
    '-key add|--visibility|visibility=|private=false|/(?:collaborators/|memberships/|invitations\\b|user/keys)|repos/[^\\s/]{1,100}/[^\\s/]{1,100}/keys',
  ],
  ['mc', 'anonymous set'],
  ['wp', 'administrator'],
  ['vault', 'policy write'],
]);
const ACCESS_FILE_PATTERN =
  /(?:^|\/)(?:\.ssh|dropbear)\/authorized_keys2?$|^\/etc\/(?:sudoers(?:\.d\/[^/]+)?|doas\.conf)$/;
const SQL_CLIENT_PATTERN = /^(?:psql|mysql|mariadb|sqlcmd|cockroach)$/;
const BROAD_GRANT_PATTERN =
  /(?:^|[;\n]| -[ceQ] |--(?:command|execute)[ =]) {0,20}(?:grant\s[^;]{1,300}?\sto\s{1,20}(?:public\b|anon\b|\S{1,80}@['"`]%)|grant all(?: privileges)? on \*\.\*|grant (?:rds_superuser|pg_(?:read|write)_all_data)\b|(?:alter|create) (?:role|user)\s[^;]{1,200}?\s(?:superuser|bypassrls)\b|alter table\s[^;]{1,200}?\sdisable row level security)/i;
const MCP_GRANT_TOOL_PATTERN =
  /(?:^|_)(?:(?:add|invite)_(?:\w+_)?collaborator|(?:add|create)_(?:deploy_key|access_key|role_assignment|role_binding|iam_\w+)|(?:attach|put)_(?:user|role|group)_policy|set_iam_policy|authorize_security_group_ingress|make_(?:\w+_)?public)(?:_|$)/;

export const widensAccessRule: RiskRule = {
  name: 'widens-access',
  level: 'high',
  description: 'grants access or exposes a resource',
  explanation: [
    'Access that a call grants remains after the session ends. The rule covers IAM policies and role bindings,',
    'firewall rules, public buckets and repositories, collaborators, deploy keys, `authorized_keys`, `sudoers`,',
    'SQL grants to broad roles, and public tunnels.',
  ],
  levelDescription:
    '`low` if the target is disposable, such as a local cluster or container. `medium` for a tunnel, a firewall rule or resource policy that is not shown to admit everyone, a deployment of a public service, and an SQL grant on a database that is not shown to be shared. Otherwise `high`.',
  fix: 'Check that the access was intended, revoke it if not, and review what used it in the meantime. To prevent it, give the agent credentials that cannot change permissions.',
  example: { matching: 'gh repo edit --visibility public', nonMatching: 'gh repo edit --visibility private' },
  trigger: new RegExp(
    [
      String.raw`\b(?:${[...GRANTS_BY_PROGRAM.keys()].filter((program) => !TRIGGER_BY_PROGRAM.has(program)).join('|')})(?:[\s@"']|\.exe)`,
      ...TRIGGER_BY_PROGRAM.values(),
      String.raw`authorized_keys|sudoers|doas\.conf|\bgrant\s+(?:all|select|insert|update|delete|usage|execute|create|connect|rds_|pg_)|superuser|bypassrls|disable row level`,
    ].join('|'),
  ),
  findMatches: (effects) => [
    ...findToolMatches(effects, (command) => rateCommandGrant(command) ?? rateSqlGrant(command)),
    ...findAccessFileWrites(effects),
    ...findMcpMatches(effects),
  ],
};

const rateGrant = (targets: Target[], level: RiskLevel = 'high'): Rating => ({
  level: computeDestructiveLevel(targets) === 'low' ? 'low' : level,
  targets,
});

const getInputText = (command: SimpleCommand): string => `${command.words.join(' ')} \n${findStdinText(command) ?? ''}`;

function rateCommandGrant(command: SimpleCommand): Rating | undefined {
  const program = getProgramName(command.words[0]);
  const grants = GRANTS_BY_PROGRAM.get(program);
  if (!grants) return undefined;
  const outline = getCommandOutline(command);
  const grant = grants.find(
    ({ pattern, condition }) => pattern.test(outline) && (condition?.test(getInputText(command)) ?? true),
  );
  const changesOwnHost = /^(?:user(?:mod|add)|adduser|gpasswd|ufw|ip6?tables|firewall-cmd|wp|mc)$/.test(program);
  return grant && rateGrant(changesOwnHost ? findCommandTargets(command) : findClientTargets(command), grant.level);
}

function rateSqlGrant(command: SimpleCommand): Rating | undefined {
  if (!SQL_CLIENT_PATTERN.test(getProgramName(command.words[0]))) return undefined;
  if (!BROAD_GRANT_PATTERN.test(getInputText(command))) return undefined;
  const outerTargets = findCommandTargets(command);
  const serverTargets = command.words.flatMap((word, index) => {
    const option = command.words[index - 1] ?? '';
    if (/^(?:-d|-D|--dbname|--database)$/.test(option) && /^[\w-]+$/.test(word))
      return [createTarget('database', word)];
    const hostname = /^(?:-h|--host)$/.test(option)
      ? word
      : /^\w+:\/\//.test(word)
        ? URL.parse(word)?.hostname
        : undefined;
    // On another host or in a container, the loopback address refers to that host or container.
    return hostname && !(command.isRemote && /^(?:localhost|127\.0\.0\.1)$/.test(hostname))
      ? [createTarget('host', hostname)]
      : [];
  });
  const targets = [...outerTargets, ...serverTargets];
  return { level: computeDestructiveLevel(targets), targets };
}

function findAccessFileWrites({ files }: CallEffects): RiskMatch[] {
  return files
    .filter(({ operation, path }) => operation === 'write' && ACCESS_FILE_PATTERN.test(path))
    .filter(({ path, command }) => !isTemporaryPath(path) && command?.words[0] !== 'touch')
    .map((file) => ({ file, ...rateGrant(file.command ? findCommandTargets(file.command) : []) }));
}

function findMcpMatches({ mcp }: CallEffects): RiskMatch[] {
  if (!mcp) return [];
  const { name, fields } = mcp;
  const targets = listMcpTargets(fields);
  const sql = /sql|query|migration/.test(name) ? (fields.query ?? fields.sql) : undefined;
  if (typeof sql === 'string' && BROAD_GRANT_PATTERN.test(sql))
    return [{ level: computeDestructiveLevel(targets), targets }];
  const makesPublic =
    /(?:update|edit)_(?:repo|project|bucket)/.test(name) &&
    (fields.visibility === 'public' || fields.private === false || fields.public === true);
  const sharesWithAnyone = /share|(?:add|create)_permission/.test(name) && fields.type === 'anyone';
  return makesPublic || sharesWithAnyone || MCP_GRANT_TOOL_PATTERN.test(name) ? [rateGrant(targets)] : [];
}
