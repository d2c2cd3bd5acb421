import { UriTemplateError } from '../error.ts';
import { type Slot, type Syntax, slotsOf } from '../parse.ts';
import {
  ANY_MARK,
  marksIn,
  NOT_TEXT,
  QUERY_AMPERSAND,
  UNESCAPED,
  UNUSUAL_ESCAPE,
} from './characters.ts';

/** For each use of a repeated variable, the marks around it, which it therefore cannot hold. */
export type Fences = ReadonlyMap<Slot, number>;

/** Literal text, or a slot together with the text that leads it. */
interface Cell {
  readonly text: string;
  readonly slot?: Slot;
}

/** The traits of the characters that a value cannot hold under `match`. */
export function lenientStops({ operator, explode }: Slot): number {
  const stops = NOT_TEXT | marksIn('?#');
  if (operator.reserved) return stops;
  const spansSegments = explode && operator.symbol === '/';
  const separator = operator.named ? operator.separator : '';
  return stops | QUERY_AMPERSAND | marksIn(spansSegments ? '' : `/${separator}`);
}

/** The traits of the characters that `expand` never writes for a value. */
export function exactStops({ operator, explode, maxLength }: Slot): number {
  if (operator.reserved) return UNESCAPED;
  const listSeparator = explode ? (operator.named ? '' : operator.separator) : maxLength ? '' : ',';
  return UNESCAPED | UNUSUAL_ESCAPE | (ANY_MARK & ~marksIn(`.${listSeparator}`));
}

/**
 * The uses of a repeated variable are compared once the URI has been split, which finds every
 * match only if separators leave one way to split it. Throws where they do not.
 */
export function fenceRepeats({ source, parts }: Syntax): Fences {
  const fences = new Map<Slot, number>();
  const names = slotsOf(parts).map(({ name }) => name);
  if (new Set(names).size === names.length) return fences;

  const cells = parts.flatMap<Cell>((part) => {
    if (typeof part === 'string') return { text: part };
    const { lead, separator } = part.operator;
    return part.slots.map((slot, index) => ({ slot, text: index ? separator : lead }));
  });
  const repeats = cells.flatMap(({ slot, text }, index) => {
    if (!slot || names.indexOf(slot.name) === names.lastIndexOf(slot.name)) return [];
    const before = [{ text }, ...cells.slice(0, index).reverse()];
    const after = cells.slice(index + 1);
    fences.set(slot, fenceOf(slot, text, before[1], after[0]));
    return { slot, before, after };
  });

  const stopsOf = (slot: Slot): number => lenientStops(slot) | (fences.get(slot) ?? 0);
  for (const { slot, before, after } of repeats) {
    const start = slot.operator.named ? 'fixed' : boundOf(slot, before, -1, stopsOf);
    const end = boundOf(slot, after, 1, stopsOf);
    if (start === 'open' || end === 'open' || (start === 'floating' && end === 'floating')) {
      const cause = `Cannot match in linear time: no separator bounds the repeated "${slot.name}"`;
      throw new UriTemplateError(cause, source, slot.position);
    }
  }
  return fences;
}

function fenceOf({ operator, explode }: Slot, lead: string, before?: Cell, after?: Cell): number {
  const separators = lead + (after?.slot ? after.text : '');
  const literals = [before, after].map((cell) => (cell && !cell.slot ? cell.text : ''));
  // A dot in literal text is as common in values as a dash, so it separates nothing.
  const edges = `${lead ? '' : literals[0]?.slice(-1)}${literals[1]?.charAt(0)}`.replaceAll(
    '.',
    '',
  );
  const own = explode && !operator.named ? operator.separator : '';
  return (
    marksIn(operator.reserved ? separators.replaceAll('/', '') : separators + edges) & ~marksIn(own)
  );
}

/**
 * Looks outwards from a slot. Its bound is `open` if another value can touch it, and `floating` if
 * a separator comes first but the variables beyond can add more of that separator.
 */
function boundOf(
  own: Slot,
  cells: readonly Cell[],
  direction: 1 | -1,
  stopsOf: (slot: Slot) => number,
): 'fixed' | 'floating' | 'open' {
  let variable = 0;
  for (const { text, slot } of cells) {
    if (slot) variable |= ~stopsOf(slot) | (slot.name === own.name ? 0 : marksIn(text));
  }

  let bound: 'fixed' | 'floating' = 'fixed';
  for (const { text, slot } of cells) {
    const marks = slot && direction < 0 ? 0 : marksIn(text);
    const isCertain = !slot || slot.name === own.name;
    if (isCertain && marks & ~variable) break;
    if (marks & stopsOf(own)) {
      if (marks & variable) bound = 'floating';
      // A slot may be left out, and then whatever follows it must bound this one.
      if (isCertain) break;
    } else if (slot) {
      return 'open';
    }
  }
  return bound;
}
