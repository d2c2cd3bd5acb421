import {
  type DelegateCaller,
  ErrorCode,
  RateLimitError,
  ResourceError,
} from '@mcp-resources/server';
import type { Instance } from './instance.ts';
import type { Settings } from './options.ts';

/** A caller has one for each client and token, and is free to make up clients. */
const MOST_PER_CALLER = 16;

/** Nothing says when a caller over HTTP has gone for good. */
const HTTP_IDLE_MS = 30 * 60_000;

interface Slot {
  readonly key: string;
  readonly callerId: string;
  readonly hasConnection: boolean;
  readonly instance: Promise<Instance>;
  readonly stopListening: () => void;
  /** Its requests in flight and its watches. */
  users: number;
  watches: number;
  isOpen?: boolean;
  idle?: NodeJS.Timeout;
}

type Open = (caller: DelegateCaller, onClosed: () => void) => Promise<Instance>;

/** The open instances: one for each caller, up to a limit, for as long as they are used. */
export class Pool {
  readonly #open: Open;
  readonly #keyOf: (caller: DelegateCaller) => string;
  readonly #settings: Settings;
  readonly #slots = new Map<string, Slot>();
  /** The slots that nothing uses, the longest unused first. */
  readonly #idle = new Set<Slot>();
  readonly #watched = new Set<Slot>();
  #isClosed = false;

  constructor(open: Open, keyOf: (caller: DelegateCaller) => string, settings: Settings) {
    this.#open = open;
    this.#keyOf = keyOf;
    this.#settings = settings;
  }

  /** Runs `action` on the caller's instance, which stays open meanwhile. */
  async use<T>(
    caller: DelegateCaller,
    signal: AbortSignal,
    action: (instance: Instance) => Promise<T>,
  ): Promise<T> {
    signal.throwIfAborted();
    const slot = this.#take(this.#keyOf(caller), caller);
    let isHeld = true;
    const release = () => {
      if (isHeld) this.#release(slot);
      isHeld = false;
    };
    signal.addEventListener('abort', release);
    try {
      return await action(await slot.instance);
    } finally {
      signal.removeEventListener('abort', release);
      release();
    }
  }

  /** Keeps the caller's instance open until `signal` aborts. */
  hold(caller: DelegateCaller, signal: AbortSignal): Promise<Instance> {
    signal.throwIfAborted();
    const key = this.#keyOf(caller);
    // Watches never end by themselves, so they must leave room for requests.
    const isFull = this.#watched.size >= Math.ceil(this.#settings.maxInstances / 2);
    if (isFull && !this.#slots.get(key)?.watches) throw this.#refusal('Half');
    const slot = this.#take(key, caller);
    slot.watches++;
    this.#watched.add(slot);
    signal.addEventListener('abort', () => {
      if (--slot.watches === 0) this.#watched.delete(slot);
      this.#release(slot);
    });
    return slot.instance;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#slots.values()].map((slot) => this.#close(slot)));
  }

  #take(key: string, caller: DelegateCaller): Slot {
    const slot = this.#slots.get(key) ?? this.#add(key, caller);
    slot.users++;
    clearTimeout(slot.idle);
    this.#idle.delete(slot);
    return slot;
  }

  #release(slot: Slot): void {
    if (--slot.users > 0 || this.#slots.get(slot.key) !== slot) return;
    this.#idle.add(slot);
    const idleMs = this.#settings.idleMs ?? (slot.hasConnection ? undefined : HTTP_IDLE_MS);
    if (idleMs !== undefined) slot.idle = setTimeout(() => this.#close(slot), idleMs).unref();
  }

  #add(key: string, caller: DelegateCaller): Slot {
    if (this.#isClosed) {
      throw new ResourceError('The mounted server has closed', { code: ErrorCode.Unavailable });
    }
    const room = this.#makeRoom(caller.id);
    const close = () => void this.#close(slot);
    const slot: Slot = {
      key,
      callerId: caller.id,
      hasConnection: caller.hasConnection,
      instance: Promise.resolve(room).then(() => this.#open(caller, close)),
      stopListening: caller.listen((event) => {
        if (event === 'ended') close();
        else slot.instance.then((instance) => instance.rootsChanged(), close);
      }),
      users: 0,
      watches: 0,
    };
    slot.instance.then(() => {
      slot.isOpen = true;
    }, close);
    this.#slots.set(key, slot);
    return slot;
  }

  /**
   * A caller's own instances go first, so that no caller can push out those of all the others.
   * Those whose client is still connected go last.
   */
  #makeRoom(callerId: string): Promise<void> | undefined {
    const own = [...this.#slots.values()].filter((slot) => slot.callerId === callerId);
    const hasMost = own.length >= MOST_PER_CALLER;
    if (!hasMost && this.#slots.size < this.#settings.maxInstances) return undefined;
    const idle = [...this.#idle];
    const oldestOwn = idle.find((slot) => slot.callerId === callerId);
    if (hasMost && !oldestOwn) {
      const message = `One caller may use ${MOST_PER_CALLER} instances of the mounted server at once. Try again shortly.`;
      throw new RateLimitError({ message });
    }
    const oldest = oldestOwn ?? idle.find((slot) => !slot.hasConnection) ?? idle[0];
    if (!oldest) throw this.#refusal('All');
    return this.#close(oldest);
  }

  async #close(slot: Slot): Promise<void> {
    if (this.#slots.get(slot.key) !== slot) return;
    this.#slots.delete(slot.key);
    this.#idle.delete(slot);
    this.#watched.delete(slot);
    clearTimeout(slot.idle);
    slot.stopListening();
    // A failure to open has gone to whoever asked for the instance.
    const closed = slot.instance.then(
      (instance) => instance.close(),
      () => {},
    );
    // One that is still opening may never finish, and must hold up nobody else.
    if (slot.isOpen) await closed;
  }

  #refusal(share: string): RateLimitError {
    const message = `${share} of the mounted server's maxInstances of ${this.#settings.maxInstances} are in use. Try again shortly.`;
    return new RateLimitError({ message });
  }
}
