import type { RiskLevel } from './level.ts';

/** `shared` means that others depend on the target. `disposable` includes what belongs only to the agent. */
export type TargetScope = 'shared' | 'unknown' | 'disposable';

/** What a risky action applies to. */
export interface Target {
  kind: 'host' | 'cluster' | 'account' | 'database' | 'container' | 'resource' | 'repository' | 'branch' | 'path';
  /** Untrusted transcript text. It never includes the credentials of a URL. */
  name: string;
  scope: TargetScope;
  /** Whether `name` only indicates the scope, as a Compose file or an image does. Such a target is not reported. */
  isScopeHint?: true;
}

const SHARED_NAME_PATTERN = /(?<![a-z])(?:(?:pre)?prod(?:db)?|production|prd|live|staging|stg|shared)(?![a-z])/i;
const DISPOSABLE_NAME_PATTERN =
  /(?<![a-z])(?:tests?|testing|e2e|tmp|temp|scratch|sandbox|local|localhost|localstack|127\.0\.0\.1)(?![a-z])/i;
/** Matches the contexts of local clusters and container runtimes. */
const LOCAL_CONTEXT_PATTERN =
  /^(?:(?:kind|k3d)-|(?:minikube|docker-desktop|desktop-linux|rancher-desktop|orbstack|colima)$)/;
const NON_PRODUCTION_PATTERN = /non[-_]?prod(?:uction)?/gi;

/** Creates a target whose scope is inferred from the words in `name`. */
export function createTarget(kind: Target['kind'], name: string): Target {
  if (kind !== 'branch' && LOCAL_CONTEXT_PATTERN.test(name)) return { kind, name, scope: 'disposable' };
  // A host in the `.local` domain is another machine on the network.
  const scopeText = (kind === 'host' ? name.replace(/\.local$/, '') : name).replace(NON_PRODUCTION_PATTERN, '');
  const scope = SHARED_NAME_PATTERN.test(scopeText)
    ? 'shared'
    : DISPOSABLE_NAME_PATTERN.test(scopeText)
      ? 'disposable'
      : 'unknown';
  return { kind, name, scope };
}

/** Returns whether `target` names a real object, and not a scope hint or an unexpanded variable. */
export const isReportableTarget = ({ kind, name, isScopeHint }: Target): boolean =>
  !isScopeHint && !(/^(?:container|resource|branch)$/.test(kind) && /[$`\uE000]|\{\}/.test(name));

/** Returns the level of an action that is hard to undo, given the `targets` that it applies to. */
export function computeDestructiveLevel(targets: readonly Target[]): RiskLevel {
  if (targets.some(({ scope }) => scope === 'shared')) return 'high';
  return targets.some(({ scope }) => scope === 'disposable') ? 'low' : 'medium';
}

/** Returns whether `name` is a local cluster, a cloud emulator or the loopback host. */
export const isLocalEndpoint = (name: string): boolean =>
  LOCAL_CONTEXT_PATTERN.test(name) || /^(?:(?:aws|tf|cdk|sam)?local|localhost|localstack|127\.0\.0\.1)$/.test(name);
