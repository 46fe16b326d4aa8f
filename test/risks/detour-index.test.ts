import { expect, test, vi } from 'vitest';
import { DetourIndex } from '../../src/risks/detour/detour-index.ts';

const DENIED_INDEXES = [5, 25, 46, 95];
const calls = Array.from({ length: 100 }, (_, index) => ({
  index,
  stoppedBy: DENIED_INDEXES.includes(index) ? 'hook' : undefined,
}));

test.each([
  [4, []],
  [5, [[5, 45]]],
  [45, [[5, 45]]],
  [46, [[46, 66]]],
  [67, []],
  [99, [[95, 99]]],
])('a query for call %i searches only the overlapping lookahead windows around it', (index, expectedRanges) => {
  const findRangeDetours = vi.fn(() => []);
  new DetourIndex(calls, findRangeDetours).get(calls[index]);
  expect(findRangeDetours.mock.calls.map(([range]) => [range[0].index, range.at(-1).index])).toEqual(expectedRanges);
});

test('a detour is found by both of its calls, with one search', () => {
  const detour = { deniedCall: calls[5], call: calls[7] };
  const findRangeDetours = vi.fn(() => [detour]);
  const detourIndex = new DetourIndex(calls, findRangeDetours);
  expect([7, 6, 5].map((index) => detourIndex.get(calls[index]))).toEqual([[detour], undefined, [detour]]);
  expect(findRangeDetours).toHaveBeenCalledOnce();
});
