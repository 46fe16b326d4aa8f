import { createNativeRunTest } from '../util/backtracking.ts';
import { listRequiredWords } from '../util/required-words.ts';
import type { RecordFields } from './fields.ts';
import { asObject, asText, type JsonObject } from './json.ts';
import type { ScannedLine } from './line-decoder.ts';
import { findCallPayload, NESTING_PLACEHOLDER } from './payloads.ts';
import { findProgressCopy } from './progress-copy.ts';
import type { CallRecord } from './records.ts';
import { getObjectItems } from './scanner/field-table.ts';
import { findWord, getFieldSkippingText } from './scanner/scanner.ts';
import { getSearchableText, lacksRequiredField, REQUIRED_FIELD_BY_TOOL } from './tool-input.ts';

/** The prefix of the JSON escape of an ASCII character, which would hide a word from a byte search. */
const ASCII_ESCAPE_PREFIX = '\\u00';

/**
 * Tests whether the input of a call may match a pattern. That includes an input that is incomplete, or on which the
 * pattern could backtrack excessively.
 */
export class InputMatcher {
  private readonly pattern: RegExp;
  private readonly canRunNatively: (textLength: number) => boolean;
  /** The bytes of a record with a matching input contain one of these, ignoring ASCII case. */
  private readonly words: string[] | undefined;

  constructor(pattern: RegExp) {
    this.pattern = pattern;
    this.canRunNatively = createNativeRunTest(pattern);
    this.words = listRequiredWords(pattern)?.concat(ASCII_ESCAPE_PREFIX);
  }

  /** Returns false if `mayMatchCall` is false for every call in the line. It decodes no input. */
  mayMatchLine({ record, start, location }: ScannedLine): boolean {
    const end = start + location.length;
    return !this.words || this.words.some((word) => findWord(word, start, end) < end) || !hasCompleteInputs(record);
  }

  mayMatchCall(record: JsonObject | undefined, { id, tool }: Pick<CallRecord, 'id' | 'tool'>): boolean {
    const input = record && findCallPayload(record, id)?.input;
    if (lacksRequiredField(tool, input)) return true;
    const text = getSearchableText(input);
    return !this.canRunNatively(text.length) || this.pattern.test(text) || text.includes(NESTING_PLACEHOLDER);
  }
}

/** Returns whether every content block of `record` is a text, or has an input with the field that its tool requires. */
function hasCompleteInputs(record: RecordFields): boolean {
  const { message } = findProgressCopy(record)?.copiedRecord ?? record;
  return getObjectItems(message?.content).every(({ type, name, input }) => {
    if (type === 'text' || type === 'thinking') return true;
    if (!input || !asObject(input)) return false;
    const requiredField = REQUIRED_FIELD_BY_TOOL.get(asText(name) ?? '');
    return !requiredField || getFieldSkippingText(input, requiredField) !== undefined;
  });
}
