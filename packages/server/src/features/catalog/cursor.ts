import { fromBase64, pack, toBase64, unpack } from '@mcp-resources/protocol/wire';
import { invalidParams, type ResourceError } from '../../base/errors.ts';

/** How many of the rows that a source gave for one cursor were served, and the URI of the last. */
export interface Served {
  readonly count: number;
  readonly last: string;
}

/** A position in a source's list: its own cursor, and what was served from there. */
export interface Offset<Progress = Served> {
  readonly cursor: string | undefined;
  readonly served?: Progress | undefined;
  /** Whether `cursor` may name something that the caller must not see. */
  readonly isSecret?: boolean | undefined;
}

/** Names the last entry of a page. With an offset, that entry has more to give. */
export interface EntryCursor {
  readonly key: string;
  readonly generation: number;
  readonly offset?: Offset | undefined;
}

/** Names a place in the list of the delegate of that rank. */
export interface DelegateCursor {
  readonly rank: number;
  readonly offset: Offset<number>;
}

export type Cursor = EntryCursor | DelegateCursor;

const FORMAT = 1;

/** Stands where an entry's cursor names its list, so that neither kind is taken for the other. */
const DELEGATE = 'delegate';

/** Format 2 is a cursor of format 1, encrypted. */
const SEALED = '2.';
const NONCE_BYTES = 12;
/** A sealed cursor is padded to a multiple of this, so that its length says little of the name in it. */
const BLOCK = 64;

export async function writeCursor(
  list: string,
  position: Cursor,
  secrets: () => readonly string[],
): Promise<string> {
  const text = pack([FORMAT, ...fieldsOf(list, position)]);
  return position.offset?.isSecret ? sealCursor(text, secrets) : text;
}

export async function sealCursor(text: string, secrets: () => readonly string[]): Promise<string> {
  const iv = crypto.getRandomValues(new Uint8Array(NONCE_BYTES));
  const padded = encode(text.padEnd(Math.ceil(text.length / BLOCK) * BLOCK));
  const key = await keyOf(secrets()[0] as string);
  const sealed = await crypto.subtle.encrypt({ name: 'AES-GCM', iv }, key, padded);
  return SEALED + toBase64(Uint8Array.from([...iv, ...new Uint8Array(sealed)]));
}

export async function readCursor(
  list: string,
  text: string,
  secrets: () => readonly string[],
): Promise<Cursor> {
  const isSecret = text.startsWith(SEALED);
  const fields = unpack(await unsealCursor(text, secrets));
  if (!Array.isArray(fields) || fields[0] !== FORMAT) throw badCursor();
  const [, issuer, name, number, given, count, last] = fields;
  const cursor = given ?? undefined;
  if (!isCount(number) || !['string', 'undefined'].includes(typeof cursor)) throw badCursor();

  if (issuer === DELEGATE && name === list && isCount(count))
    return { rank: number, offset: { cursor, served: count, isSecret } };
  const served =
    isCount(count) && count > 0 && typeof last === 'string' ? { count, last } : undefined;
  if (issuer !== list || typeof name !== 'string' || (count !== undefined && !served))
    throw badCursor();
  const offset = given === undefined ? undefined : { cursor, served, isSecret };
  return { key: name, generation: number, offset };
}

export function badCursor(): ResourceError {
  return invalidParams('Invalid cursor. Pass a nextCursor unchanged, or list again without one.');
}

function fieldsOf(list: string, position: Cursor): unknown[] {
  if ('rank' in position)
    return [DELEGATE, list, position.rank, position.offset.cursor, position.offset.served ?? 0];
  const { key, generation, offset } = position;
  const served = offset?.served ? [offset.served.count, offset.served.last] : [];
  return [list, key, generation, ...(offset ? [offset.cursor, ...served] : [])];
}

/** A cursor that was not sealed stays as it is. */
export async function unsealCursor(
  text: string,
  secrets: () => readonly string[],
): Promise<string> {
  if (!text.startsWith(SEALED)) return text;
  for (const secret of secrets()) {
    try {
      const bytes = fromBase64(text.slice(SEALED.length));
      const cipher = { name: 'AES-GCM', iv: bytes.subarray(0, NONCE_BYTES) };
      const key = await keyOf(secret);
      const padded = await crypto.subtle.decrypt(cipher, key, bytes.subarray(NONCE_BYTES));
      return new TextDecoder().decode(padded).trimEnd();
    } catch {
      // It may have been sealed with the next secret.
    }
  }
  throw badCursor();
}

/** The secret also signs state, so the key is derived for this use alone. */
async function keyOf(secret: string): Promise<CryptoKey> {
  const material = await crypto.subtle.importKey('raw', encode(secret), 'HKDF', false, [
    'deriveKey',
  ]);
  const derivation = { name: 'HKDF', hash: 'SHA-256', salt: encode(''), info: encode('cursor') };
  const cipher = { name: 'AES-GCM', length: 256 };
  return crypto.subtle.deriveKey(derivation, material, cipher, false, ['encrypt', 'decrypt']);
}

const encode = (text: string) => new TextEncoder().encode(text);

function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}
