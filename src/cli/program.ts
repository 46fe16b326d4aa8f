import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { alarmCommand } from '../commands/alarm/options.ts';
import type { CommandSpec, HelpExample } from '../commands/command.ts';
import { hooksCommand } from '../commands/hooks/options.ts';
import { CommandError, createIo, EXIT_CODES, type Io, printError, sanitizeMessage } from '../commands/io.ts';
import { addListOptions, listCommand } from '../commands/list/options.ts';
import { replayCommand } from '../commands/replay/options.ts';
import { reportCommand } from '../commands/report/options.ts';
import { risksCommand } from '../commands/risks/options.ts';
import { searchCommand } from '../commands/search/options.ts';
import { setupCommand } from '../commands/setup/options.ts';
import { showCommand } from '../commands/show/options.ts';
import { testCommand } from '../commands/test/options.ts';
import { timeoutsCommand } from '../commands/timeouts/options.ts';
import { witnessCommand } from '../commands/witness/options.ts';
import { describeFileError } from '../history/scan/problem.ts';

const browseCommand: CommandSpec = {
  name: 'browse',
  summary: 'browse calls and sessions (the default command)',
  description:
    'Opens an interactive browser of your sessions and their tool calls. If the output is not a terminal, or --format is given, it prints the same as ungated list.',
  examples: [
    { purpose: 'Browse all of your sessions', commandLine: 'ungated' },
    { purpose: "Browse this project's last week", commandLine: 'ungated --project . --since 7d' },
  ],
  defineCommand: addListOptions,
  async runCommand(command, io) {
    await rejectMistypedCommand(command.args[0], io);
    const hasFormatOption = command.getOptionValueSource('format') === 'cli';
    return (await import('./browse.ts')).runBrowseCommand(command.args, command.opts(), hasFormatOption, io);
  },
};

export const COMMANDS: readonly CommandSpec[] = [
  browseCommand,
  listCommand,
  risksCommand,
  showCommand,
  searchCommand,
  timeoutsCommand,
  hooksCommand,
  testCommand,
  replayCommand,
  reportCommand,
  setupCommand,
  witnessCommand,
  alarmCommand,
];

const PROGRAM_DESCRIPTION =
  "When a Claude Code hook times out or crashes, the tool call that it should have checked runs anyway. ungated reads Claude Code's transcripts and finds those calls.";

const PROGRAM_EXAMPLES: HelpExample[] = [
  { purpose: 'Which calls ran although their hook failed?', commandLine: 'ungated list --since yesterday' },
  { purpose: 'Did any hook hit a 20 s limit?', commandLine: 'ungated timeouts --limit 20s' },
  { purpose: 'The options and examples of one command', commandLine: 'ungated list --help' },
];

const PROGRAM_HELP_EPILOG = `
Terms:
  hook     A command that Claude Code runs on an event, such as a tool call.
  guard    A hook that can deny a call, unlike one that only logs.
  gate     All the hooks that run before one call to decide whether it may run.
  ungated  A call ran ungated if it ran although a hook in its gate failed.

Exit codes:
  0  The command finished. Findings change the exit code only with --check.
  1  --check was given, and the check failed.
  2  The usage was wrong, no transcript was found, or a path could not be read.`;

function formatExamples(examples: HelpExample[]): string {
  const exampleTexts = examples.map(({ purpose, commandLine }) => `  # ${purpose}\n  ${commandLine}`);
  return `\nExamples:\n${exampleTexts.join('\n\n')}`;
}

/**
 * Throws if `argument` resembles a command name and is not an existing path. The default command treats any argument as
 * a path, so `ungated lst` would otherwise report only a missing file.
 */
async function rejectMistypedCommand(argument: string | undefined, io: Io): Promise<void> {
  if (!argument || !/^[a-z]{3,}$/i.test(argument) || existsSync(resolve(io.cwd(), argument))) return;
  const { closest, distance } = await import('fastest-levenshtein');
  const lowerCaseArgument = argument.toLowerCase();
  const closestName = closest(
    lowerCaseArgument,
    COMMANDS.map(({ name }) => name),
  );
  if (lowerCaseArgument[0] === closestName[0] && distance(lowerCaseArgument, closestName) <= 2)
    throw new CommandError(`${argument} is neither a command nor a path; did you mean ${closestName}?`);
}

/**
 * Moves the command name before any leading flags, as in `ungated --no-redact hooks`. Otherwise the default command
 * would treat `hooks` as a path.
 */
function moveCommandNameFirst(args: string[]): string[] {
  const commandIndex = args.findIndex((arg) => !['--no-redact', '--expand', '--utc'].includes(arg));
  const spec = COMMANDS.find(({ name }) => name === args[commandIndex]);
  return spec ? [spec.name, ...args.toSpliced(commandIndex, 1)] : args;
}

/** Runs a command line and returns its exit code. */
export async function runCli(args: string[], process: Omit<Io, 'redactor'>): Promise<number> {
  let io = createIo(process, true);
  let exitCode: number = EXIT_CODES.success;
  const program = new Command('ungated')
    .description(PROGRAM_DESCRIPTION)
    .version(manifest.version, '-V, --version', 'print the version number')
    .helpOption('-h, --help', 'print this help')
    .helpCommand('help [command]', "print a command's options and examples")
    // Arguments and options are left to each command's own help, so that every summary fits on one line.
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .addHelpText('after', `${formatExamples(PROGRAM_EXAMPLES)}\n${PROGRAM_HELP_EPILOG}`)
    .configureOutput({
      writeOut: (text) => io.stdout.write(text),
      writeErr: (text) => io.stderr.write(sanitizeMessage(io, text)),
      outputError: (text, writeError) => writeError(text.replace(/^error:/, 'ungated:')),
    })
    .exitOverride();

  const orderedArgs = moveCommandNameFirst(args);
  // Defining the options of all commands takes several milliseconds.
  const namedSpec = COMMANDS.find(({ name }) => name === orderedArgs[0]);
  for (const spec of namedSpec ? [namedSpec] : COMMANDS) {
    const command = spec.defineCommand(program.command(spec.name, { isDefault: spec === browseCommand }));
    command
      .summary(spec.summary)
      .description(spec.description)
      .addHelpText('after', formatExamples(spec.examples))
      .showHelpAfterError(
        `For usage and examples, run: ungated ${spec === browseCommand ? '' : `${spec.name} `}--help`,
      );
    command.action(async () => {
      const { utc, redact } = command.opts();
      // Node.js applies a change of `TZ` to all later `Date` operations.
      if (utc) io.env.TZ = 'UTC';
      io = createIo(process, redact !== false);
      exitCode = await spec.runCommand(command, io, args);
    });
  }

  try {
    await program.parseAsync(orderedArgs, { from: 'user' });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT_CODES.success : EXIT_CODES.error;
    const isWriteError = (error as NodeJS.ErrnoException).syscall === 'write';
    printError(io, isWriteError ? `cannot write the output: ${describeFileError(error)}` : describeFileError(error));
    return EXIT_CODES.error;
  }
}
