// The commands that read or update a secret store. Both the risk rules and the redactor use this table.

import { getProgramName, type SimpleCommand } from '../../shell/command.ts';
import { indexByProgram } from '../../shell/program-table.ts';
import { PROGRAM_END_SOURCE } from '../trigger-sources.ts';

/**
 * `value` prints bare secrets. `document` outputs secrets among other data, such as JSON or a table. `update` writes or
 * deletes a secret.
 */
const ACCESS_KINDS = ['value', 'document', 'update'] as const;
export type StoreAccess = (typeof ACCESS_KINDS)[number];

/**
 * Each access pattern is tested against the command's arguments, joined so that a space precedes and follows each one.
 */
interface SecretStore extends Partial<Record<StoreAccess, RegExp>> {
  /** The space-separated program names. */
  programs: string;
  /** A prefilter for the command line. It defaults to the program names. */
  trigger?: RegExp;
}

const SECRET_STORES: readonly SecretStore[] = [
  // Cloud providers
  {
    programs: 'aws',
    value:
      / (?:(?:batch-)?get-secret-value|get-login-password|get-authorization-token) |^(?=.* get-parameter).* --with-decryption /,
    document:
      / (?:configure export-credentials|kms decrypt|sts get-session-token) |^(?=.* get-api-key).* --include-values? /,
    update:
      / secretsmanager (?:(?:create|update|delete|rotate)-secret|put-secret-value) |^(?=.* put-parameter ).*SecureString/,
  },
  {
    programs: 'gcloud',
    value: / (?:print-(?:access|identity)-token|secrets versions access|api-keys get-key-string) /,
    update: / secrets (?:create|delete|versions (?:add|destroy)) /,
  },
  {
    programs: 'az',
    value: / (?:keyvault secret show|get-access-token) /,
    document:
      / (?:keyvault secret download|keys list|list-keys|credential show|show-connection-string|(?:appsettings|connection-string) list|list-publishing-(?:profiles|credentials)|containerapp secret show|--show-values) /,
    update: / keyvault secret (?:set|delete|purge) /,
  },
  { programs: 'oci', document: / secret-bundle get/ },
  // Clusters and infrastructure as code
  {
    programs: 'kubectl oc k3s microk8s',
    value:
      /^(?=.* get )(?=.* secrets?[ /])(?=.*(?:jsonpath|template)).*\bdata| create token | whoami (?:-t|--show-token) /,
    document:
      /^(?=.* get )(?=.*[ ,]secrets?[ /,]).* (?:-o[ =]?|--output[ =])(?:yaml|json) | view-secret | extract secret\/|^(?=.* config view ).* --(?:raw|flatten) /,
    update: / (?:create|patch|edit|delete) secrets?[ /]/,
  },
  { programs: 'talosctl', document: / kubeconfig / },
  { programs: 'argocd', document: / (?:admin initial-password|account generate-token) / },
  { programs: 'pulumi', document: / --show-secrets / },
  { programs: 'terraform tofu', document: / state pull / },
  // Secret managers and encrypted files
  {
    programs: 'vault bao',
    trigger: new RegExp(String.raw`\b(?:vault|bao)${PROGRAM_END_SOURCE}(?:kv|read|print)\b`),
    value: /^ (?:(?:kv get|read) .*-field|print token )/,
    document: /^ (?:kv get|read(?! .*\b(?:sys|auth)\/)) /,
    update: /^ kv (?:put|patch|delete|destroy) /,
  },
  {
    programs: 'doppler',
    value: /^ secrets get /,
    document: /^ secrets (?!.*--only-names)(?:$|-|download |substitute )/,
    update: /^ secrets (?:set|upload|delete) /,
  },
  {
    programs: 'infisical',
    value: /^ secrets get /,
    document: /^ (?:export |secrets (?:$|-))/,
    update: /^ secrets (?:set|delete) /,
  },
  { programs: 'sops', document: / (?:-d|--decrypt|decrypt|exec-env|exec-file) /, update: / (?:--set|set|unset) / },
  { programs: 'ansible-vault', document: /^ (?:view|decrypt) /, update: /^ (?:edit|rekey) / },
  { programs: 'chamber', document: /^ (?:read|export|env) /, update: /^ (?:write|delete) / },
  { programs: 'agenix', document: / (?:-d|--decrypt) / },
  {
    programs: 'rails',
    trigger: /credentials:/,
    document: /^ credentials:(?:show|fetch) /,
    update: /^ credentials:edit /,
  },
  // Password managers and keychains
  {
    programs: 'op',
    trigger: new RegExp(String.raw`\bop${PROGRAM_END_SOURCE}(?:read|item|document|inject|--)`),
    value: /^ (?:--account[ =]\S+ )?(?:read |item get .*--fields?\b)/,
    document: /^ (?:--account[ =]\S+ )?(?:item get|document get|inject) /,
    update: /^ (?:--account[ =]\S+ )?item (?:create|edit|delete) /,
  },
  {
    programs: 'bw',
    value: /^ get (?:password|totp) /,
    document: /^ (?:get (?:item|notes|attachment)|list items|export) /,
  },
  { programs: 'bws', document: /^ secret (?:get|list) /, update: /^ secret (?:create|edit|delete) / },
  { programs: 'rbw', value: /^ get / },
  { programs: 'lpass', document: /^ (?:show|export) / },
  { programs: 'keepassxc-cli', document: /^ (?:show|export) / },
  {
    programs: 'pass gopass',
    trigger: new RegExp(
      String.raw`\b(?:go)?pass${PROGRAM_END_SOURCE}(?:show|otp|insert|edit|generate|rm|[\w.@-]{1,80}/)`,
    ),
    value: /^ (?:show |otp |[\w.@-]+\/\S+ $)/,
    update: /^ (?:insert|edit|generate|rm) /,
  },
  {
    programs: 'security',
    trigger: /-(?:generic|internet)-password|dump-keychain|security export/,
    value: /^ find-(?:generic|internet)-password(?: .*)? -g?w/,
    document: /^ (?:find-(?:generic|internet)-password(?: .*)? -g[a-z]?|dump-keychain(?: .*)? -d|export) /,
    update: /^ (?:add|delete)-(?:generic|internet)-password /,
  },
  { programs: 'secret-tool', value: /^ lookup /, document: /^ search /, update: /^ (?:store|clear) / },
  {
    programs: 'keyring',
    trigger: new RegExp(`keyring${PROGRAM_END_SOURCE}(?:get|set|del)`),
    value: /^ get /,
    update: /^ (?:set|del) /,
  },
  // Code hosts
  {
    programs: 'gh glab',
    trigger: /auth (?:token|status)|secret (?:set|delete|remove)/,
    value: /^ auth token /,
    document: /^ auth status(?: .*)? (?:-t|--show-token) /,
    update: /^ secret (?:set|delete|remove) /,
  },
  { programs: 'git', trigger: /\bcredential[ -]/, document: /^ credential(?: fill|-\w+ get) / },
  // Application platforms
  {
    programs: 'heroku',
    value: /^ auth[ :]token /,
    document: /^ (?:config (?:$|-)|(?:pg|redis):credentials(?::url)? )/,
  },
  {
    programs: 'fly flyctl',
    trigger: new RegExp(String.raw`\bfly(?:ctl)?${PROGRAM_END_SOURCE}`),
    value: /^ auth[ :]token /,
    update: /^ secrets (?:set|unset|import) /,
  },
  {
    programs: 'vercel vc',
    trigger: new RegExp(String.raw`\bvercel\b|\bvc${PROGRAM_END_SOURCE}(?:env|pull)`),
    document: /^ (?:env )?pull /,
  },
  { programs: 'netlify ntl', document: /^ env:list .*--(?:plain|json) / },
  { programs: 'railway', document: /^ (?:variables?|vars) (?!.*--set)(?:$|-|list |ls )/ },
  { programs: 'dokku', document: /^ config(?::show|:export)? / },
  { programs: 'eas', document: /^ env:pull | --include-sensitive / },
  { programs: 'supabase', document: /^ projects api-keys /, update: /^ secrets (?:set|unset) / },
  { programs: 'firebase', value: /^ (?:functions|apphosting):secrets:access /, update: /:secrets:(?:set|destroy) / },
  { programs: 'wrangler', update: / secret (?:put|bulk|delete) / },
  { programs: 'kamal', document: /^ secrets (?:print|fetch) / },
  { programs: 'wp', trigger: /\bconfig list/, document: / config list / },
];

const STORE_BY_PROGRAM = indexByProgram(SECRET_STORES.map((store) => [store.programs, store]));

/** Matches every command line that contains a command for which `classifyStoreAccess` returns an access. */
export const SECRET_STORE_TRIGGER_PATTERN = new RegExp(
  [
    ...SECRET_STORES.flatMap(({ trigger }) => trigger?.source ?? []),
    String.raw`\b(?:${SECRET_STORES.flatMap(({ trigger, programs }) => (trigger ? [] : programs.split(' '))).join('|')})\b`,
  ].join('|'),
);

/** Matches an MCP tool that returns a secret, such as `mcp__vault__get_secret` or `mcp__auth__getAccessToken`. */
export const SECRET_TOOL_PATTERN =
  /^mcp__.*(?:get|read|fetch|reveal|access|create|generate)[\w-]{0,30}?(?:secret|password|credential|token|api[_-]?key)s?(?:[_-]?value)?$/i;

/** Returns how a command accesses a secret store, or undefined if it accesses no secret value. */
export function classifyStoreAccess({ words }: SimpleCommand): StoreAccess | undefined {
  const store = STORE_BY_PROGRAM.get(getProgramName(words[0]));
  if (!store) return undefined;
  const argumentText = ` ${words
    .slice(1)
    .map((arg) => `${arg.replace(/\s/g, '_')} `)
    .join('')}`;
  return ACCESS_KINDS.find((kind) => store[kind]?.test(argumentText));
}
