/** The other names by which a filter can select a hook. */
export interface HookAliases {
  /** The name that release 0.2.0 prints, such as `printf#3f74`. Users have stored it in `.ungated.json`. */
  legacyName: string;
  /** The names that can distinguish the hook from others, such as `guard.sh (with --strict)`, in preference order. */
  descriptiveNames: string[];
  /** The names with a hash suffix or parentheses that releases 0.2.0 to 0.5.0 print, and the qualified names. */
  otherNames: string[];
}
