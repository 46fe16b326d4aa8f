/** The number of backtracking steps that the native engine takes in a few milliseconds. */
const MAX_NATIVE_STEP_COUNT = 1e7;

const TOKEN_PATTERN = /\\[\s\S]|\[(?:\\[\s\S]|[^\]\\])*\]|\(\?<?[=!]|\(\?(?::|<\w+>)|\{\d+,?\d*\}|[\s\S]/g;

export const tokenizePattern = (pattern: RegExp): string[] => pattern.source.match(TOKEN_PATTERN) ?? [];

/**
 * Estimates the worst-case step count, given that each quantifier can stop at any offset after the previous one. A
 * search with no quantifier is linear and counts as one step.
 */
export function estimateBacktrackingSteps(quantifierCount: number, textLength: number): number {
  let stepCount = quantifierCount > 0 ? textLength : 1;
  for (let i = 1; i <= quantifierCount; i++) stepCount *= (textLength + i) / (i + 1);
  return stepCount;
}

/** Returns a test for whether the native engine matches `pattern` quickly against every text of `textLength`. */
export function createNativeRunTest(pattern: RegExp): (textLength: number) => boolean {
  const tokens = tokenizePattern(pattern);
  const isQuantifier = (token: string | undefined) => /^(?:[*+]|\{\d+,?\d*\})$/.test(token ?? '');
  const quantifierCount = tokens.filter(isQuantifier).length;
  const branchCount = tokens.filter((token) => token === '?' || token.startsWith('(')).length;
  const hasQuantifiedGroup = tokens.some((token, index) => token === ')' && isQuantifier(tokens[index + 1]));
  return (textLength) =>
    !hasQuantifiedGroup &&
    estimateBacktrackingSteps(quantifierCount, textLength) * 2 ** branchCount <= MAX_NATIVE_STEP_COUNT;
}
