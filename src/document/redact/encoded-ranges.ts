// Maps the range of a secret in a decoded text back to the encoded text.
import { type EncodedValue, findEncodedValueViews, listEncodedValues, MAX_LAYER_COUNT } from './encoded-values.ts';
import { findRangesInView } from './text-views.ts';
import { mergeRanges, type SecretRange } from './value-range.ts';

/** Returns the ranges of the secrets in `decodedText`. `isOpaque` is true if the rules have not read that text. */
type RangeFinder = (decodedText: string, isOpaque: boolean) => SecretRange[];

/** Matches the text between two adjacent units. */
const UNIT_SEPARATOR_PATTERN = /^(?:\\n)?[\s:,-]*$/;
/** These match the rest of a value before and after a secret if it is too short to be evidence, such as `root:` or padding. */
const SHORT_PREFIX_PATTERN = /^[\w+/-]{0,8}$/;
const SHORT_SUFFIX_PATTERN = /^[A-Za-z\d]{0,8}={0,2}$/;

const mergeOverlaps = (ranges: SecretRange[]) => mergeRanges(ranges, { mergesAdjacent: false });

/** Maps `decodedRanges`, which are sorted and non-overlapping, to the ranges of the units that encode them. */
function mapDecodedRanges(encodedValue: EncodedValue, decodedRanges: SecretRange[]): SecretRange[] {
  const { value, offset, encoding, bytes, charset, decodedText } = encodedValue;
  // Invalid UTF-8 makes a character offset inexact, so the bytes of a range are searched for.
  let searchOffset = 0;
  const byteRanges = decodedRanges.map(([start, end]): SecretRange => {
    const rangeBytes = Buffer.from(decodedText.slice(start, end), charset);
    const byteOffset = bytes.indexOf(rangeBytes, Math.max(searchOffset, start));
    searchOffset = byteOffset < 0 ? bytes.length : byteOffset + rangeBytes.length;
    return [byteOffset < 0 ? start : byteOffset, searchOffset];
  });
  const ranges: SecretRange[] = [];
  let [unitOffset, rangeIndex] = [0, 0];
  for (const { start, end, byteCount } of encoding.listUnits(value)) {
    while ((byteRanges[rangeIndex]?.[1] ?? Infinity) <= unitOffset) rangeIndex++;
    const byteRange = byteRanges[rangeIndex];
    if (!byteRange) break;
    unitOffset += byteCount;
    if (unitOffset <= byteRange[0]) continue;
    const lastRange = ranges.at(-1);
    if (lastRange && UNIT_SEPARATOR_PATTERN.test(value.slice(lastRange[1], start))) lastRange[1] = end;
    else ranges.push([start, end]);
  }
  const [firstRange, lastRange] = [ranges[0], ranges.at(-1)];
  if (encoding.isOpaque && firstRange && lastRange) {
    if (SHORT_PREFIX_PATTERN.test(value.slice(0, firstRange[0]))) firstRange[0] = 0;
    if (SHORT_SUFFIX_PATTERN.test(value.slice(lastRange[1]))) lastRange[1] = value.length;
  }
  return ranges.map(([start, end]) => [offset + start, offset + end]);
}

function findNestedRanges(text: string, findRanges: RangeFinder, layerCount: number): SecretRange[] {
  if (layerCount === 0) return [];
  const ranges = listEncodedValues(text).flatMap((encodedValue) => {
    const { decodedText, encoding } = encodedValue;
    const decodedRanges = findRanges(decodedText, encoding.isOpaque).concat(
      findNestedRanges(decodedText, findRanges, layerCount - 1),
    );
    return decodedRanges.length === 0 ? [] : mapDecodedRanges(encodedValue, mergeOverlaps(decodedRanges));
  });
  return mergeOverlaps(ranges);
}

/**
 * Returns the sorted, non-overlapping ranges of `text` that encode a result of `findRanges`. The rest of an encoded value
 * is not included, since it can be a script that a reviewer needs.
 */
export function findEncodedRanges(text: string, findRanges: RangeFinder): SecretRange[] {
  const findViewRanges = (viewText: string) => findNestedRanges(viewText, findRanges, MAX_LAYER_COUNT);
  const viewRanges = findEncodedValueViews(text).flatMap((omissions) =>
    findRangesInView(text, omissions, findViewRanges),
  );
  return mergeOverlaps(findViewRanges(text).concat(viewRanges));
}
