import { type Place, Roster } from '../roster.ts';

/** Something that must not wait for ever. */
export interface Waiter {
  timedOut(): void;
}

/** A waiter's time, while it runs. */
export interface Deadline {
  readonly waiter: Waiter;
  readonly due: number;
  place?: Place<Deadline>;
}

/** One time-out for many waiters on one timer, since nearly all are done within microseconds. */
export class Deadlines {
  readonly #timeoutMs: number;
  readonly #running = new Roster<Deadline>();
  #timer: NodeJS.Timeout | undefined;

  constructor(timeoutMs: number) {
    this.#timeoutMs = timeoutMs;
  }

  start(waiter: Waiter): Deadline {
    const due = performance.now() + this.#timeoutMs;
    const deadline: Deadline = { waiter, due, place: undefined };
    deadline.place = this.#running.add(deadline);
    this.#timer ??= this.#sweepIn(this.#timeoutMs);
    return deadline;
  }

  cancel(deadline: Deadline | undefined): void {
    this.#running.remove(deadline?.place);
  }

  #sweepIn(ms: number): NodeJS.Timeout {
    return setTimeout(() => this.#sweep(), ms).unref();
  }

  #sweep(): void {
    const now = performance.now();
    let soonest = this.#running.first;
    for (; soonest && soonest.due <= now; soonest = this.#running.first) {
      this.cancel(soonest);
      soonest.waiter.timedOut();
    }
    this.#timer = soonest && this.#sweepIn(soonest.due - now);
  }
}
