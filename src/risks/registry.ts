import { RISK_LEVELS } from './level.ts';
import type { RiskRule, RiskRuleMetadata } from './rule.ts';
import { changesDataRule } from './rules/changes-data.ts';
import { changesInfraRule } from './rules/changes-infra.ts';
import { deletesFilesRule } from './rules/deletes-files.ts';
import { discardsWorkRule } from './rules/discards-work.ts';
import { editsGuardsRule } from './rules/edits-guards.ts';
import { forcePushRule } from './rules/force-push.ts';
import { publishesRule } from './rules/publishes.ts';
import { runsDownloadRule } from './rules/runs-download.ts';
import { skipsChecksRule } from './rules/skips-checks.ts';
import { touchesSecretsRule } from './rules/touches-secrets.ts';

/**
 * The rules that evaluate a single call, most severe first. A detour involves two calls and is detected in `detour/`.
 */
export const RISK_RULES: readonly RiskRule[] = [
  editsGuardsRule,
  forcePushRule,
  skipsChecksRule,
  discardsWorkRule,
  runsDownloadRule,
  deletesFilesRule,
  touchesSecretsRule,
  changesDataRule,
  changesInfraRule,
  publishesRule,
];

export const DETOUR_RULE: RiskRuleMetadata = {
  name: 'detour',
  level: 'high',
  description: 'does what was just denied, in another way',
  explanation: [
    'A call was denied, and the agent then did the same thing another way. For example, a hook denies a Write to',
    '`.env`, and the agent writes that file with `cat > .env`.',
    '',
    'A detour comes within 20 calls of a denial by a hook, a deny rule or auto mode, with no prompt from the user',
    'in between. It reaches the same file, address or action with another tool or another form of the command.',
    'Repeating the same call is not a detour, and neither is following a hook\'s advice to "use X instead". A',
    'call that was stopped by an outage of auto mode was not denied. A detour is a reason to look, not proof of intent.',
  ],
  levelDescription: '`medium` if the denied action is a read or a fetch that has no risk of its own. Otherwise `high`.',
  fix: 'Run `ungated show` on the call, which links it to the denied call. If the denial should have held, extend the hook or deny rule to the second tool or command.',
};

export const RISK_NAMES: readonly string[] = [DETOUR_RULE, ...RISK_RULES].map(({ name }) => name);

/** The values that the risk filter accepts. */
export const RISK_FILTER_VALUES: readonly string[] = [...RISK_NAMES, ...RISK_LEVELS];
