/** Appends the keys, strings and numbers of the parsed JSON `content` to `texts`, and returns `texts`. */
export function listJsonTexts(content: unknown, texts: string[] = []): string[] {
  if (typeof content === 'string' || typeof content === 'number') texts.push(String(content));
  else if (Array.isArray(content)) for (const item of content) listJsonTexts(item, texts);
  else if (typeof content === 'object')
    for (const key in content) {
      texts.push(key);
      listJsonTexts((content as Record<string, unknown>)[key], texts);
    }
  return texts;
}
