/**
 * Matches the command or path of every call that can change the settings or `.ungated.json`.
 * A custom scan `flag` must also match every such call.
 */
export const SETTINGS_REFERENCE_PATTERN =
  /\.claude(?![\\/]+(?:worktrees|projects|plans)\b)|settings|claude_config|claude plugin|\.ungated/i;
/** Every string that matches `SETTINGS_REFERENCE_PATTERN` contains one of these keywords. */
export const SETTINGS_KEYWORDS = ['claude', 'settings', '.ungated'];
