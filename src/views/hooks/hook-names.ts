import { formatNameList } from '../../util/format.ts';

/** The `minWidth` of a column of hook names. A table omits its optional columns before it truncates a name to this. */
export const MIN_HOOK_NAME_WIDTH = 48;

/** Returns the distinct names of `items` for use in a sentence. A name that consists of lowercase words is quoted. */
export function formatHookNames(items: readonly { hook: string }[]): string {
  const names = [...new Set(items.map(({ hook }) => hook))];
  return formatNameList(names.map((name) => (/^[a-z][a-z -]*$/.test(name) ? `"${name}"` : name)));
}
