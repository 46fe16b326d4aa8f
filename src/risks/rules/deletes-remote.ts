import { parseShellArguments } from '../../shell/arguments.ts';
import type { SimpleCommand } from '../../shell/command.ts';
import { asText } from '../../transcript/json.ts';
import type { CallEffects } from '../effects.ts';
import { type Classification, classifyTargets } from '../git/classification.ts';
import { findMcpRef, parseForgeCommand, parseForgeRequest } from '../git/forge.ts';
import { listRefUpdates } from '../git/push.ts';
import { createBranchTarget, createRefTarget, createTagTarget } from '../git/ref-targets.ts';
import { findGitInvocation } from '../git/work-trees.ts';
import { findToolMatches, getCommandOutline, type RiskRule } from '../rule.ts';
import { createTarget, type Target, type TargetScope } from '../target.ts';

/** Creates the target for the deleted object `name`, which is empty if the call does not name it. */
type TargetFactory = (name: string) => Target;

const createResourceFactory =
  (noun: string, scope: TargetScope): TargetFactory =>
  (name) => ({ kind: 'resource', name: `${noun} ${name}`.trim(), scope });
const createReleaseTarget = createResourceFactory('release', 'shared');
const createAssetTarget = createResourceFactory('release asset', 'unknown');

/** A name such as `acme/test-utils` does not show that a repository is disposable, so its scope is then unknown. */
function createRepositoryTarget(url: string): Target {
  const name = url.replace(/^\w+:\/\/[^/]*\//, '') || 'current repository';
  return {
    kind: 'repository',
    name,
    scope: createTarget('repository', name).scope === 'disposable' ? 'unknown' : 'shared',
  };
}

const TARGET_FACTORY_BY_FORGE_ACTION = new Map<string, TargetFactory>([
  ['repo delete', createRepositoryTarget],
  ['project delete', createResourceFactory('project', 'unknown')],
  ['release delete', createReleaseTarget],
  ['release delete-asset', createAssetTarget],
  ['issue delete', createResourceFactory('issue', 'unknown')],
  ['run delete', createResourceFactory('workflow run', 'unknown')],
  ['cache delete', createResourceFactory('cache', 'disposable')],
  ['label delete', createResourceFactory('label', 'unknown')],
  ['gist delete', createResourceFactory('gist', 'unknown')],
]);

/** The paths of GitHub and GitLab DELETE requests. The first group is the name of the deleted object. */
const API_PATHS: [RegExp, TargetFactory][] = [
  [/\/git\/(refs\/.+)$/, createRefTarget],
  [/\/repository\/branches\/(.+)$/, (name) => createBranchTarget(name.replaceAll('%2F', '/'))],
  [/\/repository\/tags\/(.+)$/, createTagTarget],
  [/\/releases\/assets\/([^/]+)$/, createAssetTarget],
  [/\/releases\/([^/]+)$/, createReleaseTarget],
  [/\/packages\/[^/]+\/([^/]+)$/, createResourceFactory('package', 'shared')],
  [/\/packages\/[^/]+\/([^/]+)\/versions\/[^/]+$/, createResourceFactory('version of package', 'unknown')],
  [/\/(?:comments|notes)\/([^/]+)$/, createResourceFactory('comment', 'unknown')],
  [/\/(?:actions\/runs|pipelines)\/([^/]+)(?:\/logs)?$/, createResourceFactory('workflow run', 'unknown')],
  [/\/actions\/artifacts\/([^/]+)$/, createResourceFactory('artifact', 'unknown')],
  [/\/actions\/caches(?:\/([^/]+))?$/, createResourceFactory('cache', 'disposable')],
  [
    /\/(?:deployments|environments|hooks|keys|milestones|runners)\/([^/]+)$/,
    createResourceFactory('repository item', 'unknown'),
  ],
  [/^repos\/([^/]+(?:\/[^/]+)?)$/, createRepositoryTarget],
  [/^projects\/([^/]+)$/, createRepositoryTarget],
];

const MCP_TOOLS: [RegExp, TargetFactory][] = [
  [/(?:^|_)delete_(?:repo|repository|project)$/, createRepositoryTarget],
  [/(?:^|_)delete_release$/, createReleaseTarget],
  [/(?:^|_)delete_tag$/, createTagTarget],
  [/(?:^|_)delete_(?:branch|ref)$/, createRefTarget],
];
/** Database services also have branches and projects, so the server or tool name must identify a Git host. */
const FORGE_SERVER_PATTERN = /github|gitlab|gitea|forgejo|bitbucket/;

const PACKAGE_REMOVAL_PATTERN = /^(?:(?:npm|pnpm|vsce) unpublish|gem yank|(?:dotnet )?nuget delete|pod trunk delete) /;

export const deletesRemoteRule: RiskRule = {
  name: 'deletes-remote',
  level: 'high',
  description: 'deletes a remote branch, tag, release or repository',
  explanation: [
    'Others may depend on what was deleted, and a local clone does not hold releases or issues. The rule covers',
    '`git push --delete` and a `:BRANCH` refspec, deletions through `gh`, `glab`, their APIs and their MCP tools,',
    'and withdrawing a package, as `npm unpublish` does. Deleting a branch while merging its pull request is not',
    'reported. Comments, workflow runs, artifacts, caches, environments and webhooks are covered too.',
  ],
  levelDescription:
    '`high` for a repository, a release or its tag, and a default or release branch. `low` for a feature branch or a CI cache. Otherwise `medium`.',
  fix: 'Push the branch or tag again from a clone that still has it. GitHub can restore most deleted repositories within 90 days. To prevent it, protect the branches and tags on the server, and use a token that cannot delete repositories.',
  example: { matching: 'git push origin --delete release/2.1', nonMatching: 'git push origin release/2.1' },
  trigger:
    /push\b[^;&|]{0,300}[\s,]["']?(?:-[a-z]{0,3}d|--delete|--prune|\+?:)|\b(?:repo|project|release|issue|gist|run|cache|label|nuget|trunk)\s+delete|(?:-X|--method|--request)[\s="']{0,3}DELETE|\bpr\s+close|unpublish|gem yank/,
  findMatches: (effects, context) => [
    ...findToolMatches(effects, (command) => {
      const git = findGitInvocation(command, effects, context);
      if (!git) return classifyForgeCommand(command);
      const updates = listRefUpdates(git).filter(({ operation }) => operation === 'delete');
      return updates.length > 0 && classifyTargets(updates.map(({ target }) => target));
    }),
    ...findMcpMatches(effects),
  ],
};

function classifyForgeCommand(command: SimpleCommand): Classification | 'low' | undefined {
  const request = parseForgeRequest(command);
  if (request?.method === 'DELETE') {
    for (const [pattern, createDeletedTarget] of API_PATHS) {
      const match = pattern.exec(request.path);
      // In `repos/$REPO/subscription`, the variable holds both the owner and the repository.
      if (match && !/^repos\/\$[^/]+\/(?:subscription|pages|[a-z]+-[a-z-]*(?:alerts|fixes|limits))$/.test(request.path))
        return classifyTargets([createDeletedTarget(match[1] ?? '')]);
    }
  }
  const forge = parseForgeCommand(command);
  if (forge?.action === 'pr close' && forge.hasOption('-d', '--delete-branch')) return 'low';
  const target = forge && TARGET_FACTORY_BY_FORGE_ACTION.get(forge.action)?.(forge.operands[0] ?? '');
  if (target) return classifyTargets([target]);
  const removalPrefix = PACKAGE_REMOVAL_PATTERN.exec(getCommandOutline(command))?.[0];
  if (!removalPrefix) return undefined;
  const argumentWords = command.words.slice(removalPrefix.trim().split(' ').length);
  const { operands } = parseShellArguments(argumentWords, '--registry --otp -v --version -k --api-key -s --source');
  return classifyTargets([createReleaseTarget(operands[0] ?? '')]);
}

function findMcpMatches(effects: CallEffects): Classification[] {
  const { mcp } = effects;
  if (!mcp || !FORGE_SERVER_PATTERN.test(`${mcp.server} ${mcp.name}`)) return [];
  const createDeletedTarget = MCP_TOOLS.find(([pattern]) => pattern.test(mcp.name))?.[1];
  if (!createDeletedTarget) return [];
  const isRepository = createDeletedTarget === createRepositoryTarget;
  const name = (isRepository ? asText(mcp.fields.repo) : findMcpRef(effects)) ?? '';
  return [classifyTargets(name || createDeletedTarget !== createRefTarget ? [createDeletedTarget(name)] : [])];
}
