import { pack, unpack } from '../../base/base64.ts';
import { badCursor } from '../catalog/cursor.ts';

/** A position in one delegate's list: its own cursor, and how many items of that page were served. */
export interface Position {
  readonly rank: number;
  readonly cursor: string | undefined;
  readonly served: number;
}

const FORMAT = 1;

/** Stands where an entry's cursor names its list, so that neither kind is taken for the other. */
const ISSUER = 'delegate';

export function writePosition(list: string, { rank, cursor, served }: Position): string {
  return pack([FORMAT, ISSUER, list, rank, cursor, served]);
}

/** Gives `undefined` for a cursor of another kind. */
export function readPosition(list: string, text: string): Position | undefined {
  const fields = unpack(text);
  if (!Array.isArray(fields) || fields[1] !== ISSUER) return undefined;
  const [format, , named, rank, cursor, served] = fields;
  const areCounts = [rank, served].every((count) => Number.isSafeInteger(count) && count >= 0);
  const isCursor = cursor === null || typeof cursor === 'string';
  if (format !== FORMAT || named !== list || !areCounts || !isCursor) throw badCursor();
  return { rank, cursor: cursor ?? undefined, served };
}
