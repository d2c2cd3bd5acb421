import type { Slot } from '../parse.ts';
import type { Automaton } from './automaton.ts';
import { bestReading, type Capture, type Cutoffs, type Reading } from './best-reading.ts';
import type { Characters } from './characters.ts';

/** How one kind of matching turns captured text into values. */
export interface Interpreter<Value> {
  readonly exact: boolean;
  /** The value in a capture. A number instead is the position from which it cannot be one. */
  read(slot: Slot, capture: Capture): Value | number;
  /** Whether `value` would give the text that was captured for `slot`. */
  explains(value: Value, slot: Slot, capture: Capture): boolean;
}

export interface Settled<Value> {
  readonly reading: Reading;
  readonly params: Record<string, Value>;
}

/** An ordinary object, unless what it inherits could be taken for one of these variables. */
export function emptyParams<Value>(slots: readonly Slot[]): Record<string, Value> {
  return slots.some(({ inherited }) => inherited) ? Object.create(null) : {};
}

/**
 * Applies the two rules that no automaton can: a map has each key once, and a variable has one
 * value. A slot that breaks one is cut short, once, and the URI is read again.
 */
export function settle<Value>(
  automaton: Automaton,
  slots: readonly Slot[],
  uri: Characters,
  interpreter: Interpreter<Value>,
): Settled<Value> | undefined {
  const uses = new Map<string, Slot[]>();
  for (const slot of slots) uses.set(slot.name, [...(uses.get(slot.name) ?? []), slot]);
  const cutoffs: Cutoffs = new Map();

  reread: for (;;) {
    const reading = bestReading(automaton, uri, interpreter.exact, cutoffs);
    if (!reading) return undefined;

    const params = emptyParams<Value>(slots);
    for (const [name, group] of uses) {
      const value = agreedValue(group, reading, interpreter);
      if (typeof value !== 'number') {
        if (value !== undefined) params[name] = value;
        continue;
      }
      if (cutoffs.has(group[0])) return undefined;
      for (const slot of group) cutoffs.set(slot, value);
      continue reread;
    }
    return { reading, params };
  }
}

function agreedValue<Value>(
  uses: readonly Slot[],
  reading: Reading,
  { read, explains }: Interpreter<Value>,
): Value | number | undefined {
  const captured = uses.filter((slot) => reading.has(slot));
  if (captured.length === 0) return undefined;
  if (captured.length < uses.length) return 0;

  const captureOf = (slot: Slot): Capture => reading.get(slot) as Capture;
  // An exploded use shows the most of a value's shape, so its reading is preferred.
  captured.sort((a, b) => Number(b.explode) - Number(a.explode));
  const candidates = captured.map((slot) => read(slot, captureOf(slot)));
  if (uses.length === 1) return candidates[0];
  const agreed = candidates.find(
    (value) =>
      typeof value !== 'number' && uses.every((slot) => explains(value, slot, captureOf(slot))),
  );
  return agreed ?? 0;
}

/** The entries of a capture, decoded, or the position of the first whose key is not new. */
export function entriesOf(
  slot: Slot,
  { keys, values, starts }: Capture,
): Map<string, string> | number {
  const entries = new Map<string, string>();
  for (const [index, value] of values.entries()) {
    const key = decodeURIComponent(keys[index] ?? slot.name);
    if (entries.has(key)) return starts[index] as number;
    entries.set(key, decodeURIComponent(value));
  }
  return entries;
}
