import { createHash } from 'node:crypto';
import { invalid } from '../errors.ts';
import type { Marks } from './keyset.ts';
import type { Term } from './order.ts';

/** Where a page starts: after a row, given by its marks (see `keyset.ts`), or after so many rows. */
export type Position = Marks | number;

const FORMAT = 1;

/** Tells one order from another, so that a cursor is not applied to the wrong one. */
function signature(terms: readonly Term[]): string {
  const order = terms.map((term) => [term.column.name, term.isDescending, term.hasNullsFirst]);
  return createHash('sha256').update(JSON.stringify(order)).digest('base64url').slice(0, 4);
}

export function writeCursor(terms: readonly Term[], position: Position): string {
  return Buffer.from(JSON.stringify([FORMAT, signature(terms), position])).toString('base64url');
}

export function readCursor<Wanted extends Position>(
  cursor: string,
  terms: readonly Term[],
  isWanted: (position: unknown) => position is Wanted,
): Wanted {
  const [format, order, position] = parse(cursor);
  if (format === FORMAT && order === signature(terms) && isWanted(position)) return position;
  throw invalid(
    'after is not a cursor for this order. Read the next URI of a page exactly as it is, or leave out after to start again.',
  );
}

function parse(cursor: string): unknown[] {
  try {
    return [...JSON.parse(Buffer.from(cursor, 'base64url').toString())];
  } catch {
    return [];
  }
}
