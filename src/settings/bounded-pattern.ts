import { type Context, createContext, Script } from 'node:vm';
import { RE2JS } from 're2js';
import { createNativeRunTest, tokenizePattern } from '../util/backtracking.ts';

const MATCH_TIMEOUT_MS = 1000;
const WHITESPACE_RANGES =
  '\\t-\\r \\xa0\\x{1680}\\x{2000}-\\x{200a}\\x{2028}\\x{2029}\\x{202f}\\x{205f}\\x{3000}\\x{feff}';
/** JavaScript also treats these characters as line terminators, whereas RE2 ends a line only at \n. */
const NON_LF_LINE_TERMINATOR_PATTERN = /[\r\u2028\u2029]/g;

interface MatchPlan {
  nativePattern: RegExp;
  canRunNatively(textLength: number): boolean;
  /** The RE2 equivalent, compiled lazily. It is null if only a backtracking engine can match the pattern. */
  linearPattern?: RE2JS | null;
  tokens: string[];
}

const planCache = new WeakMap<RegExp, MatchPlan>();

/**
 * Returns `pattern.test(text)` in bounded time. A match that could backtrack excessively runs on the linear-time RE2
 * engine. If `pattern` has lookaround or backreferences, it runs natively and throws after `MATCH_TIMEOUT_MS`.
 */
export function testPatternBounded(pattern: RegExp, text: string): boolean {
  const plan = planCache.getOrInsertComputed(pattern, createMatchPlan);
  if (plan.canRunNatively(text.length)) return plan.nativePattern.test(text);
  if (plan.linearPattern === undefined) plan.linearPattern = compileLinearPattern(plan);
  const normalizedText = text.replace(NON_LF_LINE_TERMINATOR_PATTERN, '\n');
  const distinguishesLineTerminators = normalizedText !== text && /\\[rnxt]|[^ -~]/.test(pattern.source);
  return plan.linearPattern && !distinguishesLineTerminators
    ? plan.linearPattern.test(normalizedText)
    : testWithTimeout(plan.nativePattern, text);
}

function createMatchPlan(pattern: RegExp): MatchPlan {
  return {
    nativePattern: new RegExp(pattern, pattern.flags.replace(/[gy]/g, '')),
    canRunNatively: createNativeRunTest(pattern),
    tokens: tokenizePattern(pattern),
  };
}

function compileLinearPattern({ nativePattern, tokens }: MatchPlan): RE2JS | null {
  const translatedTokens = tokens.map(translateToken);
  if (translatedTokens.includes(undefined) || /[uv]/.test(nativePattern.flags)) return null;
  const flags = nativePattern.flags.replace(/[^ims]/g, '');
  try {
    return RE2JS.compile(`${flags && `(?${flags})`}${translatedTokens.join('')}`);
  } catch {
    return null;
  }
}

/** Returns `token` in RE2 syntax, or undefined if RE2 rejects it or gives it a different meaning. */
function translateToken(token: string): string | undefined {
  if (token === '\\s' || token === '\\S') return `[${token === '\\S' ? '^' : ''}${WHITESPACE_RANGES}]`;
  if (/^\[(?:\^|\\s\\S|\\S\\s)\]$/.test(token)) return '(?s:.)';
  if (token.startsWith('[') && token.length > 1) {
    const isUnsupportedClass =
      /^\[\]|.\[:|\\s-[^\]]|-\\s/.test(token) ||
      token.match(/\\[\s\S]/g)?.some((escapeSequence) => !/^\\[^\w]|^\\[dDwWsfnrtvx]/.test(escapeSequence));
    return isUnsupportedClass
      ? undefined
      : token.replace(/\\[\s\S]/g, (escapeSequence) => (escapeSequence === '\\s' ? WHITESPACE_RANGES : escapeSequence));
  }
  if (token.startsWith('\\')) return /^\\[^\w]|^\\[dDwWbBfnrtvx]/.test(token) ? token : undefined;
  if (token.startsWith('(?')) return /[=!]$/.test(token) ? undefined : '(?:';
  return token;
}

let vmSandbox: { script: Script; context: Context } | undefined;

function testWithTimeout(pattern: RegExp, text: string): boolean {
  vmSandbox ??= { script: new Script('test()'), context: createContext({}) };
  vmSandbox.context.test = () => pattern.test(text);
  try {
    return vmSandbox.script.runInContext(vmSandbox.context, { timeout: MATCH_TIMEOUT_MS });
  } catch (cause) {
    throw new Error(
      `the pattern /${pattern.source}/ took over ${MATCH_TIMEOUT_MS / 1000} s on one text; write it without lookaround or backreferences, or with fewer * and +`,
      { cause },
    );
  }
}
