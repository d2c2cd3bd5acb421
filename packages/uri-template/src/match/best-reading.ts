import type { Slot } from '../parse.ts';
import { DELIMITERS } from '../percent-encoding.ts';
import { type Automaton, RESPELT_LITERAL, type State } from './automaton.ts';
import { type Characters, ESCAPED, UNESCAPED } from './characters.ts';
import type { Field } from './parameters.ts';

/** The text that a reading gives to one slot or field, still escaped. */
export interface Capture {
  readonly values: string[];
  /** Beside each value, its key if it is an entry of a map, and where that entry starts. */
  readonly keys: (string | undefined)[];
  readonly starts: number[];
}

export type Reading = Map<Slot | Field, Capture>;

/** For some slots, the position from which they may read no more. */
export type Cutoffs = Map<Slot | Field | undefined, number>;

const IMPOSSIBLE = -Infinity;

/**
 * Finds the reading with the highest score, in time proportional to characters times states. One
 * pass backwards scores each state at each position, and one pass forwards follows the scores.
 */
export function bestReading(
  { states, start }: Automaton,
  uri: Characters,
  exact: boolean,
  cutoffs: Cutoffs,
): Reading | undefined {
  const { text, traits, offsets } = uri;
  const length = traits.length;
  const width = states.length;
  const scores = new Float64Array((length + 1) * width);
  const scoreOf = (state: State, at: number): number => scores[at * width + state.id] as number;

  const bestNext = ({ next }: State, at: number): State => {
    let best = next[0] as State;
    for (let index = 1; index < next.length; index++) {
      const other = next[index] as State;
      if (scoreOf(other, at) > scoreOf(best, at)) best = other;
    }
    return best;
  };
  const scoreAfter = (state: State, at: number): number => scoreOf(bestNext(state, at), at);

  // Literals go first: they look only at later positions, which is what lets states form loops.
  const literals = states.filter(({ literal }) => literal);
  const runs = states
    .filter(({ literal, id }) => !literal && id > 0)
    .map((state) => ({ state, cutoff: cutoffs.get(state.owner) ?? Infinity, ends: [0], head: 1 }));

  for (let at = length; at >= 0; at--) {
    const row = at * width;
    scores[row] = at === length ? 0 : IMPOSSIBLE;
    for (const state of literals) {
      const end = at + (state.literal as Characters).codes.length;
      const rest = end > length ? IMPOSSIBLE : scoreAfter(state, end);
      scores[row + state.id] =
        rest === IMPOSSIBLE ? rest : rest + state.gain + fit(state, uri, at, exact);
    }
    for (const run of runs) {
      const { state, ends } = run;
      let best = IMPOSSIBLE;
      if (state.max === 0) {
        best = scoreAfter(state, at);
      } else {
        // `ends`, from `head` on, is a sliding-window maximum: where the run could end, best first.
        const isStop = at === length || ((traits[at] as number) & state.stops) !== 0;
        if (isStop) run.head = ends.length;
        if (!isStop || state.min === 0) {
          const end = at + state.min;
          const score = scoreAfter(state, end);
          while (ends.length > run.head && scoreAfter(state, ends.at(-1) as number) <= score) {
            ends.pop();
          }
          ends.push(end);
          if ((ends[run.head] as number) > at + state.max) run.head++;
          best = scoreAfter(state, ends[run.head] as number);
        }
      }
      scores[row + state.id] = at < run.cutoff ? best + state.gain : IMPOSSIBLE;
    }
  }
  if (scoreOf(start, 0) === IMPOSSIBLE) return undefined;

  const reading: Reading = new Map();
  let key: string | undefined;
  let keyStart = 0;
  for (let state = start, at = 0; state.id > 0; state = bestNext(state, at)) {
    const from = at;
    at += state.literal?.codes.length ?? state.min;
    // Of the ends that score best, a run takes the furthest.
    for (let end = at; end < length && end - from < state.max; ) {
      if ((traits[end++] as number) & state.stops) break;
      if (scoreAfter(state, end) >= scoreAfter(state, at)) at = end;
    }
    if (!state.owner) continue;

    const value = text.slice(offsets[from], offsets[at]);
    if (state.isKey) {
      key = value;
      keyStart = from;
      continue;
    }
    const capture = reading.get(state.owner) ?? { values: [], keys: [], starts: [] };
    reading.set(state.owner, capture);
    capture.values.push(value);
    capture.keys.push(key);
    capture.starts.push(keyStart);
    key = undefined;
  }
  return reading;
}

/** What it costs to read a state's literal at a position. */
function fit(state: State, uri: Characters, at: number, exact: boolean): number {
  const { text, codes, traits } = state.literal as Characters;
  if (uri.codes[at] !== codes[0]) return IMPOSSIBLE;
  if (exact) return uri.text.startsWith(text, uri.offsets[at]) ? 0 : IMPOSSIBLE;

  let cost = 0;
  for (const [index, code] of codes.entries()) {
    if (uri.codes[at + index] !== code) return IMPOSSIBLE;
    const difference = (uri.traits[at + index] as number) ^ (traits[index] as number);
    if ((difference & (ESCAPED | UNESCAPED)) !== ESCAPED) continue;
    if (!state.respellable || DELIMITERS.includes(String.fromCharCode(code))) return IMPOSSIBLE;
    cost = RESPELT_LITERAL;
  }
  return cost;
}
