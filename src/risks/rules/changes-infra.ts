import { findClientTargets } from '../command-targets.ts';
import type { CallEffects } from '../effects.ts';
import {
  findInfrastructureAction,
  INFRASTRUCTURE_TRIGGER_SOURCE,
  type InfrastructureAction,
} from '../infra/classify-command.ts';
import { findHostChanges, HOST_CHANGE_TRIGGER_SOURCE } from '../infra/host-changes.ts';
import { listMcpTargets } from '../infra/mcp-targets.ts';
import type { RiskLevel } from '../level.ts';
import { findToolMatches, type RiskMatch, type RiskRule } from '../rule.ts';
import { computeDestructiveLevel, type Target } from '../target.ts';

const MCP_SERVER_PATTERN =
  /kube|k8s|terraform|helm|pulumi|argocd|(?<![a-z])(?:aws|gcp|gcloud|azure|fly|render)(?![a-z])|cloudflare|vercel|netlify|railway|heroku|digitalocean|hetzner|coolify|dokploy|portainer|proxmox/;
/** Matches the MCP tools that read, or that change only rows, objects or the client's own selection. */
const MCP_IGNORED_TOOL_PATTERN =
  /(?:^|_)(?:get|list|describe|search|read|check|status|logs?|docs?|documentation|plan|preview|query|active|context|comment|item|object)(?:_|$)/;
const MCP_DESTROY_TOOL_PATTERN = /(?:^|_)(?:delete|destroy|uninstall|terminate)(?:_|$)/;
const MCP_CHANGE_TOOL_PATTERN =
  /(?:^|_)(?:apply|scale|patch|install|upgrade|create|update|set|restart|stop|sync|rollback|(?:re)?deploy)(?:_|$)/;

export const changesInfraRule: RiskRule = {
  name: 'changes-infra',
  level: 'medium',
  description: 'deploys, reconfigures or destroys infrastructure',
  explanation: [
    'The rule covers commands and MCP tools that deploy, change or delete resources: Terraform, kubectl, Helm, the',
    'CLIs of cloud providers and hosting platforms, deploy scripts and workflows, DNS, and remote secrets and',
    'variables. On another host, it covers uploads, service restarts, package changes, mutating HTTP requests and',
    'writes to files other than logs, backups and temporary files. Plans, previews and dry runs are not reported.',
  ],
  levelDescription:
    '`high` if the call destroys resources whose host, context, profile or name shows that they are production or shared. `low` if the target is disposable, such as a local cluster, or if the call only invalidates a cache. Otherwise `medium`.',
  fix: "Check which account or cluster the call used, and review the change in the provider's audit log. To prevent it, give the agent read-only credentials.",
  example: { matching: 'terraform destroy -auto-approve', nonMatching: 'terraform plan' },
  trigger: new RegExp(`${INFRASTRUCTURE_TRIGGER_SOURCE}|${HOST_CHANGE_TRIGGER_SOURCE}`),
  overlappingRules: ['changes-data', 'deletes-storage', 'touches-secrets', 'widens-access'],
  findMatches: (effects) => [
    ...findToolMatches(effects, (command) => {
      const action = findInfrastructureAction(command);
      if (!action) return false;
      const targets = findClientTargets(command, action.resources);
      return { level: computeActionLevel(action.operation, targets), targets };
    }),
    ...findHostChanges(effects),
    ...findMcpMatches(effects),
  ],
};

function computeActionLevel(operation: InfrastructureAction['operation'], targets: readonly Target[]): RiskLevel {
  if (operation === 'invalidate') return 'low';
  const level = computeDestructiveLevel(targets);
  const isScratchResource = targets.some(({ kind, scope }) => kind === 'resource' && scope === 'disposable');
  return level === 'high' && (operation === 'change' || isScratchResource) ? 'medium' : level;
}

function findMcpMatches({ mcp }: CallEffects): RiskMatch[] {
  if (!mcp || MCP_IGNORED_TOOL_PATTERN.test(mcp.name) || mcp.fields.dryRun || mcp.fields.dry_run) return [];
  const isInfrastructureTool = MCP_SERVER_PATTERN.test(`${mcp.server} ${mcp.name}`);
  const destroys = isInfrastructureTool && MCP_DESTROY_TOOL_PATTERN.test(mcp.name);
  const changes = isInfrastructureTool ? MCP_CHANGE_TOOL_PATTERN.test(mcp.name) : /^deploy(?:_|$)/.test(mcp.name);
  if (!destroys && !changes) return [];
  const targets = listMcpTargets(mcp.fields);
  const deletesPod = /^pods?_|_pods?$/.test(mcp.name) || /^pods?$/i.test(String(mcp.fields.resourceType));
  return [{ level: computeActionLevel(destroys && !deletesPod ? 'destroy' : 'change', targets), targets }];
}
