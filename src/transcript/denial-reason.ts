/** Each pattern matches the text that Claude Code puts before a reason. */
const PREFIX_PATTERNS = [
  /^\w+:\S+ hook (?:blocking )?error(?: from command: ".*?")?: (?:\[.*?\]:(?: |$))?/s,
  /^\S+ operation blocked by hook:\s(?:\[.*?\]: )?/s,
  /^(?:Permission denied|Execution stopped|Blocked) by (?:\w+ )?hook: /,
  /^Permission for this action (?:was|has been) denied[^\n]{0,80}? Reason: /,
  /^(?:The user doesn't want to proceed|Permission for this tool use was denied).{0,300}?the user said:\s/is,
];

/** Matches the start of the instructions to the model that Claude Code puts after a reason. */
const SUFFIX_PATTERN =
  /\.? If you have other tasks that don't depend on| IMPORTANT: You \*may\* attempt| Wait briefly and then try| The tool use was rejected \(eg\.| STOP what you are doing|\n\nThis hook comes from the |\n\nNote: The user's next message|<system-reminder>|<\/tool_use_error>/;

/** Matches a deny rule's message up to the end of a long command, which only repeats the call's input. */
const LONG_COMMAND_PATTERN = /^(Permission to use \S+ with) command .{100,}(?= has been denied)/s;

/**
 * Returns the reason in `resultText`, the result of a stopped call, without Claude Code's boilerplate. If no reason was
 * given, it returns Claude Code's own statement of the denial.
 */
export function extractDenialReason(resultText: string): string | undefined {
  const message = resultText.replace(/^<tool_use_error>/, '').replace(LONG_COMMAND_PATTERN, '$1 this command');
  const prefix = PREFIX_PATTERNS.map((pattern) => pattern.exec(message)?.[0]).find(Boolean) ?? '';
  return message.slice(prefix.length).split(SUFFIX_PATTERN, 1)[0]?.trim() || undefined;
}
