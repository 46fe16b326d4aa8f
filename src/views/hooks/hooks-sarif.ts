import { isAbsolute, relative, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import manifest from '../../../package.json' with { type: 'json' };
import type { HookHealth } from '../../analysis/hooks/hook-health.ts';
import type { Remedy } from '../../analysis/hooks/remedies.ts';
import { AUDIT_CHECKS } from '../../audit/audit.ts';
import { formatHelpMarkdown, type RuleHelp, stripMarkdown } from '../../audit/check-help.ts';
import type { Finding } from '../../audit/finding.ts';
import type { Citation } from '../../document/blocks.ts';
import { getHookName } from '../../hooks/name.ts';
import { inspectCheckout } from '../../settings/sources/checkout.ts';
import { formatCountWithNoun } from '../../util/format.ts';
import { formatHookSubject, toCitation } from '../calls/call-messages.ts';

const FAILED_OPEN_RULE: RuleHelp = {
  name: 'failed-open',
  summary: 'A hook failed, and Claude Code did not deny the call.',
  explanation: [
    'A transcript records that a hook timed out, could not start, or ended without a decision. By default, Claude',
    'Code then continues as if the hook had no objection.',
  ],
  fix: 'Correct the cause that the result names. Add `"onFailure": "block"` to the hook, so that a failure denies the call.',
};
const SARIF_RULES = [...AUDIT_CHECKS, FAILED_OPEN_RULE];
const ROOT_URI_BASE_ID = 'REPOSITORY';

/**
 * Returns a SARIF 2.1.0 log with one result for each audit finding and one for each remedy of a gate that failed open.
 * Accepted findings are omitted, because GitHub ignores `suppressions` and would open an alert for each.
 */
export function serializeHooksSarif({ audit, remedies, rows }: HookHealth, cwd: string): object {
  const { directories, mainWorktree } = inspectCheckout(cwd);
  const rootDirectory = (mainWorktree && directories.at(-1)) || cwd;
  const serializeLocation = ({ file, line }: Citation) => {
    const absolutePath = resolve(cwd, file);
    const pathSegments = relative(rootDirectory, absolutePath).split(sep);
    const isInsideRoot = pathSegments[0] !== '..' && !isAbsolute(pathSegments.join(sep));
    const artifactLocation = isInsideRoot
      ? { uri: pathSegments.map(encodeURIComponent).join('/'), uriBaseId: ROOT_URI_BASE_ID }
      : { uri: pathToFileURL(absolutePath).href };
    return { physicalLocation: { artifactLocation, region: { startLine: line } } };
  };
  const createResult = (ruleId: string, level: string, text: string, location: Citation, evidence?: Citation) => ({
    ruleId,
    ruleIndex: SARIF_RULES.findIndex(({ name }) => name === ruleId),
    level,
    // In a SARIF message a single brace starts a placeholder, so braces are doubled.
    message: { text: text.replace(/[{}]/g, '$&$&') },
    locations: [serializeLocation(location)],
    relatedLocations: evidence && [serializeLocation(evidence)],
  });

  const serializeFinding = (finding: Finding) => {
    const { check, severity, hook, message, fix, calls } = finding;
    const lastCall = calls?.at(-1);
    const text = `${hook ? `${getHookName(hook)} on ${hook.event}: ` : ''}${message} Fix: ${fix}`;
    return createResult(check, severity, text, finding, lastCall && toCitation(lastCall));
  };
  const serializeRemedy = ({ hooks, faultCount, likelyCause, fix, lastFault }: Remedy) => {
    const noticeCitation = toCitation(lastFault.notice);
    const row = rows.find(({ faults }) => faults.includes(lastFault));
    // If the hook is no longer configured, the settings line in its witness record is stale and is not cited.
    const source = row?.standing === 'not-configured' ? undefined : row?.configuredEntry?.source;
    const text = `${hooks.length > 1 ? `The hooks ${hooks.join(', ')}` : formatHookSubject(hooks.join())} failed open ${formatCountWithNoun(faultCount, 'time')}. Likely cause: ${likelyCause} Fix: ${fix}`;
    return createResult(FAILED_OPEN_RULE.name, 'error', text, source ?? noticeCitation, source && noticeCitation);
  };

  const rules = SARIF_RULES.map(serializeRule);
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: manifest.name, version: manifest.version, rules } },
        originalUriBaseIds: { [ROOT_URI_BASE_ID]: { uri: pathToFileURL(rootDirectory + sep).href } },
        results: [...(audit?.findings ?? []).map(serializeFinding), ...remedies.map(serializeRemedy)],
      },
    ],
  };
}

function serializeRule(rule: RuleHelp): object {
  const acceptanceAdvice =
    rule === FAILED_OPEN_RULE
      ? []
      : [`To keep the setting as it is, accept \`${rule.name}\` with a reason in \`.ungated.json\`.`];
  const markdown = [formatHelpMarkdown(rule), ...acceptanceAdvice].join('\n\n');
  return {
    id: rule.name,
    shortDescription: { text: rule.summary },
    fullDescription: { text: `${rule.summary} ${stripMarkdown(rule.fix)}` },
    help: { text: stripMarkdown(markdown), markdown },
  };
}
