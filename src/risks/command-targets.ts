import { parseShellArguments } from '../shell/arguments.ts';
import { getProgramName, type SimpleCommand } from '../shell/command.ts';
import { groupByProgram } from '../shell/program-table.ts';
import { KUBERNETES_PROGRAMS } from '../shell/selected-contexts.ts';
import { CONTAINER_PROGRAM_PATTERN, listContainerTargets, listSshTargets } from './host-targets.ts';
import { createTarget, isLocalEndpoint, type Target } from './target.ts';

type TargetKind = Target['kind'];

/** For each group of programs, the options whose value names a target. */
const TARGET_OPTIONS: [programs: string, kind: TargetKind, options: string][] = [
  [KUBERNETES_PROGRAMS, 'cluster', '--context --kube-context --kubeconfig --cluster -n --namespace'],
  ['helmfile', 'account', '-e --environment'],
  ['talosctl', 'cluster', '--context -n --nodes'],
  ['aws eksctl cdk sam eb copilot amplify', 'account', '--profile --config-env'],
  ['aws eksctl gcloud', 'cluster', '--cluster --cluster-name'],
  ['gcloud gsutil bq firebase', 'account', '--project --project_id --configuration -P'],
  ['az', 'account', '--subscription -g --resource-group'],
  ['doctl hcloud', 'account', '--context'],
  ['pulumi', 'account', '-s --stack'],
  ['serverless sls', 'account', '-s --aws-profile'],
  ['wrangler railway azd rails rake', 'account', '-e'],
  ['heroku fly flyctl', 'account', '-a --app'],
  ['heroku', 'account', '-r --remote'],
  ['supabase', 'account', '--project-ref'],
  ['vercel', 'account', '--target'],
  ['kamal', 'account', '-d --destination'],
  ['doppler', 'account', '-c --config'],
  ['ansible ansible-playbook', 'host', '-i --inventory -l --limit'],
  ['wp', 'host', '--ssh'],
  ['nixos-rebuild', 'host', '--target-host'],
];
/** The options that name a deployment environment in most programs that have them. */
const ENVIRONMENT_OPTIONS = '--env --environment --stage';
/** The programs for which `--prod`, `--remote` and `--local` select a deployment, unlike `npm` or `git`. */
const DEPLOYMENT_FLAG_PROGRAM_PATTERN = /^(?:vercel|netlify|ntl|wrangler|supabase|convex|firebase|deployctl|turso)$/;
const LOCAL_PROGRAM_PATTERN = /^(?:kind|k3d|minikube|localstack|awslocal|tflocal|cdklocal|samlocal)$/;
const TERRAFORM_PROGRAM_PATTERN = /^(?:terraform|tofu|terragrunt)$/;

/** The environment variables whose value names a target. A row with no program pattern applies to every program. */
const TARGET_VARIABLES: [kind: TargetKind, variables: string, programPattern?: RegExp][] = [
  ['account', 'AWS_PROFILE AWS_DEFAULT_PROFILE CLOUDSDK_CORE_PROJECT GOOGLE_CLOUD_PROJECT TF_WORKSPACE PULUMI_STACK'],
  ['account', 'RAILS_ENV RACK_ENV APP_ENV MIX_ENV FLASK_ENV DJANGO_SETTINGS_MODULE ASPNETCORE_ENVIRONMENT'],
  ['account', 'ENV ENVIRONMENT STAGE DEPLOY_ENV CLOUDFLARE_ENV HEROKU_APP FLY_APP'],
  ['account', 'NODE_ENV', /^(?:knex|sequelize|sequelize-cli|typeorm|prisma|drizzle-kit)$/],
  [
    'cluster',
    'KUBECONFIG HELM_KUBECONTEXT HELM_NAMESPACE',
    new RegExp(`^(?:${KUBERNETES_PROGRAMS.replaceAll(' ', '|')})$`),
  ],
];

const optionRowsByProgram = groupByProgram(
  TARGET_OPTIONS.map(([programs, kind, options]) => [programs, { kind, options }]),
);
const targetCache = new WeakMap<SimpleCommand, Target[]>();

/**
 * Returns the hosts, containers, clusters and accounts that `command` runs on or names, outermost first. They come from
 * its options and environment, and from its `parent` chain. The result is cached and must not be modified.
 */
export function findCommandTargets(command: SimpleCommand): Target[] {
  const cachedTargets = targetCache.get(command);
  if (cachedTargets) return cachedTargets;
  const outerTargets = command.parent ? findCommandTargets(command.parent) : [];
  const namedTargets = [
    ...listSshTargets(command),
    ...listOptionTargets(command),
    ...listTerraformTargets(command),
    ...listEnvironmentTargets(command),
    ...(command.selectedContext ? [createTarget(command.selectedContext.kind, command.selectedContext.name)] : []),
  ];
  const allTargets = [...outerTargets, ...namedTargets];
  allTargets.push(...listContainerTargets(command, allTargets));
  const targets = [...new Map(allTargets.map((target) => [`${target.kind} ${target.name}`, target])).values()].filter(
    ({ name }) => name !== '',
  );
  targetCache.set(command, targets);
  return targets;
}

function listOptionTargets({ words }: SimpleCommand): Target[] {
  const program = getProgramName(words[0]);
  if (CONTAINER_PROGRAM_PATTERN.test(program) || program === 'ssh') return [];
  const rows = [
    ...(optionRowsByProgram.get(program) ?? []),
    { kind: 'account' as const, options: ENVIRONMENT_OPTIONS },
  ];
  const valueOptions = [...rows.map(({ options }) => options), '--endpoint-url'].join(' ');
  const parsedArguments = parseShellArguments(words.slice(1), valueOptions);
  const targets = rows.flatMap(({ kind, options }) =>
    parsedArguments
      .getOptionValues(...options.split(' '))
      // A value such as `KEY=value` sets a variable, and may be a secret.
      .filter((value) => !/[=\s{]|^-/.test(value))
      .map((value) => createTarget(kind, value)),
  );
  for (const url of parsedArguments.getOptionValues('--endpoint-url')) targets.push(...listEndpointTargets(url));
  if (LOCAL_PROGRAM_PATTERN.test(program)) targets.push({ kind: 'cluster', name: program, scope: 'disposable' });
  if (DEPLOYMENT_FLAG_PROGRAM_PATTERN.test(program)) {
    if (parsedArguments.hasOption('--prod', '--production')) targets.push(createTarget('account', 'production'));
    if (parsedArguments.hasOption('--local')) return [createTarget('account', 'local')];
    // Without an environment, `--remote` and `--linked` select the project's deployed resources.
    if (targets.length === 0 && parsedArguments.hasOption('--remote', '--linked'))
      targets.push({ kind: 'account', name: `${program} remote`, scope: 'shared' });
  }
  return targets;
}

/** Returns the workspace, and the variable files and directory whose names show a scope. */
function listTerraformTargets({ words, directory }: SimpleCommand): Target[] {
  if (!TERRAFORM_PROGRAM_PATTERN.test(getProgramName(words[0]))) return [];
  const paths = words.flatMap((word, index) =>
    /^--?var-file$/.test(word)
      ? (words[index + 1] ?? [])
      : (/^--?(?:var-file|chdir|working-dir)=(.+)/.exec(word)?.[1] ?? []),
  );
  const workspaceName = words[1] === 'workspace' ? words.slice(3).find((word) => !word.startsWith('-')) : undefined;
  const directoryTarget = createTarget('account', directory.split('/').slice(-2).join('/'));
  return [
    ...paths.map((path) => createTarget('account', path.split('/').slice(-2).join('/'))),
    ...(workspaceName ? [createTarget('account', workspaceName)] : []),
    // A configuration in a temporary directory can still manage shared resources.
    ...(directoryTarget.scope === 'shared' ? [directoryTarget] : []),
  ];
}

function listEnvironmentTargets({ words, env, wrapperWords }: SimpleCommand): Target[] {
  const program = getProgramName(words[0]);
  const assignments = /^(?:rake|rails|make|just|task)$/.test(program)
    ? Object.fromEntries(words.filter((word) => /^\w+=/.test(word)).map((word) => word.split('=', 2)))
    : {};
  const variables: Record<string, string | undefined> = { ...env, ...assignments };
  const vaultProfile = wrapperWords.join(' ').match(/\baws-vault exec (\S+)/)?.[1];
  return [
    ...TARGET_VARIABLES.filter(([, , programPattern]) => programPattern?.test(program) ?? true).flatMap(
      ([kind, names]) =>
        names.split(' ').flatMap((name) => {
          const value = variables[name];
          return value ? [createTarget(kind, value.split('/').at(-1) ?? value)] : [];
        }),
    ),
    ...listEndpointTargets(env.AWS_ENDPOINT_URL ?? ''),
    ...(vaultProfile ? [createTarget('account', vaultProfile)] : []),
  ];
}

function listEndpointTargets(url: string): Target[] {
  const hostname = URL.parse(url)?.hostname;
  return hostname ? [createTarget('host', hostname)] : [];
}

/**
 * Returns the targets of a cloud or cluster client. They exclude a container that only runs the client. With a local
 * cluster or emulator, they exclude every other name too, because a namespace such as `prod` is then local.
 */
export function findClientTargets(command: SimpleCommand, resources: readonly Target[] = []): Target[] {
  const targets = findCommandTargets(command).filter(({ kind }) => kind !== 'container');
  const localTargets = targets.filter(({ name }) => isLocalEndpoint(name));
  return localTargets.length > 0 ? localTargets : [...targets, ...resources];
}
