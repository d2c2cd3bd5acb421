import { pack, unpack } from '../../base/base64.ts';
import { invalidParams, type ResourceError } from '../../base/errors.ts';

/** How many of the rows that a source gave for one cursor were served, and the URI of the last. */
export interface Served {
  readonly count: number;
  readonly last: string;
}

/** A position among one template's instances: the source's own cursor, and what was served from there. */
export interface Offset {
  readonly cursor: string | undefined;
  readonly served?: Served | undefined;
}

/** Names the last entry of a page. With an offset, that entry has more to give. */
export interface Cursor {
  readonly key: string;
  readonly generation: number;
  readonly offset?: Offset | undefined;
}

const FORMAT = 1;

export function writeCursor(list: string, { key, generation, offset }: Cursor): string {
  const served = offset?.served ? [offset.served.count, offset.served.last] : [];
  return pack([FORMAT, list, key, generation, ...(offset ? [offset.cursor, ...served] : [])]);
}

export function readCursor(list: string, text: string): Cursor {
  const fields = unpack(text);
  if (!Array.isArray(fields)) throw badCursor();
  const [format, issuer, key, generation, cursor, count, last] = fields;
  if (format !== FORMAT || issuer !== list || typeof key !== 'string' || !isCount(generation)) {
    throw badCursor();
  }
  if (cursor === undefined) return { key, generation };
  const isServed = isCount(count) && count > 0 && typeof last === 'string';
  if ((cursor !== null && typeof cursor !== 'string') || (count !== undefined && !isServed))
    throw badCursor();
  const served = isServed ? { count, last } : undefined;
  return { key, generation, offset: { cursor: cursor ?? undefined, served } };
}

export function badCursor(): ResourceError {
  return invalidParams('Invalid cursor. Pass a nextCursor unchanged, or list again without one.');
}

function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}
