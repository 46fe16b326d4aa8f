import { parseShellArguments } from './arguments.ts';
import type { SimpleCommand } from './command.ts';

const LAUNCHER_PATTERN =
  /^(?:npx|bunx|pnpx|uvx|rtk(?: proxy)?|(?:pnpm|yarn|npm|bundle|mise|asdf) (?:exec|dlx)|(?:direnv|aws-vault) exec \S+|nix (?:develop|shell)(?: \S+){0,3}? (?:-c|--command)|(?:uv|poetry|pipx|pipenv|op|doppler|dotenvx|infisical|devbox|pixi) run(?! https?:)|(?:pnpm|yarn|bun)(?= (?:prisma|supabase|wrangler|vercel|cdk|sst|dotenvx?|env-cmd|rimraf|changeset|lerna|vsce) )|dotenv(?:-cli)?(?: run)?|env-cmd|cross-env|wsl|python3? -m(?= twine| pip))(?= )/;
/** Matches the first word of every match of `LAUNCHER_PATTERN`. */
const LAUNCHER_PROGRAM_PATTERN =
  /^(?:npx|bunx?|pnp[mx]|uvx?|rtk|yarn|npm|bundle|mise|asdf|direnv|aws-vault|nix|poetry|pipx|pipenv|op|doppler|dotenvx?|infisical|devbox|pixi|env-cmd|cross-env|wsl|python3?)\b/;
const DOTENV_LAUNCHER_PATTERN = /^(?:dotenv|env-cmd)/;

/**
 * Removes a launcher such as `npx` from `command.words`, so that the launched program comes first. The launcher is
 * relevant to a hook's name, but not to risk rules.
 */
export function unwrapLauncher(command: SimpleCommand): void {
  if (!LAUNCHER_PROGRAM_PATTERN.test(command.words[0] ?? '')) return;
  const launcher = LAUNCHER_PATTERN.exec(command.words.slice(0, 7).join(' '))?.[0];
  if (!launcher) return;
  const launcherArguments = command.words.slice(launcher.split(' ').length);
  const { operands, getOptionValues } = parseShellArguments(
    launcherArguments,
    '-p --package -e -f --env-file --with --from --filter',
    true,
  );
  const [program, ...args] = operands.slice(operands.findIndex((word) => !word.includes('=')));
  if (!program) return;
  command.wrapperWords = [...command.wrapperWords, launcher];
  command.words = [program.replace(/(?<=.)@[\w.^~-]+$/, ''), ...args];
  const isDotenv = DOTENV_LAUNCHER_PATTERN.test(launcher);
  const envFiles = getOptionValues('--env-file', ...(isDotenv ? ['-e', '-f'] : []));
  if (isDotenv || envFiles.length > 0) command.envFiles = envFiles.length > 0 ? envFiles : ['.env'];
  // A package runner can start a dotenv launcher, as in `npx dotenv-cli -- prisma db push`.
  else if (DOTENV_LAUNCHER_PATTERN.test(program)) unwrapLauncher(command);
}
