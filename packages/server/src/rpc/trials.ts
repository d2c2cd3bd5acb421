import { setLastingAlarm } from '../base/alarm.ts';

/** How many handlers of unknown size may start at once. */
const AT_FIRST = 8;

/** How long they may all be silent before more start. */
const PATIENCE_MS = 500;

/**
 * Paces the requests whose handlers have never answered, and so may be about to make anything. A few
 * try first. While none of them finishes, ever more are let in, since they may wait for one another.
 */
export class Trials {
  readonly #onRoom: () => void;
  #free = AT_FIRST;
  #step = AT_FIRST;
  #cancelAlarm: (() => void) | undefined;

  constructor(onRoom: () => void) {
    this.#onRoom = onRoom;
  }

  /** Takes a place if there is one. If not, `onRoom` will run. */
  start(): boolean {
    if (this.#free > 0) {
      this.#free--;
      return true;
    }
    this.#cancelAlarm ??= setLastingAlarm(PATIENCE_MS, () => this.#widen(), true);
    return false;
  }

  finish(): void {
    if (this.#free < AT_FIRST) this.#free++;
    this.#stopTimer();
  }

  /** Says that nobody is waiting. */
  rest(): void {
    this.#free = Math.min(this.#free, AT_FIRST);
    this.#step = AT_FIRST;
    this.#stopTimer();
  }

  #widen(): void {
    this.#cancelAlarm = undefined;
    this.#free = this.#step;
    this.#step *= 4;
    this.#onRoom();
  }

  #stopTimer(): void {
    this.#cancelAlarm?.();
    this.#cancelAlarm = undefined;
  }
}
