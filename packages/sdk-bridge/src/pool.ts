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

/** Nothing says when a caller over HTTP that has no stream has gone for good. */
const IDLE_MS = 30 * 60_000;

interface Slot {
  readonly key: string;
  readonly caller: DelegateCaller;
  readonly instance: Promise<Instance>;
  readonly stopListening: () => void;
  /** Its requests in flight and its watches. */
  users: number;
  watches: number;
  isOpen?: boolean;
  idle?: NodeJS.Timeout;
}

interface PoolParts {
  open(caller: DelegateCaller, onClosed: () => void): Promise<Instance>;
  keyOf(caller: DelegateCaller): string;
  /** Whether the caller has a connection or a stream open. */
  isConnected(caller: DelegateCaller): boolean;
}

/** The open instances: one for each caller, up to a limit, for as long as they are used. */
export class Pool {
  readonly #parts: PoolParts;
  readonly #settings: Settings;
  readonly #slots = new Map<string, Slot>();
  /** The slots that nothing uses, the longest unused first. */
  readonly #idle = new Set<Slot>();
  readonly #watched = new Set<Slot>();
  #isClosed = false;

  constructor(parts: PoolParts, settings: Settings) {
    this.#parts = parts;
    this.#settings = settings;
  }

  /** Runs `action` on the caller's instance, which stays open meanwhile. */
  async use<T>(
    caller: DelegateCaller,
    signal: AbortSignal,
    action: (instance: Instance) => Promise<T>,
  ): Promise<T> {
    signal.throwIfAborted();
    const slot = this.#take(this.#parts.keyOf(caller), caller);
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
    const key = this.#parts.keyOf(caller);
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
    const { idleMs } = this.#settings;
    const expire = () => {
      if (idleMs === undefined && this.#parts.isConnected(slot.caller)) slot.idle?.refresh();
      else this.#close(slot);
    };
    slot.idle = setTimeout(expire, idleMs ?? IDLE_MS).unref();
  }

  #add(key: string, caller: DelegateCaller): Slot {
    if (this.#isClosed) {
      throw new ResourceError('The mounted server has closed', { code: ErrorCode.Unavailable });
    }
    const room = this.#makeRoom(caller.id);
    const close = () => void this.#close(slot);
    const slot: Slot = {
      key,
      caller,
      instance: Promise.resolve(room).then(() => this.#parts.open(caller, close)),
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
    const own = [...this.#slots.values()].filter((slot) => slot.caller.id === callerId);
    const hasMost = own.length >= MOST_PER_CALLER;
    if (!hasMost && this.#slots.size < this.#settings.maxInstances) return undefined;
    const idle = [...this.#idle];
    const oldestOwn = idle.find((slot) => slot.caller.id === callerId);
    if (hasMost && !oldestOwn) {
      const message = `One caller may use ${MOST_PER_CALLER} instances of the mounted server at once. Try again shortly.`;
      throw new RateLimitError({ message });
    }
    const oldest =
      oldestOwn ?? idle.find((slot) => !this.#parts.isConnected(slot.caller)) ?? idle[0];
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
