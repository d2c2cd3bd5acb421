import { setLastingAlarm } from '../base/alarm.ts';
import type { Awaitable } from '../base/awaitable.ts';

/** How long requests may queue before twice as many run at once. */
const PATIENCE_MS = 1000;

/** Under a short deadline it is this share of that, so that a burst still has most of its time. */
const SHARE_OF_DEADLINE = 1 / 16;

/**
 * Limits how many of one client's requests run in one handler, while their room is only a guess: small
 * answers so far do not rule out large ones next. The number doubles while requests queue, so that
 * a steady load gets what it needs, and so do requests that wait for one another.
 */
export class Pace {
  readonly #atFirst: number;
  readonly #onIdle: () => void;
  #most: number;
  #running = 0;
  #patienceMs = PATIENCE_MS;
  #waiting: Map<object, () => void> | undefined;
  #cancelAlarm: (() => void) | undefined;

  constructor(atFirst: number, onIdle: () => void) {
    this.#atFirst = atFirst;
    this.#most = atFirst;
    this.#onIdle = onIdle;
  }

  /** Waits for a place. Each call is matched by one of `leave`. */
  enter(request: object, timeoutMs: number): Awaitable<void> {
    this.#patienceMs = Math.min(PATIENCE_MS, timeoutMs * SHARE_OF_DEADLINE);
    if (this.#running < this.#most) {
      this.#running++;
      return;
    }
    return new Promise((resolve) => {
      this.#waiting ??= new Map();
      this.#waiting.set(request, resolve);
      this.#serve();
    });
  }

  isWaiting(request: object): boolean {
    return this.#waiting?.has(request) === true;
  }

  /** Gives up a place, or ends the wait for one. */
  leave(request: object): void {
    this.#waiting?.get(request)?.();
    if (!this.#waiting?.delete(request)) this.#running--;
    this.#serve();
    if (this.#running === 0) this.#onIdle();
  }

  #serve(): void {
    for (const [request, wake] of this.#waiting ?? []) {
      if (this.#running >= this.#most) {
        this.#cancelAlarm ??= setLastingAlarm(this.#patienceMs, () => this.#widen(), true);
        return;
      }
      this.#waiting?.delete(request);
      this.#running++;
      wake();
    }
    this.#cancelAlarm?.();
    this.#cancelAlarm = undefined;
    // Or one long request would keep open all the places that an earlier load needed.
    this.#most = Math.max(Math.min(this.#most, 2 * this.#running), this.#atFirst);
  }

  #widen(): void {
    this.#cancelAlarm = undefined;
    this.#most *= 2;
    this.#serve();
  }
}
