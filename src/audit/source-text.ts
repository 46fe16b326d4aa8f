import { isShellScript } from '../settings/inspect-target.ts';

export type ScriptLanguage = 'shell' | 'python' | 'javascript';

/** Returns the language of a script from its shebang line or extension, or undefined for any other language. */
export function detectLanguage(path: string, text: string): ScriptLanguage | undefined {
  if (isShellScript(path, text)) return 'shell';
  if (path.endsWith('.py')) return 'python';
  if (/\.[cm]?[jt]s$/.test(path) || /^#!.{0,100}\b(?:node|bun|deno|tsx)/.test(text)) return 'javascript';
  return /^#!.{0,100}\b(?:python|uv)/.test(text) ? 'python' : undefined;
}

/**
 * Splits `code` into lines and removes its comments, docstrings and lines longer than `maxLineLength`. Line numbers
 * are preserved.
 */
export function listCodeLines(code: string, language?: ScriptLanguage, maxLineLength = 2000): string[] {
  // In shell code, a line that starts with `//` continues a `jq` filter, and `/*` is a glob.
  const commentPattern = language === 'shell' ? /^\s*#/ : /^\s*(?:#|\/\/)/;
  const openerPattern = language === 'shell' ? /^\s*(""")/ : /^\s*("""|\/\*(?=\*?(?:\s|$)))/;
  let commentTerminator: string | undefined;
  let isInString = false;
  return code.split(/\r?\n/).map((line) => {
    if (commentTerminator) {
      if (line.includes(commentTerminator)) commentTerminator = undefined;
      return '';
    }
    const [prefix, opener] = (!isInString && openerPattern.exec(line)) || [];
    if (prefix) {
      const terminator = opener === '"""' ? opener : '*/';
      if (!line.includes(terminator, prefix.length)) commentTerminator = terminator;
      return '';
    }
    if (line.split('"""').length % 2 === 0) isInString = !isInString;
    if (line.length > maxLineLength || commentPattern.test(line)) return '';
    return line.replace(/\s#\s[^"']*$/, '');
  });
}

/** Returns the 1-based line number of `offset` in `text`. */
export const getLineNumber = (text: string, offset: number): number => text.slice(0, offset).split('\n').length;

/**
 * Returns a location as the subject of a sentence. `file` is undefined for the command in the settings file, and
 * `line` is 0 if it is unknown.
 */
export function formatSourceLocation(file: string | undefined, line: number): string {
  if (file === undefined) return 'The command';
  return line > 0 ? `${file}:${line}` : file;
}

/** Returns true if `shellCode` loads another file with `source` or `.`. */
export const sourcesOtherFile = (shellCode: string): boolean => /^[ \t]*(?:source|\.) /m.test(shellCode);
