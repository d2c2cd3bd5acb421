import { createHash, randomBytes } from 'node:crypto';
import { EVENT_NAME } from './protocol.ts';

// A cursor is `1.salt.counter.digest`. The salt keeps subscriptions apart, and the counter gives a
// change that happens twice two ids. It needs no key: a forged one only makes or hides its sender's events.
const FORMAT_1 = /^1\.([\w-]{12})\.(\d{1,15})\.([\w-]{22})$/;

/** An event, with the cursor that follows it. */
export interface Occurrence {
  readonly eventId: string;
  readonly name: string;
  readonly timestamp: string;
  readonly data: { readonly uri: string };
  readonly cursor: string;
}

/** 132 bits of SHA-256, in base64url. */
export function hash(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('base64url').slice(0, 22);
}

/** Where a subscription starts. A cursor that cannot be read is a gap, and it starts from `state` instead. */
export function resume(
  given: string | null | undefined,
  state: string,
): { cursor: string; truncated: boolean } {
  if (given && FORMAT_1.test(given)) return { cursor: given, truncated: false };
  const salt = randomBytes(9).toString('base64url');
  return { cursor: `1.${salt}.0.${hash([salt, state])}`, truncated: typeof given === 'string' };
}

/** The event that leads from `cursor` to `state`, unless the cursor stands for that already. */
export function eventAfter(cursor: string, state: string, uri: string): Occurrence | undefined {
  const [, salt, counter, known] = cursor.split('.');
  const digest = hash([salt, state]);
  if (digest === known) return undefined;
  return {
    eventId: hash([cursor, digest]),
    name: EVENT_NAME,
    timestamp: new Date().toISOString(),
    data: { uri },
    cursor: `1.${salt}.${Number(counter) + 1}.${digest}`,
  };
}

/** Whether `given` is a later cursor of the same subscription. */
export function isAhead(given: string, cursor: string): boolean {
  const [, salt, counter] = FORMAT_1.exec(given) ?? [];
  const [, ownSalt, ownCounter] = cursor.split('.');
  return salt === ownSalt && Number(counter) > Number(ownCounter);
}

/** A cursor so many events on, for a client whose view is unknown. It matches no state, so an event follows it. */
export function inDoubt(cursor: string, events = 0): string {
  const [, salt, counter] = cursor.split('.');
  return `1.${salt}.${Number(counter) + events}.${'-'.repeat(22)}`;
}
