import { rmSync } from 'node:fs';
import type { Blocks } from '../../document/blocks.ts';
import { createHost } from '../../settings/host.ts';
import { listEnvironments } from '../../settings/list-environments.ts';
import { loadSettings } from '../../settings/sources/load-settings.ts';
import { askConfirmation } from '../confirm.ts';
import { printOutput } from '../formats.ts';
import { CommandError, EXIT_CODES, type Io } from '../io.ts';
import { installLauncher } from './install-launcher.ts';
import type { SetupOptions } from './options.ts';
import { addFailClosedChanges, planSetup } from './plan.ts';
import { writeSettingsFile } from './settings-file.ts';
import { buildSetupChangeBlocks, buildSetupOutcomeBlocks } from './setup-blocks.ts';

export async function runSetupCommand(options: SetupOptions, io: Io): Promise<number> {
  if (options.remove && options.failClosed)
    throw new CommandError(
      'nothing was changed: --remove cannot be combined with --fail-closed, because setup never removes "onFailure". To let a hook fail open again, delete that field from the settings file',
    );
  const host = createHost(io.env);
  const loadCurrentSettings = () => loadSettings({ ...host, projects: [io.cwd()] });
  const settings = await loadCurrentSettings();
  for (const env of listEnvironments(settings)) io.redactor?.addEnvSecrets(env);
  let plan = planSetup(options, io.cwd(), host, settings);
  if (options.failClosed) {
    const [{ auditGuards }, { selectGuards }] = await Promise.all([
      import('./audit-guards.ts'),
      import('./select-guards.ts'),
    ]);
    plan = addFailClosedChanges(plan, selectGuards(plan.file, await auditGuards(io)));
  }
  const printBlocks = (blocks: Blocks) =>
    printOutput(
      { buildDocument: () => ({ title: 'Setup', blocks }), serializeJson: () => ({}) },
      { format: 'table', expand: true },
      io,
    );

  const hasChanges = plan.text !== plan.file.text;
  if (hasChanges) await printBlocks(buildSetupChangeBlocks(plan, io.redactor));
  if (hasChanges && !options.yes) {
    if (!io.stdin.isTTY || !io.stderr.isTTY) {
      throw new CommandError(
        'nothing was changed: there is no terminal to ask for confirmation; add --yes to make these changes',
      );
    }
    if ((await askConfirmation(io, 'Make these changes?')) !== 'yes') throw new CommandError('nothing was changed');
  }
  // The launcher is installed even if the settings are unchanged, so that running `setup` again upgrades its files.
  if (plan.launcher) await installLauncher(plan.launcher);
  if (hasChanges) {
    await writeSettingsFile(plan.file, plan.text);
    for (const path of plan.stalePaths ?? []) rmSync(path, { recursive: true, force: true });
  }
  await printBlocks(buildSetupOutcomeBlocks(plan, await loadCurrentSettings()));
  return EXIT_CODES.success;
}
