import { ErrorCode, type ExtensionCaller, ResourceError } from '@mcp-resources/server';
import { eventsError, hasCode, NotFollowableError, revocationOf } from './errors.ts';
import { askRules, look } from './look.ts';
import type { Looks } from './looks.ts';

/**
 * After so many quiet intervals a watched resource is read all the same. Its watch calls nobody whom a
 * rule denies at that moment, so a rule that fails briefly would otherwise lose a change.
 */
const QUIET_INTERVALS = 12;

/** What all the subscriptions of one server share. */
export interface Shared {
  readonly looks: Looks;
  readonly intervalMs: number;
  report(error: unknown): void;
  isUnmounted: boolean;
}

/** Hears of each look. The next waits for it, so changes merge while a client is slow. */
export interface Listener {
  saw(state: string): unknown;
  failed?(error: unknown): unknown;
}

/** Follows a URI for a caller, until that caller's signal aborts. */
export class Follower {
  readonly #caller: ExtensionCaller;
  readonly #uri: string;
  readonly #shared: Shared;
  #following = { isWatched: false };
  /** Whether the watch has told of a change since the last look began. */
  #hasChanged = true;
  /** Whether the last look must be done again, even if the watch stays quiet. */
  #isInDoubt = false;
  #quietIntervals = 0;
  #wake: (() => void) | undefined;

  private constructor(caller: ExtensionCaller, uri: string, shared: Shared) {
    this.#caller = caller;
    this.#uri = uri;
    this.#shared = shared;
  }

  /** Rejects where subscribing is refused. No change after it has resolved is missed. */
  static async start(caller: ExtensionCaller, uri: string, shared: Shared): Promise<Follower> {
    const { view, signal } = caller;
    const follower = new Follower(caller, uri, shared);
    const changed = () => {
      follower.#hasChanged = true;
      follower.#wake?.();
    };
    const following = await view.follow(uri, changed).catch(async (error) => {
      if (hasCode(error, ErrorCode.ResourceNotFound)) throw new NotFollowableError(uri);
      await askRules(view, uri);
      throw error;
    });
    const stop = () => {
      following.stop();
      follower.#wake?.();
    };
    if (signal.aborted) stop();
    signal.throwIfAborted();
    signal.addEventListener('abort', stop);
    follower.#following = following;
    return follower;
  }

  /** The state of the resource now. */
  async look(): Promise<string> {
    this.#hasChanged = false;
    this.#isInDoubt = true;
    this.#quietIntervals = 0;
    const { state, isUnsettled } = await this.#shared.looks.run(look, this.#caller, this.#uri);
    this.#isInDoubt = isUnsettled === true;
    return state;
  }

  /** Looks after each change until the end. Gives the termination to send, if that is how it ends. */
  async run(listener: Listener): Promise<ResourceError | undefined> {
    const { signal } = this.#caller;
    const { looks, report } = this.#shared;
    let isFailing = false;
    while (!signal.aborted) {
      if (!this.#hasChanged) await this.#pause();
      if (this.#shared.isUnmounted && !signal.aborted)
        return eventsError('NotFound', 'This server no longer serves events', { kind: 'event' });
      const isQuiet = !this.#hasChanged && !this.#isInDoubt && this.#following.isWatched;
      try {
        if (!isQuiet || ++this.#quietIntervals >= QUIET_INTERVALS)
          await listener.saw(await this.look());
        // A caller who has lost access hears of no change, so nothing else would end this.
        else await looks.run(askRules, this.#caller, this.#uri);
        isFailing = false;
      } catch (error) {
        if (error instanceof NotFollowableError) return error;
        this.#isInDoubt = true;
        if (signal.aborted || isFailing) continue;
        isFailing = true;
        if (!(error instanceof ResourceError)) report(error);
        await listener.failed?.(error);
      }
    }
    return revocationOf(signal);
  }

  async #pause(): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.#wake = resolve;
      timer = setTimeout(resolve, this.#shared.intervalMs).unref();
    });
    clearTimeout(timer);
  }
}
