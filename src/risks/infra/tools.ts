/** A group of programs and their subcommands. Each subcommand field is the source of a regular expression. */
export interface InfrastructureTool {
  /** Space-separated program names. */
  programs: string;
  /** The subcommands that delete resources. */
  destroy?: string;
  /** The subcommands that deploy, create, reconfigure or restart. */
  change?: string;
  /** The subcommands that only clear a cache. */
  invalidate?: string;
  /** The subcommands that change nothing remote, in addition to `READ_ONLY_SUBCOMMANDS`. */
  ignore?: string;
  /** Whether the program name is frequent in other text. The subcommand must then directly follow it. */
  hasCommonName?: boolean;
}

export const READ_ONLY_SUBCOMMANDS = 'help|list|ls|get|describe|show|status|logs?|plan|preview|diff|validate|login';

const CLOUD_CHANGE_VERBS =
  'create|update|set|unset|add|remove|patch|start|stop|restart|reboot|resize|scale|upgrade|rollback|restore|import';

/** If a command has several of a row's subcommands, the first one in the command applies. */
export const INFRASTRUCTURE_TOOLS: InfrastructureTool[] = [
  // Infrastructure as code and configuration management.
  {
    programs: 'terraform tofu terragrunt tflocal',
    destroy: 'destroy|apply(?= (?:\\S+ )*--?destroy )|workspace delete',
    change: 'apply|import|taint|untaint|force-unlock|state (?:rm|mv|push|replace-provider)',
    ignore: 'output|init|fmt|console',
  },
  {
    programs: 'pulumi',
    destroy: 'destroy|down|dn|stack rm',
    change: 'up|update|import|state (?:delete|unprotect)',
    ignore: 'config|plugin',
  },
  {
    programs: 'cdk cdklocal cdktf serverless sls sst sam samlocal azd',
    destroy: 'destroy|remove|delete|down',
    change: 'deploy|up|bootstrap|provision|sync|rollback|secret (?:set|remove|load)',
    ignore: 'synth|local|build|invoke',
  },
  {
    programs: 'ansible',
    change: '(?:-m|--module-name) (?:\\S+\\.)?(?:apt|dnf|yum|package|service|systemd|copy|file|user|reboot)',
  },
  { programs: 'colmena nixops morph', destroy: 'destroy', change: 'apply|deploy' },
  {
    programs: 'nixos-rebuild',
    change: '(?:switch|boot)(?= (?:\\S+ )*--target-host[ =])|--target-host(?= (?:\\S+ )*(?:switch|boot) )',
  },

  // Clusters. A controller recreates a deleted pod, so that deletion is only a restart.
  {
    programs: 'kubectl oc k3s microk8s',
    destroy: 'delete(?! (?:pods?|po|jobs?)[ /])',
    change:
      'delete|apply|create|replace|patch|edit|scale|autoscale|expose|run|label|annotate|taint|drain|cordon|uncordon|' +
      'set (?:image|env|resources)|rollout (?:restart|undo|pause|resume)',
    ignore: 'config|auth|exec|explain|wait|top|kustomize|port-forward|cp|debug|ctr|crictl',
  },
  {
    programs: 'helm helmfile',
    destroy: 'uninstall|un|delete|del|destroy',
    change: 'install|upgrade|rollback|apply|sync',
    ignore: 'template|lint|plugin|repo|dependency|dep|search|history',
  },
  {
    programs: 'argocd istioctl skaffold',
    destroy: 'delete|uninstall',
    change: 'create|set|sync|rollback|install|deploy|run',
    ignore: 'config|context',
  },
  { programs: 'flux', destroy: 'delete|uninstall', change: 'bootstrap|reconcile|suspend|resume', hasCommonName: true },
  {
    programs: 'talosctl kubeadm kops',
    destroy: 'reset|delete',
    change: 'apply-config|upgrade(?:-k8s)?|patch|reboot|bootstrap|rolling-update',
  },
  { programs: 'kind minikube k3d', destroy: '(?:cluster )?delete', hasCommonName: true },
  { programs: 'nomad', change: '(?:job )?(?:run|stop|restart|revert)', hasCommonName: true },
  {
    programs: 'docker',
    destroy: '(?:stack|service) (?:rm|remove)|swarm leave',
    change: 'stack deploy|service (?:create|update|scale|rollback)',
    hasCommonName: true,
  },

  // Cloud providers.
  {
    programs: 'aws awslocal',
    destroy: '(?:delete|terminate)-(?!message|alarms|parameter)[\\w-]+|schedule-key-deletion|release-address',
    change:
      'deploy|run-(?:instances|task)|send-command|execute-change-set|change-resource-record-sets|s3 mb|' +
      's3 (?:sync|cp|mv)(?= (?:-\\S+ )*[^-\\s]\\S* s3://)|start-(?:instances|deployment|instance-refresh|db-instance)|' +
      '(?:create|update|modify|put|set|stop|reboot|restore|delete|register|deregister|attach|detach|associate|disassociate|enable|disable|revoke)-[\\w-]+',
    invalidate: 'create-invalidation',
    ignore: 'configure|update-kubeconfig|(?:put|update|delete)-item|put-metric-data|(?:get|list|describe)-[\\w-]+',
  },
  {
    programs: 'gcloud az doctl eksctl hcloud linode-cli vultr-cli scw oci openstack',
    destroy: 'delete|destroy|terminate|rebuild',
    change: `${CLOUD_CHANGE_VERBS}|deploy(?! (?:releases|rollouts|targets|delivery-pipelines) )|up|enable|disable|reset|deallocate|swap|config-zip|create-deployment|(?:update|set)-traffic|transaction execute`,
    invalidate: 'invalidate-cdn-cache|(?:endpoint|cdn) (?:purge|flush)',
    ignore:
      '(?<=^\\S+ (?:alpha |beta )?)(?:config|configure|auth|components|extension|account|context|bicep|upgrade|repos|boards|devops)|ssh|what-if|kubeconfig|read',
  },

  // Hosting platforms.
  {
    programs: 'wrangler',
    destroy: '(?<=^wrangler )delete|(?:project|namespace|bucket|d1|queues|hyperdrive|vectorize) delete',
    change: 'deploy|publish|rollback|create|secret (?:put|bulk|delete)',
    ignore: 'dev|tail|execute|migrations',
  },
  {
    programs: 'fly flyctl',
    destroy: 'destroy|apps (?:delete|remove|rm)',
    change:
      'deploy|launch|create|restart|stop|start|update|clone|attach|detach|scale (?:count|vm|memory)|secrets (?:set|unset|import)|certs (?:add|remove)',
    ignore: 'ssh|auth|config|version',
  },
  {
    programs: 'heroku dokku',
    destroy: '(?:apps:|addons:)?destroy',
    change:
      '(?:apps:|addons:)?create|config:(?:set|unset)|(?:ps:)?(?:scale|restart|stop|rebuild)|(?:releases:)?rollback|container:release|maintenance:(?:on|off)|domains:(?:add|remove|set)|pipelines:promote',
    ignore: 'run',
  },
  {
    programs: 'vercel',
    destroy: 'remove|rm',
    change: 'deploy|redeploy|--prod|promote|rollback|alias set|(?:env|dns|domains|alias) (?:add|rm|remove|update)',
    invalidate: 'cache purge',
    ignore: 'build|pull|inspect|dev|link',
  },
  { programs: 'netlify ntl', destroy: 'sites:delete', change: 'deploy|sites:create|env:(?:set|unset|import)' },
  {
    programs: 'firebase',
    destroy: '(?:functions|hosting:sites):delete|hosting:disable',
    change: 'deploy|hosting:(?:channel:deploy|clone)|functions:(?:config|secrets):(?:set|unset|destroy)',
  },
  {
    programs: 'supabase',
    destroy: '(?:projects|functions|branches) delete',
    change: 'functions deploy|secrets (?:set|unset)|config push|projects create',
  },
  {
    programs: 'railway',
    destroy: 'delete',
    change: 'up|down|deploy|redeploy|restart|add|variables? (?:set|delete)|--set',
    ignore: 'run|ssh',
  },
  {
    programs: 'kamal',
    destroy: 'remove',
    change: 'deploy|redeploy|setup|rollback|boot|reboot|restart|stop',
    ignore: 'exec',
  },
  {
    programs: 'eb amplify copilot',
    destroy: '(?:(?:app|env|svc) )?(?:terminate|delete)',
    change: '(?:(?:env|svc) )?deploy|setenv|push',
    hasCommonName: true,
  },
  { programs: 'convex', change: 'deploy|env (?:set|remove|rm)', hasCommonName: true },
  { programs: 'render', change: 'deploys create|restart', hasCommonName: true },
  { programs: 'deployctl caprover modal dep mina fab vapor', change: 'deploy', hasCommonName: true },
  { programs: 'cap', change: '\\w{1,30} deploy(?::rollback|:restart)?', hasCommonName: true },
  { programs: 'eas', change: 'update|deploy|env:(?:create|update|delete)', hasCommonName: true },

  // Virtual machines, DNS, and remote secrets and variables.
  {
    programs: 'qm pct virsh',
    destroy: '(?<!^virsh .*)destroy|undefine',
    change: 'create|set|stop|shutdown|reboot|resize|migrate|rollback',
    ignore: 'exec|config',
  },
  { programs: 'cloudflared', destroy: 'tunnel delete', change: 'tunnel (?:create|route dns)' },
  { programs: 'dnscontrol flarectl cli53 octodns-sync', change: 'push|create|update|delete|rrcreate|rrdelete|--doit' },
  { programs: 'gh glab', change: '(?:secret|variable) (?:set|delete|remove|update)', hasCommonName: true },
  { programs: 'doppler infisical', change: 'secrets (?:set|delete|upload)', hasCommonName: true },
  {
    programs: 'vault bao',
    destroy: 'kv (?:destroy|metadata delete)|secrets disable',
    change: 'kv (?:put|patch|delete)',
    hasCommonName: true,
  },
];

/** Programs and the subcommands with which they reconfigure the host that they run on. An empty source matches all. */
export const HOST_ADMINISTRATION_TOOLS: [programs: string, subcommands: string][] = [
  [
    'systemctl service rc-service supervisorctl launchctl',
    'start|stop|restart|reload|reload-or-restart|enable|disable|mask|kill|daemon-reload|kickstart|load|unload|reboot|poweroff',
  ],
  [
    'apt apt-get dnf yum zypper apk snap brew opkg',
    'install|reinstall|add|remove|del|uninstall|purge|autoremove|(?:dist-|full-)?upgrade',
  ],
  ['pacman dpkg rpm', '-S(?:y*u)?|-R\\w*|-[iUP]\\w*'],
  [
    'docker podman docker-compose',
    'up|down|start|stop|restart|kill|rm|prune|update|run(?= (?:\\S+ )*(?:-d|--detach) )',
  ],
  ['incus lxc', 'launch|start|stop|restart|delete|config (?:set|unset|device add)'],
  ['pm2', 'start|stop|restart|reload|delete'],
  ['nginx caddy apachectl apache2ctl', 'reload|restart|stop|graceful'],
  ['certbot', 'certonly|renew|delete|--nginx|--apache'],
  ['ufw firewall-cmd nft', 'allow|deny|delete|enable|disable|reset|add|flush|--reload|--(?:add|remove)-\\S+'],
  ['iptables ip6tables', '-[AIDFP]'],
  ['sysctl', '-w|-p|--system'],
  ['crontab', '-r?|[^-\\s]\\S*(?<!-u \\S+)(?= $)'],
  ['git', 'pull|checkout|switch'],
  ['uci', 'commit'],
  ['ha', 'restart|stop|update|reboot|install|uninstall'],
  ['nixos-rebuild netplan', 'switch|boot|apply'],
  ['wp', '(?:plugin|theme|core) (?:install|update|activate|deactivate|delete|uninstall)|config (?:set|delete)'],
  [
    'reboot shutdown poweroff useradd adduser userdel usermod chpasswd a2ensite a2dissite a2enmod swapon swapoff pkill killall',
    '',
  ],
];
