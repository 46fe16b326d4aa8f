// This module defines the memory layout and codes that the WebAssembly scanner shares with scanner.ts. Both TypeScript
// and AssemblyScript compile it.

/** These codes select how a string field is returned. See `FieldKind`. */
export const KIND_VALUE = 0;
export const KIND_NAME = 1;
export const KIND_TIME = 2;
export const KIND_HASH = 3;

/**
 * A value is encoded as one 32-bit code: one of these constants, the ID of an interned name, or the negated word index
 * of an entry on the tape (the scanner's output buffer).
 */
export const MISSING_CODE = 0;
export const TRUE_CODE = 1;
export const FALSE_CODE = 2;
export const NULL_CODE = -1;
export const FIRST_NAME_ID = 3;

/**
 * The first word of an entry is its tag. An object's tag is followed by its node and one code per field. The tag is 0,
 * so reading it as a field code yields `MISSING_CODE`.
 */
export const OBJECT_TAG = 0;
/**
 * This tag is followed by the word index of the first item. Each item is a code and the word index of the next item.
 */
export const ARRAY_TAG = 1;
export const INTEGER_TAG = 2;
/** This tag is followed by a padding word and a 64-bit float. */
export const DOUBLE_TAG = 3;
/** These two tags are followed by a start and an end address: of ASCII text without escapes, or of any JSON value. */
export const ASCII_TAG = 4;
export const RAW_JSON_TAG = 5;
export const FIRST_SLOT = 2;

export const MAX_KEY_BYTES = 31;
export const MAX_NAME_COUNT = 4096;
export const MAX_NAME_BYTES = 300;
export const MAX_WORD_BYTES = 256;

// The remaining constants define the memory regions. A page uses physical memory only after it is written to.
/** The address of the word that `findBytes` searches for, or of the key that `addField` adds. */
export const ARGUMENT_ADDRESS = 1024;
/** The address that stores the end address of the last scanned line. */
export const LINE_END_ADDRESS = 2048;
/** The address that stores the ID of the next name to be interned. */
export const NEXT_NAME_ID_ADDRESS = 2052;
export const SCRATCH_ADDRESS = 2064;
export const NODES_ADDRESS = 4096;
export const NODE_BYTES = 4096;
export const FIELDS_ADDRESS = 384 << 10;
export const NAME_TABLE_ADDRESS = 448 << 10;
/** The address of the array that stores the start and end address of each name's JSON text. */
export const NAME_RANGES_ADDRESS = 512 << 10;
export const NAME_TEXT_ADDRESS = 576 << 10;
/** The UTF-16 output of `decodeString`, for a string of at most `MAX_DECODED_BYTES` bytes of JSON. */
export const DECODED_ADDRESS = 2 << 20;
export const MAX_DECODED_BYTES = 500 << 10;
export const TAPE_ADDRESS = 3 << 20;
export const STOPS_ADDRESS = 20 << 20;
export const INPUT_ADDRESS = 36 << 20;
export const INPUT_BYTES = 17 << 20;
/** The memory size in 64 KB pages, with one extra page for loads that read past the end of the input. */
export const MEMORY_PAGE_COUNT = ((INPUT_ADDRESS + INPUT_BYTES) >> 16) + 1;
