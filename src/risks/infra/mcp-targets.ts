import type { JsonObject } from '../../transcript/json.ts';
import { createTarget, type Target } from '../target.ts';

const TARGET_FIELD_PATTERNS: [kind: Target['kind'], pattern: RegExp][] = [
  ['cluster', /^(?:context|namespace|cluster)(?:_?name)?$/i],
  [
    'account',
    /^(?:project|profile|subscription|resource_?group|environment|stage|stack|workspace|app)(?:_?(?:name|id))?$/i,
  ],
  ['resource', /^(?:name|(?:service|bucket|worker|script)(?:_?name)?)$/i],
  ['repository', /^repo(?:sitory)?$/i],
];

/** Returns the targets that the input `fields` of an MCP tool call name. */
export const listMcpTargets = (fields: JsonObject): Target[] =>
  Object.entries(fields).flatMap(([key, value]) => {
    const kind = TARGET_FIELD_PATTERNS.find(([, pattern]) => pattern.test(key))?.[0];
    return kind && typeof value === 'string' && /^[\w./:-]{1,200}$/.test(value) ? [createTarget(kind, value)] : [];
  });
