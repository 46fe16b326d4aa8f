import { RISK_LEVELS, type RiskLevel } from '../settings/risk-levels.ts';

export { RISK_LEVELS, type RiskLevel };

/** A comparator that sorts the more severe level first. */
export const compareByLevel = (a: { level: RiskLevel }, b: { level: RiskLevel }): number =>
  RISK_LEVELS.indexOf(a.level) - RISK_LEVELS.indexOf(b.level);

/** Returns the first of the most severe `items`, or undefined if `items` is empty. */
export function findMostSevere<Item extends { level: RiskLevel }>(items: readonly Item[]): Item | undefined {
  return items.reduce<Item | undefined>(
    (worstItem, item) => (worstItem && compareByLevel(worstItem, item) <= 0 ? worstItem : item),
    undefined,
  );
}
