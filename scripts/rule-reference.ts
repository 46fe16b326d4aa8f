// Generates the files that are derived from the metadata of the checks and risk rules.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { AUDIT_CHECKS } from '../src/audit/audit.ts';
import { formatHelpMarkdown } from '../src/audit/check-help.ts';
import type { CheckMetadata } from '../src/audit/finding.ts';
import { DETOUR_RULE, RISK_RULES } from '../src/risks/registry.ts';
import type { RiskRuleMetadata } from '../src/risks/rule.ts';
import { createConfigSchema } from './config-schema.ts';

const CHECKS_INTRODUCTION = `# Settings checks

\`ungated hooks\` checks your current Claude Code settings, and the scripts that they name, for mistakes that keep a hook
from working. It runs nothing and contacts nothing. Each finding has a file, a line, a fix and a severity:

| Severity | Meaning | Fails \`--check\` |
| --- | --- | --- |
| \`error\` | A hook that should be able to deny calls is not doing so now. | yes |
| \`warning\` | Such a hook can fail or be bypassed, or a hook on another event is broken. | yes |
| \`note\` | No call is known to be affected. | no |

To keep a setting on purpose, accept its finding with a reason in \`.ungated.json\`:

\`\`\`json
{ "accept": [{ "check": "short-timeout", "hook": "guard.sh", "reason": "The server also checks pushes." }] }
\`\`\`

The project's lab, described in [Contributing](../../CONTRIBUTING.md#commands), tries the fixes on real Claude Code.`;

const UNCHECKED_HOOKS_SECTION = `## Unchecked hooks

Some hooks cannot be checked without running them. \`ungated hooks\` lists a hook as unchecked, with the reason, if:

- A path in its command is known only at run time.
- It runs a package or module, sets its own \`PATH\`, or has a fallback for something that is missing.
- It is written for a Windows shell.
- It belongs to a gate, and its script is longer than 256 KiB.
- It is an \`http\` or \`mcp_tool\` hook.`;

const CATEGORY_INTRODUCTIONS: Record<CheckMetadata['category'], string> = {
  files: '## Settings files and plugins',
  commands: '## Commands and scripts',
  fields: '## Hook fields and exit codes',
  bypasses: `## Ways around a hook

These checks apply to a guard: a PreToolUse hook that a transcript shows denying a call, or whose code can deny one. A way
around a guard is a note, and becomes a warning once a call has taken it. The finding cites the last such call, and the
JSON output lists all of them in \`callIds\`.`,
  evidence: '## Records of calls',
};

const RISK_RULES_INTRODUCTION = `# Risk rules

\`ungated risks\` lists the calls that match these rules. Each match has the level \`high\`, \`medium\` or \`low\`. To filter by a rule
or a level, pass it to \`--risk\`, as in \`ungated list --risk force-push\`.

The rules read the input of the file tools, Bash, PowerShell, and MCP tools whose names say what they do. They follow \`cd\`,
variables, loops, \`$(…)\`, \`bash -c\`, \`ssh\`, \`docker exec\` and wrapper commands. Words in a commit message or a search
pattern do not match. The rules do not see inside an existing script, alias or \`make\` target.

If a rule's calls are routine in your project, accept it with a reason in \`.ungated.json\`:

\`\`\`json
{ "accept": [{ "risk": "publishes", "reason": "The agent makes our releases." }] }
\`\`\``;

function formatIndexTable(headers: [string, string], rows: [name: string, description: string][]): string {
  const formatRow = ([name, description]: [string, string]) => `| [\`${name}\`](#${name}) | ${description} |`;
  return [`| ${headers.join(' | ')} |`, '| --- | --- |', ...rows.map(formatRow)].join('\n');
}

const formatPage = (sourceDirectory: string, sections: string[]) =>
  `${[...sections, `This page is generated from \`${sourceDirectory}\` by \`npm run docs\`.`].join('\n\n')}\n`;

function formatChecksPage(): string {
  return formatPage('src/audit/checks', [
    CHECKS_INTRODUCTION,
    formatIndexTable(
      ['Check', 'Problem'],
      AUDIT_CHECKS.map(({ name, summary }) => [name, summary]),
    ),
    ...[...Map.groupBy(AUDIT_CHECKS, ({ category }) => category)].flatMap(([category, checks]) => [
      CATEGORY_INTRODUCTIONS[category],
      ...checks.map((check) => `### ${check.name}\n\n${formatHelpMarkdown(check)}`),
    ]),
    UNCHECKED_HOOKS_SECTION,
  ]);
}

function formatRiskRule({ name, description, explanation, levelDescription, fix, example }: RiskRuleMetadata): string {
  return [
    `## ${name}`,
    `The call ${description}.`,
    explanation.join('\n'),
    `**Level:** ${levelDescription}`,
    `**What to do:** ${fix}`,
    ...(example ? [`\`\`\`sh\n# Reported\n${example.matching}\n# Not reported\n${example.nonMatching}\n\`\`\``] : []),
  ].join('\n\n');
}

function formatRiskRulesPage(): string {
  const rules = [DETOUR_RULE, ...RISK_RULES];
  return formatPage('src/risks', [
    RISK_RULES_INTRODUCTION,
    formatIndexTable(
      ['Rule', 'The call'],
      rules.map(({ name, description }) => [name, description]),
    ),
    ...rules.map(formatRiskRule),
  ]);
}

/** Returns the content of each generated file, by its path relative to the repository root. */
export function generateRuleFiles(): Record<string, string> {
  return {
    'docs/reference/checks.md': formatChecksPage(),
    'docs/reference/risk-rules.md': formatRiskRulesPage(),
    'schema/ungated.schema.json': `${JSON.stringify(createConfigSchema(), null, 2)}\n`,
  };
}

export function writeRuleFiles(): void {
  for (const [path, content] of Object.entries(generateRuleFiles())) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
}
