import type { Target } from '../target.ts';

/** Matches the conventional names of default, environment and release branches. */
const SHARED_BRANCH_PATTERN =
  /^(?:main|master|trunk|default|dev|devel|develop|development|next|beta|canary|stable|live|prod|production|preprod|stage|staging|qa|uat|gh-pages|releases?|v?\d+(?:\.(?:\d+|x))+|v\d+|[\d.-]+-stable)$|^(?:releases?|stable|support|maint|maintenance|prod|production|staging)(?:\/|[-_]v?\d)/i;
/** The suffix is restricted to prerelease identifiers, because a branch can have a name such as `v1.2.3-changelog`. */
const VERSION_TAG_PATTERN =
  /^(?:v|[\w@/.-]{1,100}@|[\w-]{1,100}[-/]v)?\d+\.\d+\.\d+(?:-(?:[a-z]+-)?(?:alpha|beta|rc|pre|next|canary|dev|\d)[\d.-]*)?(?:\+[\w.]+)?$/;
const PRERELEASE_SUFFIX_PATTERN = /\.\d+-/;
/** Matches an expansion, a glob or a placeholder, whose value is known only at run time. */
const UNRESOLVED_NAME_PATTERN = /[$`*{%\uE000]/;
const FEATURE_BRANCH_PREFIX_PATTERN = /^(?:feat|feature|fix|bugfix|chore|docs|test|ci|refactor|claude|worktree)[/-]/;

export const isVersionTag = (ref: string): boolean => VERSION_TAG_PATTERN.test(ref.replace(/^refs\/tags\//, ''));

/** Returns the target for a branch. A literal name that is not a default or release branch is a feature branch. */
export function createBranchTarget(name: string): Target {
  if (SHARED_BRANCH_PATTERN.test(name)) return { kind: 'branch', name, scope: 'shared' };
  const isUnresolved = UNRESOLVED_NAME_PATTERN.test(name) && !FEATURE_BRANCH_PREFIX_PATTERN.test(name);
  return { kind: 'branch', name, scope: isUnresolved ? 'unknown' : 'disposable' };
}

/** Returns the target for a tag, which is shared only if it names a final release or a major version, such as `v3`. */
export function createTagTarget(name: string): Target {
  const isRelease = /^v\d+$/.test(name) || (isVersionTag(name) && !PRERELEASE_SUFFIX_PATTERN.test(name));
  return { kind: 'resource', name: `tag ${name}`, scope: isRelease ? 'shared' : 'unknown' };
}

/** Returns the target for `ref`, which is a branch or tag with or without its `refs/…` prefix. */
export function createRefTarget(ref: string): Target {
  const name = ref.replace(/^(?:refs\/)?(?:heads|tags)\//, '');
  const isTag = /^(?:refs\/)?tags\//.test(ref) || (name === ref && (isVersionTag(name) || /^v\d+$/.test(name)));
  if (isTag) return createTagTarget(name);
  return name.startsWith('refs/') ? { kind: 'resource', name, scope: 'unknown' } : createBranchTarget(name);
}
