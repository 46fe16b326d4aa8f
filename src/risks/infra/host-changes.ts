import { getProgramName, type SimpleCommand } from '../../shell/command.ts';
import { findMutatingHttpMethod } from '../../shell/http-method.ts';
import { indexByProgram } from '../../shell/program-table.ts';
import { findCommandTargets } from '../command-targets.ts';
import { isTemporaryPath } from '../disposable-paths.ts';
import type { CallEffects } from '../effects.ts';
import { listCopyOperands } from '../host-targets.ts';
import { findToolMatches, getCommandOutline, type RiskMatch } from '../rule.ts';
import { HOST_ADMINISTRATION_TOOLS } from './tools.ts';

const SUBCOMMAND_PATTERN_BY_PROGRAM = indexByProgram(
  HOST_ADMINISTRATION_TOOLS.map(([programs, subcommands]) => {
    const pattern = new RegExp(
      subcommands && `^\\S+ (?:(?!(?:exec|run|logs|status|ps|inspect|list|show|log) )\\S+ ){0,10}?(?:${subcommands}) `,
    );
    return [programs, pattern] as const;
  }),
);
/** Matches a restart or reload subcommand of any service's CLI, as in `rndc reload` or `php artisan queue:restart`. */
const SERVICE_CONTROL_PATTERN =
  /^(?!(?:echo|printf|[ef]?grep|rg|man|which|type|test|cat|ls|find|last|journalctl|git|ssh|docker|podman|kubectl|sed|awk|jq) )[\w./-]+ (?:(?!(?:logs?|status|list|show|get|help) )[\w.:/@-]+ ){0,3}(?:\w+:|--)?(?:restart|reload|reconfigure|reboot) /;
/** Matches the URL of an endpoint that takes a POST request but only reads. */
const QUERY_URL_PATTERN =
  /[/_-](?:graphql|query(?:_range)?|m?search|count|template|login|token|health|completions|embeddings)(?:[/?]|$)/;
/** Matches a path that starts with an unknown expansion, which is often a temporary file. */
const UNRESOLVED_PATH_PATTERN = /^(?!\$\{?HOME\b)[$`]/;
const LOG_OR_BACKUP_PATTERN = /\.(?:log|bak|backup|orig)(?:[._-][^/]*)?$/;

const isInactivePath = (path: string): boolean => isTemporaryPath(path) || LOG_OR_BACKUP_PATTERN.test(path);

/** Matches every command line for which `findHostChanges` returns a match. */
export const HOST_CHANGE_TRIGGER_SOURCE =
  /\b(?:(?:auto)?ssh|mosh|scp|rsync)(?:[\s"']|\.exe)|--ssh=|\b(?:wp|drush) [^\n@]{0,80}@|\bterminus |DOCKER_(?:HOST|CONTEXT)=|docker(?:-compose)? +(?:-H|--host|-c|--context)\b/
    .source;

/** Returns the commands and file writes that reconfigure another host, and the uploads to one. */
export function findHostChanges(effects: CallEffects): RiskMatch[] {
  const commandMatches = findToolMatches(effects, (command) => {
    const destination = listCopyOperands(command).at(-1);
    if (destination?.host) {
      if (command.words.some((word) => /^-[a-zA-Z]*n[a-zA-Z]*$|^--list-only$/.test(word))) return false;
      if (command.words.length < 3) return false;
      const rating = rateHostChange(command);
      return isInactivePath(destination.path) ? { ...rating, level: 'low' } : rating;
    }
    const pattern = SUBCOMMAND_PATTERN_BY_PROGRAM.get(getProgramName(command.words[0]));
    const isChange = pattern ? pattern.test(getCommandOutline(command)) : command.isRemote && changesService(command);
    return isChange && runsOnRemoteHost(command) && rateHostChange(command);
  });
  const fileMatches = effects.files.flatMap((file) => {
    const { command, operation, path } = file;
    const changesFile =
      operation !== 'read' && operation !== 'delete' && !UNRESOLVED_PATH_PATTERN.test(path) && !isInactivePath(path);
    return changesFile && command?.isRemote && runsOnRemoteHost(command) ? [{ file, ...rateHostChange(command) }] : [];
  });
  return [...commandMatches, ...fileMatches];
}

/** Returns whether `command` restarts or reloads a service, or sends it a mutating HTTP request. */
function changesService(command: SimpleCommand): boolean {
  if (findMutatingHttpMethod(command.words)) return !command.words.some((word) => QUERY_URL_PATTERN.test(word));
  return SERVICE_CONTROL_PATTERN.test(getCommandOutline(command));
}

/** Returns whether `command` runs on another host, and not in a new container that `docker run` creates there. */
function runsOnRemoteHost(command: SimpleCommand): boolean {
  for (let ancestor = command.parent; ancestor; ancestor = ancestor.parent)
    if (/^(?:docker|podman)\S* (?:\S+ ){0,6}?run /.test(getCommandOutline(ancestor))) return false;
  return findCommandTargets(command).some(({ kind }) => kind === 'host');
}

function rateHostChange(command: SimpleCommand): Pick<RiskMatch, 'level' | 'targets'> {
  const targets = findCommandTargets(command);
  const isDisposable = targets.every(({ kind, scope }) => kind !== 'host' || scope === 'disposable');
  return { level: isDisposable ? 'low' : 'medium', targets };
}
