import { parseShellArguments } from '../../shell/arguments.ts';
import { getProgramName, type SimpleCommand } from '../../shell/command.ts';
import { findMutatingHttpMethod } from '../../shell/http-method.ts';
import { indexByProgram } from '../../shell/program-table.ts';
import { getCommandOutline } from '../rule.ts';
import { createTarget, type Target } from '../target.ts';
import { createArgumentTrigger } from '../trigger-sources.ts';
import { INFRASTRUCTURE_TOOLS, READ_ONLY_SUBCOMMANDS } from './tools.ts';

export interface InfrastructureAction {
  operation: 'destroy' | 'change' | 'invalidate';
  /** The resources that the command's arguments name. */
  resources: Target[];
}

const NEVER_MATCHING_SOURCE = '(?!)';
const SUBCOMMAND_PATTERN_BY_PROGRAM = indexByProgram(
  INFRASTRUCTURE_TOOLS.map(({ programs, hasCommonName, destroy, change, invalidate, ignore }) => {
    const groups = Object.entries({ ignore, invalidate, destroy, change }).map(
      ([name, source = NEVER_MATCHING_SOURCE]) => `(?<${name}>${source})`,
    );
    const pattern = new RegExp(
      `^\\S+ (?:\\S+ ){0,${hasCommonName ? 0 : 12}}?(?:${READ_ONLY_SUBCOMMANDS}|${groups.join('|')}) `,
    );
    return [programs, pattern] as const;
  }),
);
/** Matches an option that selects a target and its value, which may be spelled like a subcommand. */
const TARGET_OPTION_PATTERN = / (?:-n|--namespace|--context|--profile|--project|--stage|--env|--app) \S+(?= )/g;
const PREVIEW_ARGUMENT_PATTERN = / (?:help|--preview|--build-only) /;
const RESOURCE_OPTION_PATTERN = /^--(?:[\w-]*(?:name|identifier|instance-ids?)|bucket|service|server|selector)$/;
const RESOURCE_TYPE_PATTERN =
  /^(?:ns|namespace|deploy|deployment|svc|service|sts|statefulset|cm|configmap|secret|ingress|node|pvc?|cluster|all)s?$/;
const FILE_OPTION_PATTERN = /^(?:-[fkc]|--(?:filename|kustomize|values|config))$/;

const API_HOST_PATTERN =
  /^https:\/\/(?:api\.(?:cloudflare|digitalocean|vercel|netlify|render|heroku|linode|vultr|godaddy)\.com|api\.hetzner\.cloud|dns\.hetzner\.com|api\.machines\.dev)(?=\/)/;
/** Matches the programs that run a script file, package script or build target. */
export const SCRIPT_RUNNERS_SOURCE = '(?:ba|z)?sh|node|tsx|python3?|npm|pnpm|yarn|bun|make|just|task|rake|mise';
const SCRIPT_RUNNER_PATTERN = new RegExp(`^(?:${SCRIPT_RUNNERS_SOURCE})$`);
const DEPLOY_NAME_PATTERN = /^(?:[\w-]+[:_-])?(?:re)?deploy(?:[:_.-]|$)/;
const NON_DEPLOY_NAME_PATTERN =
  /(?<![a-z])(?:tests?|spec|check|verify|validate|lint|status|logs?|dry|plan|diff|build|pre|db|migrate|prisma)(?![a-z])/;
const DEPLOY_WORKFLOW_PATTERN =
  /deploy|promote|rollback|provision|terraform|(?<![a-z])(?:cd|prod|production|staging)(?![a-z])/i;

/** Matches every command that `findInfrastructureAction` classifies. */
export const INFRASTRUCTURE_TRIGGER_SOURCE = [
  `\\b(?:${INFRASTRUCTURE_TOOLS.map(({ programs, hasCommonName, destroy, change }) => {
    const suffix = hasCommonName
      ? `(?:@\\S{1,20})? +(?:${[destroy, change].filter(Boolean).join('|')})\\b`
      : `(?:[\\s@"']|\\.exe)`;
    return `(?:${programs.replaceAll(' ', '|')})${suffix}`;
  }).join('|')})`,
  createArgumentTrigger(SCRIPT_RUNNERS_SOURCE, 'deploy(?![a-z])'),
  String.raw`[\\/][\w:-]{0,100}deploy(?![a-z])|deploy[\w:-]{0,100}\.sh`,
  'ansible-playbook|workflow run|/dispatches|push (?:-\\S{1,20} )?(?:heroku|dokku)',
  '//(?:api|dns)\\.(?:cloudflare|digitalocean|vercel|netlify|render|heroku|linode|vultr|godaddy|hetzner|machines)\\.',
].join('|');

/** Returns what `command` does to infrastructure through a CLI, a provider's API, a deploy script or a workflow. */
export function findInfrastructureAction(command: SimpleCommand): InfrastructureAction | undefined {
  const outline = getCommandOutline(command);
  if (PREVIEW_ARGUMENT_PATTERN.test(outline)) return undefined;
  return findToolAction(command, outline) ?? findApiAction(command) ?? findDeployment(command, outline);
}

function findToolAction({ words }: SimpleCommand, outline: string): InfrastructureAction | undefined {
  const pattern = SUBCOMMAND_PATTERN_BY_PROGRAM.get(getProgramName(words[0]));
  const match = pattern?.exec(outline.replace(TARGET_OPTION_PATTERN, ''));
  const operation = (['destroy', 'change', 'invalidate'] as const).find((name) => match?.groups?.[name]);
  if (!match || !operation) return undefined;
  // The operands of a command that sets a secret or a variable include its value.
  if (operation !== 'destroy' && /secret|env|variable|config|--set|kv/.test(match[0]))
    return { operation, resources: [] };
  const trailingWords = match.input.slice(match[0].length).split(' ');
  const operands = trailingWords.slice(
    0,
    trailingWords.findIndex((word) => word === '' || word.startsWith('-')),
  );
  const listOptionValues = (optionPattern: RegExp) =>
    words.flatMap((word, index) => {
      const [name = '', value = words[index + 1]] = word.split('=');
      return value && optionPattern.test(name) ? [value] : [];
    });
  // In the Azure CLI, `-n` is an alias of `--name`.
  const aliasValues = outline.startsWith('az ') ? listOptionValues(/^-n$/) : [];
  const names = [
    ...operands.filter((operand) => !RESOURCE_TYPE_PATTERN.test(operand)),
    ...aliasValues,
    ...listOptionValues(RESOURCE_OPTION_PATTERN),
  ].filter((name) => !/[=@\s]/.test(name));
  const resources = names
    .map((name) => createTarget('resource', name))
    .filter(
      ({ name, scope }) =>
        scope === 'shared' || ((scope === 'disposable' || operation === 'destroy') && !/^[./~$]|\.\w+$/.test(name)),
    );
  // A manifest in a temporary directory can still describe shared resources.
  const files = listOptionValues(FILE_OPTION_PATTERN).filter((path) => /^[\w./-]+$/.test(path));
  return { operation, resources: [...resources, ...listSharedResources(files)] };
}

function findApiAction({ words }: SimpleCommand): InfrastructureAction | undefined {
  const url =
    getProgramName(words[0]) === 'curl' ? URL.parse(words.find((word) => API_HOST_PATTERN.test(word)) ?? '') : null;
  if (!url || /graphql|query|\/ai\//.test(url.pathname)) return undefined;
  const method = findMutatingHttpMethod(words);
  if (!method) return undefined;
  const operation = url.pathname.endsWith('/purge_cache') ? 'invalidate' : method === 'DELETE' ? 'destroy' : 'change';
  return { operation, resources: [createTarget('host', url.hostname)] };
}

function findDeployment({ words }: SimpleCommand, outline: string): InfrastructureAction | undefined {
  const workflowName = /^gh workflow run /.test(outline)
    ? parseShellArguments(words.slice(3), '-R --repo -r --ref -f -F --field --raw-field').operands[0]
    : /^gh api .*\/workflows\/([^/\s]+)\/dispatches /.exec(outline)?.[1];
  const scriptName = findScriptName(words)?.toLowerCase() ?? '';
  const isDeployment =
    (DEPLOY_WORKFLOW_PATTERN.test(workflowName ?? '') && !/test|e2e/i.test(workflowName ?? '')) ||
    (DEPLOY_NAME_PATTERN.test(scriptName) &&
      !NON_DEPLOY_NAME_PATTERN.test(scriptName) &&
      !/ (?:-n|(?:--)?(?:check|status|logs|plan|list)) /.test(outline)) ||
    /^ansible-playbook (?!(?:\S+ )*(?:-C|--(?:syntax-)?check|--list-\w+|--version) )|^git push (?:-\S+ )?(?:heroku|dokku) /.test(
      outline,
    );
  if (!isDeployment) return undefined;
  const environmentNames = [scriptName, ...words.slice(1)].flatMap(
    (word) => /(?:^|[=:_.-])(prod|production|staging|local)(?:\.\w+)?$/.exec(word)?.[1] ?? [],
  );
  return { operation: 'change', resources: environmentNames.map((name) => createTarget('account', name)) };
}

/** Returns the name of the script file, package script or build target that the command `words` runs. */
export function findScriptName(words: readonly string[]): string | undefined {
  const program = getProgramName(words[0]);
  if (!SCRIPT_RUNNER_PATTERN.test(program))
    return /\/|\.sh$/.test(words[0] ?? '') && /^[^.]+(?:\.(?:sh|py|[cm]?[jt]s|rb|ps1))?$/.test(program)
      ? program
      : undefined;
  const parsedArguments = parseShellArguments(
    words.slice(1),
    '-C -c -e -f -F --filter --prefix -w --workspace --cwd --dir',
  );
  const [firstOperand, secondOperand] = parsedArguments.operands;
  // `pnpm deploy` is a built-in command that copies a package to a local directory.
  if ((program === 'pnpm' && firstOperand === 'deploy' && secondOperand) || parsedArguments.hasOption('-c'))
    return undefined;
  return getProgramName(firstOperand === 'run' ? secondOperand : firstOperand);
}

const listSharedResources = (names: readonly string[]): Target[] =>
  names
    .map((name): Target => ({ ...createTarget('resource', name), isScopeHint: true }))
    .filter(({ scope }) => scope === 'shared');
