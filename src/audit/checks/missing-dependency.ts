import { formatNameList } from '../../util/format.ts';
import { defineHookCheck } from '../define-check.ts';
import type { CheckMetadata } from '../finding.ts';
import { isContextOnlyHook, isLoggingHook } from '../hook-code.ts';

const METADATA: CheckMetadata = {
  name: 'missing-dependency',
  category: 'commands',
  summary: "A hook's script needs a program or file that is missing.",
  explanation: [
    'The hook starts, but cannot check the call. This check covers hooks on events that can deny a call. It',
    'reports a shell script or shell library that needs a missing program, script or list file, or that exits 0',
    'without it, and JavaScript that imports a missing file. It does not follow packages, or other scripts that',
    'the script starts.',
  ],
  fix: 'Install the program or restore the file. Make the script exit 2 when it is missing, as in `command -v jq >/dev/null || { echo "jq is not installed" >&2; exit 2; }`.',
};

export const missingDependencyCheck = defineHookCheck(METADATA, (inspection, input) => {
  const [firstDependency] = inspection.missingDependencies;
  if (!firstDependency) return undefined;
  const { script, name } = firstDependency;
  const missingNames = [
    ...new Set(
      inspection.missingDependencies
        .filter((dependency) => dependency.script === script)
        .map((dependency) => dependency.name),
    ),
  ];
  const isLogger = isLoggingHook(inspection, input);
  return {
    field: 'command',
    severity: isLogger ? 'warning' : 'error',
    message: `${script} needs ${formatNameList(missingNames.slice(0, 5))}, which ${missingNames.length > 1 ? 'are' : 'is'} missing, so it cannot ${isLogger ? 'log calls' : isContextOnlyHook(inspection, input) ? 'add context' : 'check calls'}.`,
    fix: /[\\/]/.test(name)
      ? 'Restore the file, and let the script exit 2 when it cannot load it.'
      : `Install ${name}, and begin the script with: command -v ${name} >/dev/null || exit 2`,
  };
});
