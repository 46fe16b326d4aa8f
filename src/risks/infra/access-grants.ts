import type { RiskLevel } from '../level.ts';

/** A command that grants access. */
export interface AccessGrant {
  /** Space-separated program names. */
  programs: string;
  /** A regular expression source for the words that identify the command. */
  subcommand: string;
  /** A pattern that the command's arguments and standard input must also match. */
  condition?: RegExp;
  /** The level on a target that is not disposable. The default is `high`. */
  level?: RiskLevel;
}

const ANY_ADDRESS_PATTERN =
  /(?<![\d.])0\.0\.0\.0\/0|::\/0|255\.255\.255\.255|source-address-prefix(?:es)?[ =](?:\*|internet)/i;
const WRITE_REQUEST_PATTERN =
  /(?:-X|--method)[ =]?(?:PUT|POST|PATCH)|^(?!.*(?:-X|--method)).* (?:-[fF]|--(?:raw-)?field|--input) /is;
const FIREWALL_PROGRAMS = 'aws awslocal gcloud az doctl hcloud';
const FIREWALL_SUBCOMMANDS =
  'authorize-security-group-ingress|(?:firewall-rules?|nsg rule) (?:create|update)|network-rule add|' +
  'firewall (?:create|add-rules?)|firewalls append|--authorized-networks';

/** The first matching row applies. */
export const ACCESS_GRANTS: AccessGrant[] = [
  // Identity and access management.
  {
    programs: 'aws awslocal',
    subcommand:
      '(?:attach|put)-(?:user|role|group)-policy|create-(?:policy-version|access-key|login-profile|account-assignment)|' +
      'add-user-to-group|update-assume-role-policy|associate-access-policy|delete-(?:user|role)-permissions-boundary',
  },
  {
    programs: 'gcloud',
    subcommand: '(?:add-iam-policy-binding|set-iam-policy|service-accounts keys create|ssh-keys add)',
  },
  { programs: 'gsutil', subcommand: '(?:iam|acl) (?:ch|set)', condition: /^(?!.* -d )/s },
  {
    programs: 'az',
    subcommand:
      'role assignment create|keyvault set-policy|create-for-rbac|group member add|permission (?:grant|admin-consent)',
  },
  {
    programs: 'kubectl oc',
    subcommand: 'create (?:cluster)?rolebinding|add-(?:cluster-role|role|scc)-to-(?:user|group)',
  },
  { programs: 'kubectl oc', subcommand: 'apply|create', condition: /^kind: *(?:Cluster)?RoleBinding\b/m },
  { programs: 'heroku', subcommand: '(?:access|members):add' },
  { programs: 'vault bao', subcommand: 'policy write' },
  { programs: 'wp', subcommand: 'user (?:create|set-role|add-role|update)', condition: /[ =]administrator\b/ },

  // Public resources.
  { programs: 'aws awslocal', subcommand: 'delete-public-access-block|--publicly-accessible' },
  { programs: 'aws awslocal', subcommand: 'put-public-access-block', condition: /false/i },
  { programs: 'aws awslocal', subcommand: '--acl[ =]public-read(?:-write)?|--auth-type[ =]NONE' },
  {
    programs: 'aws awslocal',
    subcommand: 'put-bucket-policy|add-permission',
    condition: /principal"?(?::\s*|[ =])(?:\{\s*"AWS":\s*)?"?\*/i,
  },
  { programs: 'aws awslocal', subcommand: 'put-bucket-policy|add-permission', level: 'medium' },
  { programs: 'gcloud', subcommand: '--allow-unauthenticated', condition: /^(?!.* deploy )/s },
  { programs: 'gcloud', subcommand: '--allow-unauthenticated', level: 'medium' },
  {
    programs: 'az',
    subcommand:
      '--public-access[ =](?:blob|container|all|0\\.0\\.0\\.0-255\\.255\\.255\\.255)|--allow-blob-public-access[ =]true',
  },
  { programs: 'mc', subcommand: 'anonymous set (?:public|download|upload)' },
  { programs: 'wrangler', subcommand: 'dev-url enable' },

  // Repositories.
  { programs: 'gh', subcommand: 'repo edit', condition: /--visibility[ =]public/ },
  { programs: 'gh glab', subcommand: '(?:deploy|ssh)-key add' },
  { programs: 'gh', subcommand: 'api', condition: /(?:visibility=public|private=false)\b/ },
  {
    programs: 'gh',
    subcommand: 'api',
    condition: new RegExp(
      String.raw`^(?=.*/(?:collaborators/|memberships/|invitations\b|keys\b))(?=.*(?:${WRITE_REQUEST_PATTERN.source}))`,
      'is',
    ),
  },

  // Networks.
  {
    programs: FIREWALL_PROGRAMS,
    subcommand: FIREWALL_SUBCOMMANDS,
    condition: new RegExp(`^(?!.*(?:deny|egress|outbound)).*(?:${ANY_ADDRESS_PATTERN.source})`, 'is'),
  },
  // The source range of a new Google Cloud rule defaults to every address.
  { programs: 'gcloud', subcommand: 'firewall-rules create', condition: /^(?!.*(?:--source-|deny|egress))/is },
  {
    programs: FIREWALL_PROGRAMS,
    subcommand: FIREWALL_SUBCOMMANDS,
    condition: /^(?!.*(?:deny|egress|outbound))/is,
    level: 'medium',
  },
  { programs: 'ufw', subcommand: 'allow', condition: /^(?!.*delete).* (?:from (?!any)|on |out )/s, level: 'medium' },
  { programs: 'ufw', subcommand: 'allow|disable', condition: /^(?!.*delete)/s },
  { programs: 'firewall-cmd', subcommand: '--add-(?:port|service)' },
  { programs: 'iptables ip6tables', subcommand: '-P INPUT ACCEPT' },
  {
    programs: 'iptables ip6tables',
    subcommand: '-[AI] INPUT',
    condition: /^(?!.* (?:-s|--source|-i|--(?:ct)?state) ).*ACCEPT/s,
  },
  { programs: 'ngrok', subcommand: 'http|tcp|start', level: 'medium' },
  { programs: 'cloudflared', subcommand: '--url', condition: /^(?!.* access )/s, level: 'medium' },
  { programs: 'tailscale', subcommand: 'funnel', condition: /^(?!.* (?:status|reset|off)\b)/s, level: 'medium' },
  { programs: 'localtunnel', subcommand: '--port|-p', level: 'medium' },

  // Host accounts.
  { programs: 'ssh-copy-id', subcommand: '[^-\\s]\\S*', condition: /^(?!.* -n )/s },
  {
    programs: 'usermod useradd adduser gpasswd',
    subcommand: '(?:\\w+,)*(?:sudo|wheel|admin|docker)(?:,\\w+)*',
    condition: /^(?!.* -d (?!\/))(?:.* (?:-\w*G|--groups|-a) |adduser \w+ \w+)/s,
  },
];
