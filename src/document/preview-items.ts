import type { Redactor } from './redact/redactor.ts';

/** A list whose items are created on demand. */
interface LazyList<Item> {
  readonly length: number;
  at(index: number): Item;
}

/**
 * Passes the first `maxItemCount` of `items` to `redactItem` before any is printed, so that `redactor` learns their
 * secrets. Returns a list of the same items, which are cached if there are no others.
 */
export function previewItems<Item>(
  items: LazyList<Item>,
  maxItemCount: number,
  redactor: Redactor | undefined,
  redactItem: (item: Item) => void,
): LazyList<Item> {
  const { length } = items;
  // If the first items of a long list were cached, V8 would allocate all later ones in its old generation, where each
  // would keep its texts alive until the next full collection.
  const cachedItems = Array.from({ length: length <= maxItemCount ? length : 0 }, (_, index) => items.at(index));
  const getItem = (index: number) => cachedItems[index] ?? items.at(index);
  redactor?.previewTexts(() => {
    for (let index = 0; index < Math.min(length, maxItemCount); index++) redactItem(getItem(index));
  });
  return { length, at: getItem };
}
