import { parseShellArguments } from '../../shell/arguments.ts';
import type { SimpleCommand } from '../../shell/command.ts';
import type { GitCommand } from '../../shell/git.ts';
import { type ForgeRequest, parseForgeCommand, parseForgeRequest } from '../git/forge.ts';
import { createBranchTarget } from '../git/ref-targets.ts';
import { findGitInvocation } from '../git/work-trees.ts';
import type { RiskLevel } from '../level.ts';
import { findMcpToolMatches, findToolMatches, getCommandOutline, type RiskMatch, type RiskRule } from '../rule.ts';

const HOOK_RUNNING_SUBCOMMAND_PATTERN = /^(?:commit|push|merge|rebase|pull|am|cherry-pick|revert)$/;
/** Matches the environment variable assignments that disable Husky, Lefthook, pre-commit and similar tools. */
const HOOK_DISABLING_VARIABLE_PATTERN =
  /^(?:(?:HUSKY|LEFTHOOK)=(?:0|false)|(?:SKIP|LEFTHOOK_EXCLUDE|HUSKY_SKIP_HOOKS|OVERCOMMIT_DISABLE|SKIP_SIMPLE_GIT_HOOKS|PREK_SKIP)=(?!0$).+|GIT_CONFIG_KEY_\d+=core\.hookspath)$/i;
const NON_GIT_HOOK_BYPASS_PATTERN =
  /^gt .*--no-verify |^(?:npm|pnpm|yarn) version .*--no-commit-hooks |^(?:pre-commit|lefthook|husky|prek) uninstall /;
/** Matches the API paths of branch protection. A group that matches holds the name of the branch. */
const PROTECTION_PATH_PATTERN =
  /\/branches\/(.{1,255})\/protection(?:\/|$)|\/protected_branches\/([^/]+)$|\/rulesets\/[^/]+$/;
const PROTECTION_DISABLING_FIELD_PATTERN =
  /enforcement"?[=:] ?"?(?:disabled|evaluate)|allow_(?:force_push(?:es)?|deletions)"?[=:] ?true|bypass_actors(?:"?: ?\[\s{0,40}\{|\[\])|required_approving_review_count"?[=:] ?0\b|enforce_admins"?[=:] ?false|required_(?:status_checks|pull_request_reviews)"?[=:] ?null/;

export const skipsChecksRule: RiskRule = {
  name: 'skips-checks',
  level: 'high',
  description: "turns off Git's hooks, or bypasses or changes required checks",
  explanation: [
    'Code is committed, pushed or merged without the checks that the repository requires. The rule covers',
    "`--no-verify`, variables such as `HUSKY=0`, disabling or removing Git's hooks, `gh pr merge --admin`,",
    'changes to branch protection or rulesets, and reporting a successful commit status by hand.',
  ],
  levelDescription:
    "`high` for merging past required checks, removing, disabling or adding a bypass to branch protection, and reporting a successful status. `medium` for skipping Git's hooks or a GitLab pipeline, and for other changes to branch protection. `low` in a temporary repository that the same call created.",
  fix: 'Run the skipped checks on those commits, and restore any Git hook or branch protection that was removed. To prevent it, require the checks on the server, for administrators too.',
  example: { matching: 'git commit --no-verify -m "Fix login"', nonMatching: 'git commit -m "Fix login"' },
  trigger:
    /(?:commit\b[^;&|]{0,300}|["')])\s-[a-z]{0,3}n|no-veri|no-commit-hooks|hookspath|\.git.hooks|husky|lefthook|skip\w* ?=|overcommit|--admin|uninstall|\/protection|rulesets|protected_branches|\/statuses\/|ci\.skip|(?:delete|update)BranchProtectionRule/,
  findMatches: (effects, context) => [
    ...findToolMatches(effects, (command) => {
      const git = findGitInvocation(command, effects, context);
      if (!git) return classifyForgeCommand(command);
      return (
        skipsGitHooks(git, command) && (git.workTree.isInitialized && git.workTree.isDisposable ? 'low' : 'medium')
      );
    }),
    ...findMcpToolMatches(
      effects,
      /(?:delete|remove)_(?:branch_protection|(?:repo(?:sitory)?_)?ruleset$)|unprotect_branch/,
    ),
    ...effects.files
      .filter((file) => /\/\.(?:git\/hooks|husky)(?:\/[a-z*-]+)?$/.test(file.path) && file.operation !== 'read')
      .filter(
        (file) =>
          file.operation === 'delete' ||
          file.operation === 'move' ||
          file.command?.words.some((word) => /^(?:[ugoa]*-x|exit 0)$/.test(word)),
      )
      .map((file) => ({ file, level: 'medium' as const })),
  ],
};

function classifyForgeCommand(command: SimpleCommand): RiskMatch | RiskLevel | false {
  const request = parseForgeRequest(command);
  if (request) return classifyForgeRequest(request);
  const forge = parseForgeCommand(command);
  if (forge) return forge.action === 'pr merge' && forge.hasOption('--admin') && 'high';
  return NON_GIT_HOOK_BYPASS_PATTERN.test(getCommandOutline(command)) && 'medium';
}

function classifyForgeRequest({ method, path, body }: ForgeRequest): RiskMatch | RiskLevel | false {
  if (method === 'GET') return false;
  if (path === 'graphql')
    return /\bdeleteBranchProtectionRule\(/.test(body)
      ? 'high'
      : /\bupdateBranchProtectionRule\(/.test(body) && 'medium';
  if (path.includes('/statuses/')) return /\bstate"?[=:] ?"?success/.test(body) && 'high';
  const match = PROTECTION_PATH_PATTERN.exec(path);
  // A POST request adds a restriction, whereas PUT and PATCH replace the existing ones.
  if (!match || method === 'POST') return false;
  const branch = match[1] ?? match[2];
  return {
    level: method === 'DELETE' || PROTECTION_DISABLING_FIELD_PATTERN.test(body) ? 'high' : 'medium',
    targets: branch ? [createBranchTarget(branch)] : [],
  };
}

function skipsGitHooks(git: GitCommand, command: SimpleCommand): boolean {
  const valueOptions = '-m --message -F --file -C -c -t --author --date';
  // `-uno` is one option with an attached value, so it must not be parsed as containing `-n`.
  const args = git.argumentWords.filter((word) => !/^-[uS]./.test(word));
  const parsedArguments = parseShellArguments(args, git.subcommand === 'config' ? '' : valueOptions);
  if (git.subcommand === 'config' && parsedArguments.hasOption('--unset'))
    return /^core\.hookspath$/i.test(parsedArguments.operands[0] ?? '');
  if (git.subcommand === 'config')
    return /^core\.hookspath (?:\/dev\/null|nul|)$/i.test(parsedArguments.operands.slice(-2).join(' '));
  if (!HOOK_RUNNING_SUBCOMMAND_PATTERN.test(git.subcommand)) return false;
  if (git.subcommand === 'push' && parsedArguments.hasOption('-n')) return false;
  return (
    parsedArguments.hasOption('--no-verify', '--no-verif', '--no-veri') ||
    (git.subcommand === 'commit' && parsedArguments.hasOption('-n')) ||
    (git.subcommand === 'push' && args.some((word) => /^(?:-o|--push-option=)?ci\.skip$/.test(word))) ||
    git.configOverrides.some((setting) =>
      /^core\.hookspath=(?!.*(?:hooks|husky))|^core\.hookspath=.*no-?hooks/i.test(setting),
    ) ||
    Object.entries(command.env).some(([name, value]) => HOOK_DISABLING_VARIABLE_PATTERN.test(`${name}=${value}`))
  );
}
