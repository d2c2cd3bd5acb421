import { RESPELT_LITERAL, type State } from './automaton.ts';

/** A URI cut into characters. */
export interface Input {
  readonly written: readonly string[];
  /** The same characters normalized. It is empty where only the written ones may match. */
  readonly normal: readonly string[];
  readonly traits: readonly number[];
}

/** Text that a reading gives to a slot or a field, still escaped. */
export interface Capture {
  readonly owner: State['owner'];
  readonly text: string;
  /** For an entry of a map: its key, and the position at which the entry starts. */
  readonly key?: { readonly text: string; readonly start: number } | undefined;
}

/** For some slots, the position from which they may read no more. */
export type Cutoffs = Map<State['owner'], number>;

const IMPOSSIBLE = -Infinity;

/** A position at which a run could end, and the score of reading on from there. */
interface Exit {
  readonly end: number;
  readonly rest: number;
}

/** The score of reading on from each state at each position, and where that state then stops. */
interface Table {
  readonly scores: Float64Array;
  readonly ends: Int32Array;
}

/**
 * Finds the reading with the highest score, in time proportional to characters times states. One
 * pass backwards scores each state at each position, and one pass forwards follows the scores.
 */
export function bestReading(
  states: readonly State[],
  uri: Input,
  cutoffs: Cutoffs,
): Capture[] | undefined {
  const width = states.length;
  const { scores, ends } = score(states, uri, cutoffs);
  if (scores[width - 1] === IMPOSSIBLE) return undefined;

  const captures: Capture[] = [];
  let key: Capture['key'];
  let at = 0;
  const scoreOf = ({ id }: State): number => scores[at * width + id] as number;
  for (let state = states[width - 1] as State; state.id > 0; ) {
    const { id, owner, isKey, next } = state;
    const start = at;
    at = ends[at * width + id] as number;
    state = next.reduce((best, other) => (scoreOf(other) > scoreOf(best) ? other : best));
    if (!owner) continue;
    const text = uri.written.slice(start, at).join('');
    if (!isKey) captures.push({ owner, text, key });
    key = isKey ? { text, start } : undefined;
  }
  return captures;
}

function score(states: readonly State[], uri: Input, cutoffs: Cutoffs): Table {
  const { length } = uri.written;
  const width = states.length;
  const scores = new Float64Array((length + 1) * width).fill(IMPOSSIBLE);
  const ends = new Int32Array(scores.length);
  scores[length * width] = 0;

  // Literals go first: they look only at later positions, which is what lets states form loops.
  const steps = states
    .slice(1)
    .sort((a, b) => b.written.length - a.written.length)
    .map((state) => ({
      state,
      cutoff: cutoffs.get(state.owner) ?? length + 1,
      window: [] as Exit[],
      head: 0,
    }));

  for (let at = length; at >= 0; at--) {
    for (const step of steps) {
      const { state, window } = step;
      let end = at + state.min;
      let rest = IMPOSSIBLE;
      if (end <= length) {
        for (const { id } of state.next) rest = Math.max(rest, scores[end * width + id] as number);
      }

      if (state.max > 0) {
        // `window`, from `head` on, is a sliding maximum: the ends in the run's reach, best first.
        if (at < length && (uri.traits[at] as number) & state.stops) {
          step.head = window.length;
          if (end > at) continue;
        }
        if (rest > IMPOSSIBLE) {
          while (window.length > step.head && (window.at(-1) as Exit).rest < rest) window.pop();
          window.push({ end, rest });
        }
        if (step.head < window.length && (window[step.head] as Exit).end > at + state.max)
          step.head++;
        if (step.head < window.length) ({ end, rest } = window[step.head] as Exit);
      }

      if (rest > IMPOSSIBLE && at < step.cutoff) {
        scores[at * width + state.id] = rest + state.gain + costOf(state, uri, at);
        ends[at * width + state.id] = end;
      }
    }
  }
  return { scores, ends };
}

/** What it costs to read a state's literal at a position. */
function costOf({ written, normal }: State, uri: Input, at: number): number {
  let cost = 0;
  for (let index = 0; index < written.length; index++) {
    if (uri.written[at + index] === written[index]) continue;
    if (uri.normal[at + index] !== normal[index]) return IMPOSSIBLE;
    cost = RESPELT_LITERAL;
  }
  return cost;
}
