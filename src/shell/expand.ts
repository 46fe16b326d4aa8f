import type { SyntaxNode, Word, WordPart } from 'unbash';

/** The value of a variable or word. If `isKnown` is false, `text` has a placeholder. */
export interface ExpandedValue {
  text: string;
  isKnown: boolean;
  /** `text` with each placeholder replaced by as many underscores, so that field splitting leaves placeholders whole. */
  maskedText?: string;
  /** The elements of an array, or of the positional parameters. */
  elements?: string[];
}

/** The name of the array variable that holds the positional parameters. */
export const POSITIONAL_PARAMETERS = '@';

export const createArrayValue = (elements: string[]): ExpandedValue => ({
  ...createFieldValue(elements.join(' ')),
  elements,
});

/** Creates the value of an already expanded field. A substitution that remains in `text` is a placeholder. */
export const createFieldValue = (text: string): ExpandedValue => ({
  text,
  isKnown: !/[$`\uE000]/.test(text),
  maskedText: /\$\(|`/.test(text) ? undefined : text,
});

const getMaskedText = ({ text, isKnown, maskedText }: ExpandedValue): string =>
  isKnown ? text : (maskedText ?? '_'.repeat(text.length));

export interface Expander {
  getVariable(name: string): ExpandedValue | undefined;
  /** Returns the placeholder for an expansion whose value is unknown, given its `sourceText`. */
  getPlaceholder(sourceText: string): string;
  /**
   * Visits `part`. It is called for each word part that may contain commands. Returns the output of a command
   * substitution if that output is literal text.
   */
  visitNode(part: SyntaxNode): string | undefined;
}

const MAX_BRACE_WORD_COUNT = 64;

/** Expands `word` into fields, with brace expansion and field splitting. Globs are not expanded. */
export function expandToFields(word: Word, expander: Expander): string[] {
  const { parts } = word;
  if (!parts && !word.text.startsWith('~')) return [word.value];
  const part = parts?.length === 1 ? parts[0] : undefined;
  // A quoted string is one field, unless it is an array such as `"$@"`.
  const isSingleField = part?.type === 'SingleQuoted' || (part?.type === 'DoubleQuoted' && !/[@*]/.test(part.text));
  return isSingleField ? [expandPart(part, expander).text] : splitIntoFields(word, expander);
}

function splitIntoFields(word: Word, expander: Expander): string[] {
  const completedFields: string[] = [];
  // `pendingFields` is empty before any text, and has several entries after a brace expansion such as `{a,b}`.
  let pendingFields: string[] = [];
  const appendAlternatives = (texts: string[]) => {
    pendingFields = (pendingFields.length > 0 ? pendingFields : ['']).flatMap((fieldPrefix) =>
      texts.map((text) => fieldPrefix + text),
    );
  };
  const appendText = (text: string) => {
    pendingFields = pendingFields.length > 0 ? pendingFields.map((fieldPrefix) => fieldPrefix + text) : [text];
  };
  for (const part of getWordParts(word)) {
    const elements =
      part.type === 'DoubleQuoted' && part.parts.length === 1 ? findArrayElements(part.parts[0], expander) : undefined;
    if (elements && !part.text.includes('*')) {
      for (const [index, element] of elements.entries()) {
        if (index > 0) completedFields.push(...pendingFields.splice(0));
        appendText(element);
      }
      continue;
    }
    const value = expandPart(part, expander);
    const { text } = value;
    if (part.type === 'BraceExpansion' && /^\{[^{}$'"`]*,[^{}$'"`]*\}$/.test(text)) {
      const alternatives = text.slice(1, -1).split(',');
      appendAlternatives(
        alternatives.length * (pendingFields.length || 1) > MAX_BRACE_WORD_COUNT ? [text] : alternatives,
      );
    } else if (part.text !== '~' && (part.type === 'SimpleExpansion' || part.type === 'ParameterExpansion')) {
      let offset = 0;
      for (const [index, { length }] of getMaskedText(value)
        .split(/[ \t\n]/)
        .entries()) {
        if (index > 0) completedFields.push(...pendingFields.splice(0));
        if (length > 0) appendText(text.slice(offset, offset + length));
        offset += length + 1;
      }
    } else appendText(text);
  }
  return completedFields.length > 0 ? completedFields.concat(pendingFields) : pendingFields;
}

/** Expands `word` without field splitting, as the shell does in an assignment, a redirection or a test. */
export function expandWord(word: Word, expander: Expander): ExpandedValue {
  return expandParts(getWordParts(word), expander);
}

export function expandParts(parts: readonly WordPart[], expander: Expander): ExpandedValue {
  let text = '';
  let maskedText = '';
  let isKnown = true;
  for (const part of parts) {
    const value = expandPart(part, expander);
    text += value.text;
    maskedText += getMaskedText(value);
    isKnown &&= value.isKnown;
  }
  return { text, isKnown, maskedText: isKnown ? undefined : maskedText };
}

/** Returns the elements that `part` expands to if it is `$@`, `${@:2}`, `${name[@]}` or a `*` form of a known array. */
function findArrayElements(part: WordPart | undefined, expander: Expander): string[] | undefined {
  if (part?.type !== 'SimpleExpansion' && part?.type !== 'ParameterExpansion') return undefined;
  const match = /^\$\{?(?:[@*](?::([1-9]))?|(\w+)\[[@*]\])\}?$/.exec(part.text);
  if (!match) return undefined;
  const [, startPosition = '1', name = POSITIONAL_PARAMETERS] = match;
  return expander.getVariable(name)?.elements?.slice(Number(startPosition) - 1);
}

/** Returns the value of the variable or positional parameter `name`, or of its element at `index`. */
function findParameterValue(name: string, index: string | undefined, expander: Expander): ExpandedValue | undefined {
  const isPositional = /^[1-9]$/.test(name);
  const value = expander.getVariable(isPositional ? POSITIONAL_PARAMETERS : name);
  if (!value?.elements) return index === undefined ? value : undefined;
  const element = value.elements[isPositional ? Number(name) - 1 : Number(index ?? 0)];
  return element === undefined ? undefined : createFieldValue(element);
}

/** Returns the parts of a word, with a leading `~` as a separate expansion part. */
function getWordParts({ parts, text, value, pos, end }: Word): readonly WordPart[] {
  const wordParts = parts ?? [{ type: 'Literal', text, value, pos, end }];
  const [firstPart] = wordParts;
  if (firstPart?.type !== 'Literal' || !/^~(?:\/|$)/.test(text)) return wordParts;
  return [
    { type: 'SimpleExpansion', text: '~', pos, end },
    { ...firstPart, value: firstPart.value.slice(1) },
    ...wordParts.slice(1),
  ];
}

function expandPart(part: WordPart, expander: Expander): ExpandedValue {
  const elements = findArrayElements(part, expander);
  if (elements) return createFieldValue(elements.join(' '));
  let variableValue: ExpandedValue | undefined;
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return { text: part.value, isKnown: true };
    case 'Glob':
    case 'ExtendedGlob':
    case 'BraceExpansion':
      expander.visitNode(part);
      return { text: part.text, isKnown: true };
    case 'DoubleQuoted':
    case 'LocaleString':
      return expandParts(part.parts, expander);
    case 'SimpleExpansion':
      variableValue = findParameterValue(part.text === '~' ? 'HOME' : part.text.slice(1), undefined, expander);
      break;
    case 'ParameterExpansion': {
      const { operation, prefix, index } = part;
      const isPlainReference = !operation || (operation.type === 'Default' && !operation.operator.endsWith('+'));
      variableValue =
        isPlainReference && !prefix ? findParameterValue(part.parameter, index?.text, expander) : undefined;
      if (operation && variableValue?.text === '') variableValue = undefined;
      break;
    }
  }
  if (variableValue) return variableValue;
  const output = expander.visitNode(part);
  if (output !== undefined) return { text: output, isKnown: true };
  return { text: expander.getPlaceholder(part.text), isKnown: false };
}
