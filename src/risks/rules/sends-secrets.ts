import { resolveShellPath, type SimpleCommand } from '../../shell/command.ts';
import { findCommandMatches, getCommandOutline, type RiskRule } from '../rule.ts';
import { isSecretDirectory, isSecretFile } from '../secrets/secret-files.ts';
import {
  expandsSecretVariable,
  findSecretSources,
  SECRET_TRIGGER_PATTERN,
  type SecretSource,
} from '../secrets/secret-flow.ts';
import { classifySecretName, isSecretName } from '../secrets/secret-name.ts';
import { parseUpload, type Upload } from '../secrets/uploads.ts';
import { createTarget } from '../target.ts';

const LOOPBACK_HOST_PATTERN = /^(?:|(?:.*\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\]|host\.docker\.internal)$/i;
/** Matches paste sites, file drops and request collectors, none of which needs a secret to authenticate. */
const PASTE_HOST_PATTERN =
  /(?:^|\.)(?:d?paste\w*\.|hastebin\.|termbin\.com$|0x0\.st$|ix\.io$|sprunge\.us$|transfer\.sh$|file\.io$|webhook\.site$|requestbin\.|pipedream\.net$)/i;
const LOGIN_URL_PATTERN = /[/_-](?:log-?in|sign-?in|o?auth\w*|tokens?|sessions?)(?:[/?.]|$)/i;
/** Matches the URLs of GitHub and of GitHub Enterprise Server's API. */
const GITHUB_URL_PATTERN = /github|ghcr\.io|\bghe\b|\/api\/(?:v3|graphql)/i;
const STDIN_PATH_PATTERN = /^(?:[-.]|\/dev\/stdin)$/;
/** Limits the comparisons between the uploads and the command substitutions of one call. */
const MAX_SUBSTITUTION_COUNT = 100;

export const sendsSecretsRule: RiskRule = {
  name: 'sends-secrets',
  level: 'high',
  description: 'sends a secret to another host',
  explanation: [
    'A secret that leaves the machine cannot be recalled. The rule covers a secret file, a value from a secret',
    'store, or the whole environment that is uploaded or copied to another host or a bucket, or posted to a paste',
    'site, a gist, an issue or a pull request. Using a token or key to authenticate is not reported, and neither',
    'is a request to `localhost`.',
  ],
  levelDescription: 'Always `high`.',
  fix: 'Check who can read the destination. Unless the secret belongs there, delete the copy and rotate the secret.',
  example: {
    matching: 'gh issue comment 12 --body "$API_TOKEN"',
    nonMatching: 'gh issue comment 12 --body "$API_URL"',
  },
  trigger: SECRET_TRIGGER_PATTERN,
  findMatches(effects) {
    if (!effects.commands.some(parseUpload)) return [];
    const sources = findSecretSources(effects).filter(({ stages }) => !stages.some(selectsOtherField));
    const sourcesByConsumer = Map.groupBy(
      sources.filter(({ stages }) => stages.length > 1),
      ({ stages }) => stages.at(-1),
    );
    const substitutions = sources.filter(({ command }) => command.isInSubstitution).slice(0, MAX_SUBSTITUTION_COUNT);
    return findCommandMatches(effects, (command) => {
      const upload = parseUpload(command);
      if (!upload) return false;
      const host = getDestinationHost(upload.destination);
      if (LOOPBACK_HOST_PATTERN.test(host)) return false;
      upload.isPost ||= PASTE_HOST_PATTERN.test(host);
      const isSent =
        uploadsSecretFile(command, upload) ||
        (readsStdin(upload) && sourcesByConsumer.get(command)?.some((source) => isDisclosed(source, upload))) ||
        substitutions.some((source) => embedsSource(source, upload)) ||
        (upload.isPost && upload.texts?.some((text) => expandsSecretVariable(text, command)));
      return isSent ? { targets: [createTarget('host', host)] } : false;
    });
  },
};

/** Returns the host name in `destination`, without a scheme, credentials, port or path. */
function getDestinationHost(destination: string): string {
  const [authority = ''] = destination.replace(/^\w+:\/\//, '').split(/[/?#]/, 1);
  return /^(?:\[[^\]]*\]|[^:]*)/.exec(authority.slice(authority.lastIndexOf('@') + 1))?.[0] ?? '';
}

/** Returns whether `command` selects one field of a secret file whose name denotes no secret, as `grep ^MAIL_FROM=` does. */
function selectsOtherField(command: SimpleCommand): boolean {
  const name = /^(?:e?grep|rg) (?:-[EFhm\d]+ )*\^?([A-Z][A-Z\d_]+)=? /.exec(getCommandOutline(command))?.[1];
  // A connection string can contain a password.
  return (
    name !== undefined && classifySecretName(name) === 'no' && !/(?:DATABASE|DB|REDIS|MONGO\w*)_UR[LI]|DSN/.test(name)
  );
}

const readsStdin = ({ paths }: Upload) => paths.some((path) => STDIN_PATH_PATTERN.test(path));

function uploadsSecretFile({ redirects, directory }: SimpleCommand, upload: Upload): boolean {
  const stdinPaths = readsStdin(upload) ? redirects.filter(({ operation }) => operation === 'read') : [];
  return [...upload.paths, ...stdinPaths.map(({ path }) => path)]
    .map((path) => resolveShellPath(directory, path))
    .some((path) => isSecretFile(path) || isSecretDirectory(path));
}

/** Returns false if `upload` may be a login with the value of `source`. */
function isDisclosed({ origin }: SecretSource, { destination, isPost }: Upload): boolean {
  if (isPost || origin === 'environment') return true;
  return origin !== 'variable' && !(destination.includes('://') && LOGIN_URL_PATTERN.test(destination));
}

/** Returns whether the substitution of `commandText` in `text` is the value of a field such as `api_key`. */
function isCredentialField(text: string, commandText: string): boolean {
  const prefix = text.slice(0, text.indexOf(commandText)).slice(-80);
  const [, name = ''] = /([\w-]+)["']?[=:] ?["']?(?:\$\(|`)\s*$/.exec(prefix) ?? [];
  return name === 'key' || isSecretName(name);
}

/** Returns whether `upload` contains the output of the command substitution `source`, other than to authenticate. */
function embedsSource(source: SecretSource, upload: Upload): boolean {
  const { destination, isPost, texts = [], headers = [] } = upload;
  const containsSource = (text: string) => text.includes(source.command.text);
  if (isPost) return texts.some(containsSource);
  // A GitHub token authenticates only to GitHub. A host in a variable may be GitHub.
  if (getCommandOutline(source.command).startsWith('gh auth token '))
    return (
      [...texts, ...headers].some(containsSource) &&
      !GITHUB_URL_PATTERN.test(destination) &&
      !getDestinationHost(destination).includes('$')
    );
  // A value in the host or path of a URL addresses the request, as a webhook's token does.
  const contents = texts.map((text) => (text === destination ? (text.split('?')[1] ?? '') : text));
  return (
    isDisclosed(source, upload) &&
    contents.some((text) => containsSource(text) && !isCredentialField(text, source.command.text))
  );
}
