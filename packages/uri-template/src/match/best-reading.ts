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

/**
 * Finds the reading with the highest score, in time proportional to characters times states. One
 * pass backwards scores each state at each position, and one pass forwards follows the scores.
 */
export function bestReading(
  states: readonly State[],
  uri: Input,
  cutoffs: Cutoffs,
): Capture[] | undefined {
  const { length } = uri.written;
  const width = states.length;
  const scores = new Float64Array((length + 1) * width);
  /** Where each state stops reading, if it starts at each position. */
  const ends = new Int32Array(scores.length);

  const scoreOf = (state: State, at: number): number => scores[at * width + state.id] ?? IMPOSSIBLE;
  const bestNext = ({ next }: State, at: number): State => {
    let best = next[0] as State;
    for (const other of next) if (scoreOf(other, at) > scoreOf(best, at)) best = other;
    return best;
  };
  const scoreAfter = (state: State, at: number): number => scoreOf(bestNext(state, at), at);

  // Literals go first: they look only at later positions, which is what lets states form loops.
  const steps = states
    .slice(1)
    .sort((a, b) => b.written.length - a.written.length)
    .map((state) => ({
      state,
      cutoff: cutoffs.get(state.owner) ?? Infinity,
      window: [0],
      head: 1,
    }));

  for (let at = length; at >= 0; at--) {
    scores[at * width] = at < length ? IMPOSSIBLE : 0;
    for (const step of steps) {
      const { state, window } = step;
      let end = at + state.written.length;
      let score = at < step.cutoff ? state.gain + costOf(state, uri, at) : IMPOSSIBLE;
      if (state.max > 0) {
        // `window`, from `head` on, is a sliding maximum: where the run could end, best first.
        const isStop = at === length || (uri.traits[at] as number) & state.stops;
        if (isStop) step.head = window.length;
        if (!isStop || !state.min) {
          const rest = scoreAfter(state, at + state.min);
          while (window.length > step.head && scoreAfter(state, window.at(-1) as number) < rest)
            window.pop();
          window.push(at + state.min);
          if ((window[step.head] as number) > at + state.max) step.head++;
        }
        end = window[step.head] ?? length + 1;
      }
      if (score > IMPOSSIBLE) score += scoreAfter(state, end);
      scores[at * width + state.id] = score;
      ends[at * width + state.id] = end;
    }
  }

  let state = states[width - 1] as State;
  if (scoreOf(state, 0) === IMPOSSIBLE) return undefined;

  const captures: Capture[] = [];
  let key: Capture['key'];
  for (let at = 0; state.id > 0; state = bestNext(state, at)) {
    const start = at;
    at = ends[at * width + state.id] as number;
    if (!state.owner) continue;
    const text = uri.written.slice(start, at).join('');
    if (!state.isKey) captures.push({ owner: state.owner, text, key });
    key = state.isKey ? { text, start } : undefined;
  }
  return captures;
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
