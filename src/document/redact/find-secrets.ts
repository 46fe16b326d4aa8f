import { COMMAND_SECRET_RULES } from './command-secrets.ts';
import { CONTEXT_SECRET_RULES } from './context-secrets.ts';
import { BASE64_PIPE_RULE } from './decoded-secrets.ts';
import { FORMAT_SECRET_RULES } from './format-secrets.ts';
import { KeywordIndex, type KeywordMatch } from './keyword-index.ts';
import { findKubernetesSecrets, KUBERNETES_PREFILTER } from './kubernetes-secrets.ts';
import { findKeyBodies, hasKeyBodyLine, PRIVATE_KEY_RULES } from './private-keys.ts';
import { type Prefilter, type SecretRule, splitWords } from './rule.ts';
import { findLinePrefixViews, findRangesInView, findSequenceViews, type Omissions } from './text-views.ts';
import { mergeRanges, type SecretRange } from './value-range.ts';

export type KeywordMatches = KeywordMatch<SecretRule | Prefilter>[];

/** Matches text that a rule needs if it reads across lines. Most texts have none, and need no second pass. */
const MULTILINE_PREFILTER: Prefilter = {
  keywords: [
    ...splitWords('pass pw secret cred token key auth cookie bearer jwt psk mnemonic _pat otp _pin data'),
    ...splitWords('requirepass masterauth << stdin login'),
    'private key',
  ],
  pattern:
    /(?:pass|pw|secret|cred|token|key|auth|cookie|bearer|jwt|psk|mnemonic|_pat|otp|_pin)[\w.-]{0,60}(?:["'\]]{0,2} {0,40}(?:=|:(?!:))|["'][,)]|["']?\r?\n)|data["']?:|password |requirepass|masterauth|PRIVATE KEY|<< ?['"]?\w{1,40}['"]? ?\||(?:stdin|secret|login).{0,100}<</iy,
};

export const SECRET_RULES: SecretRule[] = [
  ...FORMAT_SECRET_RULES,
  ...PRIVATE_KEY_RULES,
  ...CONTEXT_SECRET_RULES,
  ...COMMAND_SECRET_RULES,
  BASE64_PIPE_RULE,
];

let keywordIndex: KeywordIndex<SecretRule | Prefilter> | undefined;

function findKeywords(text: string): KeywordMatches {
  keywordIndex ??= new KeywordIndex([...SECRET_RULES, MULTILINE_PREFILTER, KUBERNETES_PREFILTER]);
  return keywordIndex.findMatches(text);
}

/** Returns the ranges of the secrets in `text`, sorted and non-overlapping. */
export function findSecrets(text: string): SecretRange[] {
  return addViewRanges(findPlainTextSecrets(text), text, findSequenceViews(text), findPlainTextSecrets);
}

/** Does what `findSecrets` does, but does not remove colour codes or line continuations. */
function findPlainTextSecrets(text: string): SecretRange[] {
  const keywordMatches = findKeywords(text);
  const ranges = applyAllRules(text, keywordMatches);
  return passesPrefilter(MULTILINE_PREFILTER, text, keywordMatches) || hasKeyBodyLine(text)
    ? addViewRanges(ranges, text, findLinePrefixViews(text), (viewText) =>
        applyAllRules(viewText, findKeywords(viewText)),
      )
    : ranges;
}

export function passesPrefilter(prefilter: Prefilter, text: string, keywordMatches: KeywordMatches): boolean {
  for (const { owner, offset } of keywordMatches) {
    if (owner !== prefilter) continue;
    prefilter.pattern.lastIndex = offset;
    if (prefilter.pattern.test(text)) return true;
  }
  return false;
}

/** Returns `ranges` merged with the results of `findRanges` for each of the `views` of `text`. */
function addViewRanges(
  ranges: SecretRange[],
  text: string,
  views: Omissions[],
  findRanges: (text: string) => SecretRange[],
): SecretRange[] {
  if (views.length === 0) return ranges;
  const viewRanges = views.flatMap((omissions) => findRangesInView(text, omissions, findRanges));
  return viewRanges.length === 0 ? ranges : mergeRanges(ranges.concat(viewRanges));
}

function applyAllRules(text: string, keywordMatches: KeywordMatches): SecretRange[] {
  const ranges = applyKeywordRules(text, keywordMatches);
  for (const range of findKeyBodies(text)) ranges.push(range);
  if (passesPrefilter(KUBERNETES_PREFILTER, text, keywordMatches))
    for (const range of findKubernetesSecrets(text)) ranges.push(range);
  return mergeNonEmptyRanges(ranges);
}

export function mergeNonEmptyRanges(ranges: SecretRange[]): SecretRange[] {
  return ranges.length === 0 ? ranges : mergeRanges(ranges.filter(([start, end]) => start < end));
}

/** Runs each rule at the occurrences of its keywords. */
export function applyKeywordRules(text: string, keywordMatches: KeywordMatches): SecretRange[] {
  const ranges: SecretRange[] = [];
  let resumeOffsets: Map<SecretRule, number> | undefined;
  for (const { owner: rule, offset } of keywordMatches) {
    if ('pattern' in rule || offset < (resumeOffsets?.get(rule) ?? 0)) continue;
    for (const range of rule.findRanges(text, offset)) {
      ranges.push(range);
      resumeOffsets ??= new Map();
      // The rule resumes after this range, unless the range is short and so far from the keyword that other secrets
      // may precede it.
      if (range[0] - offset < 100 || range[1] - range[0] > 1000) resumeOffsets.set(rule, range[1]);
    }
  }
  return ranges;
}
