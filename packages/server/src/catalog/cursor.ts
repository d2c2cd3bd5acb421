import { pack, unpack } from '../base64.ts';
import { invalidParams, type ResourceError } from '../errors.ts';

/** A position among one template's instances: the source's own cursor, and how many to skip there. */
export interface Offset {
  readonly cursor: string | undefined;
  readonly skip: number;
}

/** Names the last entry of a page. With an offset, that entry has more to give. */
export interface Cursor {
  readonly key: string;
  readonly generation: number;
  readonly offset?: Offset | undefined;
}

const FORMAT = 1;

export function writeCursor(list: string, { key, generation, offset }: Cursor): string {
  return pack([FORMAT, list, key, generation, ...(offset ? [offset.skip, offset.cursor] : [])]);
}

export function readCursor(list: string, text: string): Cursor {
  const fields = unpack(text);
  if (!Array.isArray(fields)) throw badCursor();
  const [format, issuer, key, generation, skip, cursor = null] = fields;
  if (format !== FORMAT || issuer !== list || typeof key !== 'string' || !isCount(generation)) {
    throw badCursor();
  }
  if (skip === undefined) return { key, generation };
  if (!isCount(skip) || (cursor !== null && typeof cursor !== 'string')) throw badCursor();
  return { key, generation, offset: { cursor: cursor ?? undefined, skip } };
}

export function badCursor(): ResourceError {
  return invalidParams('Invalid cursor. Pass a nextCursor unchanged, or list again without one.');
}

function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}
