import { spawnSync } from 'node:child_process';
import { dirname } from 'node:path';
import type { BenchmarkJob } from './measure.ts';

const FAILED_GATE_PATTERN = '"type":"hook_(cancelled|non_blocking_error)","hookName":"PreToolUse';

/**
 * A script that finds the files with a failed gate and joins those calls with their results. It reports no coverage.
 */
const PIPELINE_SCRIPT = `
  rg -l0 -g '*.jsonl' '${FAILED_GATE_PATTERN}' "$1" >files
  xargs -0r rg -IN '${FAILED_GATE_PATTERN}' <files | jq -r '.attachment.toolUseID // empty' | sort -u >ids
  xargs -0r rg -INF -f ids <files | jq -cs '
    map(.message.content[]? | objects | select(.type == "tool_use" or .type == "tool_result"))
    | group_by(.id // .tool_use_id)[] | add
    | select(.tool_use_id and (.is_error != true or (.content | tostring | startswith("Exit code")))) | {id, name, input}'`;

/** Returns a DuckDB query that joins every call under `root` with its result and its gate's failures. */
const buildJoinQuery = (root: string) => `
  with line as materialized (
    select type, message->'content' as content, attachment
    from read_ndjson('${root}/**/*.jsonl', columns = {type: 'varchar', message: 'json', attachment: 'json'},
                     ignore_errors = true, maximum_object_size = 67108864)),
  block as (
    select unnest(from_json(content, '[{"id":"varchar","name":"varchar","tool_use_id":"varchar","is_error":"boolean"}]')) as b
    from line where type in ('assistant', 'user') and json_type(content) = 'ARRAY'),
  fault as (
    select distinct attachment->>'toolUseID' as id from line
    where (attachment->>'hookEvent') = 'PreToolUse' and (attachment->>'type') in ('hook_cancelled', 'hook_non_blocking_error'))
  select distinct fault.id, used.b.name, result.b.is_error
  from fault join block used on used.b.id = fault.id join block result on result.b.tool_use_id = fault.id`;

function isInstalled(program: string): boolean {
  return spawnSync(program, ['--version']).status === 0;
}

export function createPipelineJobs(root: string): BenchmarkJob[] {
  return isInstalled('rg') && isInstalled('jq')
    ? [{ name: 'ripgrep and jq', command: ['sh', '-c', PIPELINE_SCRIPT, 'sh', root] }]
    : [];
}

/** Returns a job for each tool on the `PATH` that parses every record in the `projects` directory `root`. */
export function createFullReaderJobs(root: string): BenchmarkJob[] {
  const jobs: BenchmarkJob[] = [
    { name: 'DuckDB', command: ['duckdb', '-jsonlines', '-c', buildJoinQuery(root)], isThirdParty: true },
    {
      name: 'ccusage',
      command: ['ccusage', 'claude', 'daily', '--offline', '--json'],
      env: { CLAUDE_CONFIG_DIR: dirname(root) },
      isThirdParty: true,
    },
  ];
  return jobs.filter(({ command: [program = ''] }) => isInstalled(program));
}

/** Returns a job for each tool on the `PATH` that only searches the text under `root`. */
export function createSearchJobs(root: string): BenchmarkJob[] {
  const literalSearchJob = {
    name: 'ripgrep, one literal',
    command: ['rg', '-c', 'hook_cancelled', root],
    successExitCodes: [1],
  };
  return [...(isInstalled('rg') ? [literalSearchJob] : []), ...createPipelineJobs(root)];
}

/** Returns a job that lists the files under `root` that contain `id`, if ripgrep is on the `PATH`. */
export function createIdSearchJobs(id: string, root: string): BenchmarkJob[] {
  return isInstalled('rg') ? [{ name: 'ripgrep, the same ID', command: ['rg', '-lF', '--', id, root] }] : [];
}
