export interface Diagnosis {
  likelyCause: string;
  fix: string;
  /** Whether every run fails until the fix is applied, so that a successful run shows that it was. */
  isPersistent?: boolean;
  /** Whether the records prove the cause, so that a finding about today's files does not replace it. */
  isConclusive?: boolean;
  /** The line of the error that `likelyCause` quotes. It is set only if no known cause matches. */
  quotedLine?: string;
}

/** What the records state about the run that failed, besides its error. */
export interface RunContext {
  command?: string;
  /** The working directory of the run. */
  cwd?: string;
  /** The directory in which the session started, which is the value of `CLAUDE_PROJECT_DIR`. */
  projectDirectory?: string;
}

export const EXIT_2_ADVICE = 'Make the hook exit 2 on any error, so that the call is denied.';
