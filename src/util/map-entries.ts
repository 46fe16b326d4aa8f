/**
 * Applies `transformKey` and then `transformValue` to each entry of `fields`, in order. Returns `fields` itself if
 * nothing changes, and otherwise a copy.
 */
export function mapEntries(
  fields: Record<string, unknown>,
  transformValue: (value: unknown, key: string) => unknown,
  transformKey?: (key: string) => string,
): Record<string, unknown> {
  let entries: [string, unknown][] | undefined;
  let index = 0;
  for (const key in fields) {
    const value = fields[key];
    const newKey = transformKey ? transformKey(key) : key;
    const newValue = transformValue(value, key);
    if (newValue !== value || newKey !== key) {
      entries ??= Object.entries(fields);
      entries[index] = [newKey, newValue];
    }
    index++;
  }
  // `Object.fromEntries`, unlike assignment, copies a field that is named `__proto__`.
  return entries ? Object.fromEntries(entries) : fields;
}

/** Applies `transformItem` to each of `items`. Returns `items` itself if nothing changes, and otherwise a copy. */
export function mapItems(items: unknown[], transformItem: (item: unknown) => unknown): unknown[] {
  const newItems = items.map(transformItem);
  return newItems.every((item, index) => item === items[index]) ? items : newItems;
}
