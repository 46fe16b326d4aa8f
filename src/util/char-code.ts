/**
 * Returns `text.charCodeAt(offset)`. V8 has many representations of a string, and code that receives more than four looks
 * up the method on every call, which makes a loop several times slower. Read `text.length` outside the loop too.
 */
export function getCharCode(text: string, offset: number): number {
  return String.prototype.charCodeAt.call(text, offset);
}
