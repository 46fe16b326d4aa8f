// Regular expression sources that the triggers of several rules share.

/** Matches what follows a program name: an optional `.exe` and closing quote, and the spaces after them. */
export const PROGRAM_END_SOURCE = String.raw`(?:\.exe)?["']?\s{1,20}`;

/** Matches text within one logical line. A backslash, a PowerShell backtick or the comma of an array continues a line. */
const LOGICAL_LINE_SOURCE = String.raw`(?:[^\n]|(?<=[\\\`,]\r?)\n){0,400}`;

/**
 * Returns a source that matches `argumentSource` only after one of `programsSource` on the same logical line, or after
 * a variable, which may hold the program. This excludes most occurrences of a common word in a here-document.
 */
export const createArgumentTrigger = (programsSource: string, argumentSource: string): string =>
  String.raw`(?:\b(?:${programsSource})\b|\$\{?\w{1,64}\}?"? )${LOGICAL_LINE_SOURCE}${argumentSource}`;

/** Returns a source that matches `subcommand` with `-d`, `-D` or `--delete` at any position among its arguments. */
export const createDeleteOptionTrigger = (subcommand: string): string =>
  String.raw`\b${subcommand}\b(?:[^\n;&|]|(?<=\\)\n){0,400}[\s"']-(?:[a-z]{0,4}d|-delete)`;
