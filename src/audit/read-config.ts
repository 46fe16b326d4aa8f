import { RISK_NAMES } from '../risks/registry.ts';
import { readConfigFile, type UngatedConfig } from '../settings/config-file.ts';
import { listAncestorConfigFiles } from '../settings/find-config-file.ts';
import { CHECK_NAMES } from './audit.ts';

/**
 * Reads and validates a `.ungated.json` file. This is a separate module, so that a run without that file loads neither
 * the parser nor the checks. The file inherits the rules of the files in its ancestor directories, so that a session
 * cannot disable a rule by creating a nearer file.
 */
export function readConfig(file: string): UngatedConfig {
  const [ancestorFile] = listAncestorConfigFiles(file);
  return readConfigFile(file, CHECK_NAMES, RISK_NAMES, ancestorFile ? readConfig(ancestorFile).rules : []);
}
