import type { Auth } from '../../base/auth.ts';
import type { Origin } from '../../dispatch/origin.ts';
import { callerKey } from '../caller-key.ts';

/** Names the connection, session or authenticated caller that a delegate's notifications are for. */
export interface Address {
  readonly name: string;
  /** Who else may know it: any number of replicas, the one with a session's stream, or none. */
  readonly reach: 'replicas' | 'stream' | 'here';
  /** The channel with which it ends, if it has one. */
  readonly channel?: Exclude<Origin['place'], string>;
}

const ids = new WeakMap<object, string>();

function idOf(thing: object): string {
  const id = ids.get(thing) ?? crypto.randomUUID();
  ids.set(thing, id);
  return id;
}

/** The address of a connection or a session, whoever is calling on it. */
export function addressOfPlace(place: Origin['place']): Address {
  if (typeof place === 'string') return { name: place, reach: 'stream' };
  return { name: idOf(place), reach: 'here', channel: place };
}

/** Gives the address, and an id that also tells apart the tokens that one session may see. */
export async function identify(
  { place, isStateless, revision }: Origin,
  auth: Auth | undefined,
): Promise<{ address: Address; id: string }> {
  const key = callerKey(auth);
  // A hash, since it goes to other replicas, and `auth` may hold a token.
  const who = key && (await hash(key));
  const address: Address =
    isStateless && who ? { name: who, reach: 'replicas' } : addressOfPlace(place);
  // Where the fields of `auth` cannot be compared, the place and its one subject must do.
  return { address, id: `${address.name} ${revision} ${who ?? JSON.stringify(auth?.scopes)}` };
}

async function hash(text: string): Promise<string> {
  const bytes = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(text));
  return btoa(String.fromCharCode(...new Uint8Array(bytes)));
}
