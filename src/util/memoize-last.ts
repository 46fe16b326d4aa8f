/**
 * Returns a function that caches the result of `compute` for the last `key`. The other arguments are not compared. Unlike
 * a `WeakMap`, it does not make short-lived values survive a minor garbage collection.
 */
export function memoizeLast<Key, Args extends unknown[], Value>(
  compute: (key: Key, ...args: Args) => Value,
): (key: Key, ...args: Args) => Value {
  let lastEntry: { key: Key; value: Value } | undefined;
  return (key, ...args) => {
    if (!lastEntry || lastEntry.key !== key) lastEntry = { key, value: compute(key, ...args) };
    return lastEntry.value;
  };
}
