import { isSlot, type Part } from '../parse.ts';
import { charactersOf, normalize, normalizeEscapes, SCHEME } from '../percent-encoding.ts';
import type { Matcher, Param } from '../types.ts';
import { emptyParams, groupByName } from '../variables.ts';
import { createAutomaton } from './automaton.ts';
import { bestReading, type Capture, type Cutoffs } from './best-reading.ts';
import { collectorOf, type Group, groupParameters, nameOf } from './parameters.ts';
import { fenceRepeats } from './repeats.ts';
import { traitsOf } from './traits.ts';
import { agreedValue } from './values.ts';

/** Matches any template: as the inverse of `expand` if `exact`, or else as people write URIs. */
export function generalMatcher(parts: readonly Part[], exact: boolean): Matcher {
  const slots = parts.filter(isSlot);
  const variables = groupByName(slots);
  const head = typeof parts[0] === 'string' ? parts[0] : '';
  const spell = SCHEME.test(normalize(head)) ? normalize : normalizeEscapes;

  const pieces = exact ? parts : groupParameters(parts);
  const parameters = pieces.flatMap((piece) => (piece as Group).members ?? []);
  const names = parameters.map((each) =>
    normalizeEscapes(Array.isArray(each) ? nameOf(each[0]) : each.name),
  );
  // Parameters that share a name, as in `?t={a}&t={b}`, can only be told apart by their order.
  const anyOrder = new Set(names).size === names.length;
  const states = createAutomaton(
    anyOrder ? pieces : parts,
    exact,
    fenceRepeats(parts),
    collectorOf(parts),
  );

  /** Whether each parameter is there as often as it may be, and under its own variable. */
  const isSound = (captures: Capture[]): boolean =>
    !captures.some(({ key }) => key && names.includes(normalizeEscapes(key.text))) &&
    parameters.every((parameter) => {
      const { length } = captures.filter(({ owner }) => owner === parameter);
      return Array.isArray(parameter)
        ? length === Number(anyOrder)
        : length < 2 || parameter.explode;
    });

  return (uri) => {
    const spelt = spell(uri);
    if (!spelt.startsWith(spell(head))) return null;

    const written = charactersOf(uri);
    const normal = exact ? [] : charactersOf(spelt);
    const input = { written, normal, traits: traitsOf(written, exact) };

    // No automaton can tell that a map has each key once, or a repeated variable one value. So a
    // variable that breaks either rule is cut short, once, and the URI is read again.
    const cutoffs: Cutoffs = new Map();
    reread: for (;;) {
      const captures = bestReading(states, input, cutoffs);
      if (!captures || !isSound(captures)) return null;

      const params = emptyParams<Param>(slots);
      for (const uses of variables) {
        const value = agreedValue(uses, captures, exact);
        if (typeof value === 'number') {
          if (cutoffs.has(uses[0])) return null;
          for (const slot of uses) cutoffs.set(slot, value);
          continue reread;
        }
        if (value !== undefined) params[uses[0].name] = value;
      }
      return params;
    }
  };
}
