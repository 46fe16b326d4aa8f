export interface KeyBinding {
  /** Characters, or names such as `Enter` and `Ctrl-d`. */
  keys: string[];
  /** The keys that perform the action in the opposite direction. */
  reverseKeys?: string[];
  description: string;
  /** The screens that support the binding. If undefined, the binding is not specific to a screen. */
  screens?: string;
  /** Whether queued repeats of the key are handled as one event, so that a held key causes no input lag. */
  isCoalesced?: true;
}

const BINDINGS_BY_ACTION = {
  move: { keys: ['j', 'Down'], reverseKeys: ['k', 'Up'], description: 'Down, up', isCoalesced: true },
  halfPage: { keys: ['Ctrl-d'], reverseKeys: ['Ctrl-u'], description: 'Scroll half a page', isCoalesced: true },
  page: {
    keys: ['PageDown', 'Ctrl-f'],
    reverseKeys: ['PageUp', 'Ctrl-b'],
    description: 'Scroll a page',
    isCoalesced: true,
  },
  end: { keys: ['G', 'End'], reverseKeys: ['g', 'Home'], description: 'Bottom, top' },
  open: { keys: ['Enter', 'l', 'Right'], description: 'Open' },
  escape: { keys: ['Esc'], description: 'Clear the query, or go back' },
  back: { keys: ['h', 'Left', 'Backspace'], description: 'Go back' },
  nextTab: { keys: ['Tab'], reverseKeys: ['Shift-Tab'], description: 'Next, previous tab' },
  tab: { keys: ['1', '2', '3', '4', '5'], description: 'That tab (twice: its main screen)' },
  find: { keys: ['/'], description: 'Filter or search as you type' },
  match: { keys: ['n'], reverseKeys: ['N'], description: 'Next, previous match' },
  fault: { keys: ['e'], reverseKeys: ['E'], description: 'Next, previous hook failure' },
  detour: { keys: ['D'], description: 'Go to the denial or its workaround' },
  session: { keys: ['s'], description: 'Open the session at this call' },
  raw: { keys: ['r'], description: 'JSON records (twice: unformatted)' },
  copyLocation: { keys: ['y'], description: 'Copy file:line' },
  copyText: { keys: ['Y'], description: 'Copy the command or message' },
  copyResume: { keys: ['R'], description: 'Copy the claude --resume line' },
  reveal: { keys: ['*'], description: 'Reveal or hide secrets' },
  coverage: { keys: ['w'], description: 'What was checked, and warnings' },
  help: { keys: ['?'], description: 'Help' },
  suspend: { keys: ['Ctrl-z'], description: 'Suspend' },
  quit: { keys: ['q', 'Ctrl-c'], description: 'Quit' },
  verdict: { screens: 'Calls', keys: ['v'], reverseKeys: ['V'], description: 'Cycle the verdict' },
  cause: { screens: 'Calls', keys: ['c'], reverseKeys: ['C'], description: 'Cycle the cause' },
  reset: { screens: 'Calls', keys: ['x'], description: 'Reset the filters' },
  fold: { screens: 'Calls, Session', keys: ['z', 'Space'], description: "Unfold calls, or a call's result" },
  foldAll: { screens: 'Session', keys: ['Z'], description: 'Unfold every call' },
  prompt: { screens: 'Session', keys: ['p'], reverseKeys: ['P'], description: 'Next, previous prompt' },
  files: { screens: 'Session', keys: ['f'], description: 'Files that the session changed' },
  wrappers: { screens: 'Session', keys: ['H'], description: "Show Claude Code's own messages" },
  sort: { screens: 'Sessions', keys: ['s'], description: 'Sort by the next column' },
  reverse: { screens: 'Sessions', keys: ['S'], description: 'Reverse the order' },
  changedFile: { screens: 'Sessions', keys: ['f'], description: 'Find sessions that changed a file' },
  results: { screens: 'Sessions', keys: ['o'], description: "Search tools' output too" },
  limit: { screens: 'Timeouts', keys: ['t'], description: 'Show only the hooks with one limit' },
  details: { screens: 'Timeouts, Hooks, Risks', keys: ['d'], description: "All of the row's details" },
  answer: { screens: 'Timeouts, Hooks, Risks', keys: ['a'], description: "The command's full output" },
} satisfies Record<string, KeyBinding>;

export type KeyAction = keyof typeof BINDINGS_BY_ACTION;
/** Every key binding. The footer, the help screen and the table in docs/reference/browser.md are generated from this table. */
export const KEY_BINDINGS: Record<KeyAction, KeyBinding> = BINDINGS_BY_ACTION;

/** The magnitude of `delta` is the number of coalesced presses. It is negative for a key in `reverseKeys`. */
type KeyCallback = (delta: number, key: string) => unknown;
/** If `hint` is set, the footer shows the key with that label. */
type KeyHandler = KeyCallback | { hint: string | false | undefined; onPress: KeyCallback };
/** A screen's current key handlers, in priority order. If two actions share a key, the first action receives it. */
export type KeyHandlers = Partial<Record<KeyAction, KeyHandler | false>>;

export function listActiveHandlers(
  handlers: KeyHandlers,
): { action: KeyAction; hint?: string | false; onPress: KeyCallback }[] {
  const boundKeys = new Set<string | undefined>();
  return (Object.entries(handlers) as [KeyAction, KeyHandler | false | undefined][]).flatMap(([action, handler]) => {
    if (!handler || boundKeys.size === boundKeys.add(KEY_BINDINGS[action].keys[0]).size) return [];
    return typeof handler === 'function' ? { action, onPress: handler } : { action, ...handler };
  });
}

/** Calls the handler for the first key in `keyQueue`. Returns the number of keys consumed. */
export function dispatchKey(handlers: KeyHandlers, keyQueue: readonly string[]): number {
  const key = keyQueue[0] === ' ' ? 'Space' : (keyQueue[0] ?? '');
  for (const { action, onPress } of listActiveHandlers(handlers)) {
    const { keys, reverseKeys, isCoalesced } = KEY_BINDINGS[action];
    const direction = keys.includes(key) ? 1 : reverseKeys?.includes(key) ? -1 : 0;
    if (direction === 0) continue;
    const pressCount = isCoalesced ? countLeadingKeys(keyQueue, (queuedKey) => queuedKey === key) : 1;
    onPress(direction * pressCount, key);
    return pressCount;
  }
  return 1;
}

/** Returns the number of consecutive keys at the start of `keys` that satisfy `isMatch`. */
export function countLeadingKeys(keys: readonly string[], isMatch: (key: string) => boolean): number {
  const mismatchIndex = keys.findIndex((key) => !isMatch(key));
  return mismatchIndex < 0 ? keys.length : mismatchIndex;
}

/** Returns the value after `current` in `cycle`, or the first value if `cycle` does not contain `current`. */
export function getNextInCycle<Value>(cycle: readonly Value[], current: Value, direction = 1): Value {
  const index = cycle.findIndex((value) => String(value) === String(current));
  return cycle.at(index < 0 ? 0 : (index + direction) % cycle.length) as Value;
}
