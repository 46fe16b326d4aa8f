import { getProgramName, type SimpleCommand } from './command.ts';
import { indexByProgram } from './program-table.ts';

export const KUBERNETES_PROGRAMS = 'kubectl oc k3s microk8s helm helmfile flux argocd velero istioctl skaffold kubeadm';

interface ContextSelector {
  kind: 'cluster' | 'account';
  /** Matches the start of a command that selects a context. The context's name follows the match. */
  pattern: RegExp;
  /** Matches an argument that overrides the selected context. */
  overridePattern?: RegExp;
}

// biome-ignore format: one row per tool
const SELECTOR_BY_PROGRAM = indexByProgram<ContextSelector>([
  [`${KUBERNETES_PROGRAMS} kubectx`, { kind: 'cluster', pattern: /^(?:(?:kubectl|oc) (?:config use(?:-context)?|ctx)|kubectx) /, overridePattern: /^--(?:(?:kube-)?context|kubeconfig)\b/ }],
  ['terraform tofu terragrunt', { kind: 'account', pattern: /^\w+ (?:-chdir=\S+ )?workspace (?:select|new) (?:-\S+ )?/ }],
  ['pulumi', { kind: 'account', pattern: /^pulumi stack select /, overridePattern: /^(?:-s|--stack)\b/ }],
  ['gcloud gsutil bq', { kind: 'account', pattern: /^gcloud config (?:set project|configurations activate) /, overridePattern: /^--(?:project|configuration)/ }],
  ['az', { kind: 'account', pattern: /^az account set (?:-[sn]|--subscription|--name)[ =]/, overridePattern: /^--subscription\b/ }],
  ['doctl hcloud', { kind: 'account', pattern: /^(?:hcloud context use|doctl auth switch --context)[ =]/, overridePattern: /^--context\b/ }],
  ['firebase', { kind: 'account', pattern: /^firebase use /, overridePattern: /^(?:-P|--project)\b/ }],
]);

/** Sets `selectedContext` on each of `commands` whose context an earlier command on the same host selected. */
export function assignSelectedContexts(commands: readonly SimpleCommand[]): void {
  const namesByRunner = new Map<SimpleCommand | undefined, Map<ContextSelector, string>>();
  for (const command of commands) {
    const program = getProgramName(command.words[0]);
    const selector = SELECTOR_BY_PROGRAM.get(program);
    if (!selector) continue;
    const nameBySelector = namesByRunner.getOrInsert(command.isRemote ? command.parent : undefined, new Map());
    const commandPrefix = [program, ...command.words.slice(1, 7)].join(' ');
    const selection = selector.pattern.exec(commandPrefix)?.[0];
    if (selection) nameBySelector.set(selector, commandPrefix.slice(selection.length).split(' ')[0] ?? '');
    const name = nameBySelector.get(selector);
    if (name && !command.words.some((word) => selector.overridePattern?.test(word)))
      command.selectedContext = { kind: selector.kind, name };
  }
}
