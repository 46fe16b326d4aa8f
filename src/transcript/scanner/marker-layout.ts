// This module defines the memory layout that assembly/markers.ts shares with its host. Both TypeScript and
// AssemblyScript compile it.

/** The flags of a character. */
export const LETTER = 1;
export const DIGIT = 2;
export const PERCENT = 4;
export const WHITESPACE = 8;
export const NAME = 16;
export const BASE64 = 32;
/** The character can follow a name, directly or after spaces, as an operator or as closing markup. */
export const OPERATOR = 64;
/** The character ends the search for the quote or the bar that closes a name of several words. */
export const DELIMITER = 128;

/** The conditions under which a marker is reported. The first three also classify a name, and fit in two bits. */
export const NEVER = 0;
export const ALWAYS = 1;
export const IF_TOKEN_FOLLOWS = 2;
export const IF_SECRET_NAME = 3;
export const IF_UPPER_CASE = 4;

/** A shorter run of Base64 characters cannot encode both a name and a learnable secret. */
export const MIN_RUN_LENGTH = 18;
/** The length of a line of a private key. It is a multiple of 16. */
export const MIN_LONG_RUN_LENGTH = 64;
/** The IDs that are reported for a run of at least those lengths. The ID of a keyword's marker is positive. */
export const RUN_ID = 0;
export const LONG_RUN_ID = -1;

/** The number of code units in which one call reports markers. */
export const CHUNK_LENGTH = 1 << 15;
/** The number of code units before and after a chunk that the filters can read. It is a multiple of 16. */
export const MARGIN_LENGTH = 512;

/** One byte for each UTF-16 code unit: its flags, and its column in the transition table. */
export const FLAGS_ADDRESS = 64 << 10;
export const COLUMNS_ADDRESS = 128 << 10;
/** The UTF-16 chunk with its margins, and the state of the automaton after each of its code units. */
export const TEXT_ADDRESS = 200 << 10;
export const STATES_ADDRESS = 280 << 10;
/** Two direct-mapped caches of hashes: of the runs that are not tokens, and of names with their conditions. */
export const RUN_CACHE_ADDRESS = 384 << 10;
export const NAME_CACHE_ADDRESS = 640 << 10;
export const CACHE_SLOT_BITS = 15;

/**
 * One row of 16-bit cells for each state. The first cell is the ID of the first marker that ends in that state, or 0.
 * Each other cell is the next state. The states in which a marker ends are numbered from `FIRST_ACCEPTING_STATE`.
 */
export const TRANSITIONS_ADDRESS = 1 << 20;
export const COLUMN_COUNT = 64;
export const FIRST_ACCEPTING_STATE = 4096;

/** One record of `MARKER_BYTES` for each marker ID, with the fields at the following offsets. */
export const MARKERS_ADDRESS = 2 << 20;
export const MARKER_BYTES = 136;
/** One byte for each ASCII character, with the bits `REJECTS_BEFORE` and `REJECTS_AFTER`. */
export const NEIGHBORS_OFFSET = 0;
export const REJECTS_BEFORE = 1;
export const REJECTS_AFTER = 2;
/** Three 16-bit cells: the keyword's length, the condition, and the ID of the next marker that ends there, or 0. */
export const LENGTH_OFFSET = 128;
export const CONDITION_OFFSET = 130;
export const NEXT_ID_OFFSET = 132;

/** Two words for each reported marker: the index of its start, and its ID. */
export const MATCHES_ADDRESS = 3 << 20;
export const MARKER_PAGE_COUNT = 80;
