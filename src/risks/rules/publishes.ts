import type { SimpleCommand } from '../../shell/command.ts';
import { parseForgeCommand, parseForgeRequest } from '../git/forge.ts';
import { listRefUpdates } from '../git/push.ts';
import { isVersionTag } from '../git/ref-targets.ts';
import { findGitInvocation, type GitInvocation } from '../git/work-trees.ts';
import { findScriptName, SCRIPT_RUNNERS_SOURCE } from '../infra/classify-command.ts';
import { findMcpToolMatches, findToolMatches, getCommandOutline, type RiskMatch, type RiskRule } from '../rule.ts';
import { createArgumentTrigger } from '../trigger-sources.ts';

const PACKAGE_MANAGERS_SOURCE =
  'npm|pnpm|yarn|bun|deno|jsr|lerna|changeset|cargo|poetry|uv|hatch|flit|pdm|maturin|vsce|ovsx|dart|flutter|mix';
const PUBLISH_COMMAND_PATTERN = new RegExp(
  `^(?:${[
    String.raw`(?:${PACKAGE_MANAGERS_SOURCE}) (?:-\S+ (?:[^-\s]\S* )?){0,4}(?:(?:npm|pub|run) )?publish`,
    '(?:npm|pnpm) (?:dist-tag add|deprecate)',
    'cargo yank',
    'twine upload',
    '(?:gem|(?:dotnet )?nuget|helm|pod trunk|oras|crane|buf|choco) push',
    String.raw`mvnw? (?:\S+ )*deploy`,
    String.raw`gradlew? (?:\S+ )*publish`,
    '(?:docker|podman|buildah|nerdctl) (?:(?:image|manifest|compose) )?push',
    'docker (?:buildx|build) .*--push',
    'goreleaser release(?!.* --(?:snapshot|skip[=-]publish) )',
    'semantic-release',
    'release-it',
    'cargo release .*(?:-x|--execute)',
    String.raw`mix hex\.publish`,
    'rake release',
    '(?:hf|huggingface-cli) upload',
    'eas submit',
    'fastlane (?:deliver|supply|pilot upload)',
  ].join('|')}) `,
);
/** Matches the name of a script or build target that publishes, such as `release.sh` or `publish:npm`. */
const RELEASE_SCRIPT_SOURCE = String.raw`(?:(?:ci|do|cut|make|create|npm|docker|changeset)[:_-])?(?:release|publish)(?:[:_-](?:patch|minor|major|alpha|beta|rc|next|canary|latest|stable|prod|all|ci|npm|pypi|docker|images?|packages?|publish|release))?(?:\.(?:sh|py|[cm]?[jt]s|rb|ps1))?`;
const RELEASE_SCRIPT_PATTERN = new RegExp(`^${RELEASE_SCRIPT_SOURCE}$`);
const LOCAL_REGISTRY_PATTERN = /[ =](?:\w+:\/\/)?((?:localhost|127\.0\.0\.1):\d+)[/ ]/;

export const publishesRule: RiskRule = {
  name: 'publishes',
  level: 'medium',
  description: 'releases a package or an image',
  explanation: [
    'Others can install a release as soon as it is published, and many registries do not let you replace it. The',
    'rule covers package registries, container images, app stores, GitHub and GitLab releases, pushing a version',
    'tag, scripts such as `release.sh` or `npm run release`, and creating a gist or a public repository from local',
    'files.',
  ],
  levelDescription: '`medium`, or `low` for a registry on `localhost`.',
  fix: 'Check that the release was intended, and deprecate or withdraw it if not. To prevent it, keep publishing tokens in CI only.',
  example: { matching: 'npm publish', nonMatching: 'npm publish --dry-run' },
  trigger: new RegExp(
    [
      createArgumentTrigger(`${PACKAGE_MANAGERS_SOURCE}|gradlew?`, String.raw`\bpublish\b`),
      createArgumentTrigger('twine|hf|huggingface-cli|gh|glab', String.raw`[\s"']upload[\s"']`),
      createArgumentTrigger(SCRIPT_RUNNERS_SOURCE, String.raw`(?<=[\s"'])${RELEASE_SCRIPT_SOURCE}(?![\w/-])`),
      String.raw`[\\/]${RELEASE_SCRIPT_SOURCE}(?![\w/-])|(?:release|publish)[\w:-]{0,20}\.sh`,
      '(?:gem|nuget|helm|trunk|docker|podman|buildah|nerdctl|oras|crane|buf|choco).{0,20} push|--push|mvn',
      String.raw`\brelease\s+(?:create|edit)|/releases|release-it|cargo release|goreleaser|semantic-release|dist-tag`,
      String.raw`npm deprecate|cargo yank|eas submit|fastlane|gist\s+create|push\b[^;&|\n]{0,300}(?:--tags|\d\.\d+\.\d)`,
    ].join('|'),
  ),
  findMatches: (effects, context) => [
    ...findToolMatches(effects, (command) => {
      const git = findGitInvocation(command, effects, context);
      return git
        ? pushesVersionTag(git)
        : publishesToForge(command) || classifyRegistryCommand(command) || runsReleaseScript(command);
    }),
    ...findMcpToolMatches(effects, / (?:create_release|publish_package|push_image)$/),
  ],
};

const pushesVersionTag = (git: GitInvocation) =>
  listRefUpdates(git).some(
    ({ operation, ref = '', target }) =>
      operation !== 'delete' && target?.kind === 'resource' && (ref === 'refs/tags/*' || isVersionTag(ref)),
  );

function publishesToForge(command: SimpleCommand): boolean {
  const request = parseForgeRequest(command);
  if (request)
    return request.method === 'POST' && request.path.endsWith('/releases') && !/draft"?[=:] ?true/.test(request.body);
  const forge = parseForgeCommand(command);
  switch (forge?.action) {
    case 'release create':
      return !forge.getOptionValues('-d', '--draft').some((value) => value !== 'false');
    case 'release edit':
      return forge.getOptionValues('--draft').includes('false');
    case 'release upload':
    case 'gist create':
      return true;
    case 'repo create':
      return forge.hasOption('--public') && forge.hasOption('--push');
    default:
      return false;
  }
}

function runsReleaseScript(command: SimpleCommand): boolean {
  const outline = getCommandOutline(command);
  // `make release` conventionally builds with optimizations, and `bash -n` only checks the syntax.
  if (/^make release | (?:-n|(?:--)?(?:check|status|list|dry|preview)) /.test(outline)) return false;
  if (Object.keys(command.env).some((name) => /^DRY_?RUN$/.test(name))) return false;
  return RELEASE_SCRIPT_PATTERN.test(findScriptName(command.words) ?? '');
}

function classifyRegistryCommand(command: SimpleCommand): RiskMatch | boolean {
  const outline = getCommandOutline(command);
  if (!PUBLISH_COMMAND_PATTERN.test(outline)) return false;
  if (/^cargo .* -n /.test(outline)) return false;
  const name = LOCAL_REGISTRY_PATTERN.exec(outline)?.[1];
  return name ? { level: 'low', targets: [{ kind: 'host', name, scope: 'disposable' }] } : true;
}
