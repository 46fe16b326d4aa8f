import { findMostSevere, type RiskLevel } from '../level.ts';
import { computeDestructiveLevel, type Target } from '../target.ts';

export interface Classification {
  level: RiskLevel;
  targets: Target[];
}

/**
 * Classifies an action that destroys each of `targets` separately, so that the most severe target decides the level.
 * An undefined element, like an empty list, represents a target that could not be determined.
 */
export function classifyTargets(targets: readonly (Target | undefined)[]): Classification {
  const levels = targets.map((target) => ({ level: computeDestructiveLevel(target ? [target] : []) }));
  return {
    level: findMostSevere(levels)?.level ?? 'medium',
    targets: targets.filter((target) => target !== undefined),
  };
}
