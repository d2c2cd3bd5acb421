/** An answer up to this size is small: it fits in a socket's buffer. */
export const SMALL_ANSWER = 64 * 1024;

/** What is left of the largest answer's weight with each one that follows. */
const FADING = 0.9;

const MOST_KEYS = 1000;

/** Tells how large a handler's next answer may be, from those that it has given. */
export class SizeGauge {
  #recent: number | undefined;
  /** The last size by URI. It is kept only once there is a large answer to tell from the rest. */
  #byKey: Map<string, number> | undefined;
  #isDeclared = false;
  /** Whether the handler has always answered in the tick of its turn. Only a `read` can. */
  #isImmediate: boolean | undefined;

  /** Whether many requests could start on a wrong guess, before the first answer corrects it. */
  get needsPace(): boolean {
    return !this.#isImmediate && !this.#isDeclared;
  }

  /** Gives `undefined` before the first answer. */
  expected(key?: string): number | undefined {
    if (this.#isDeclared) return 0;
    return (key === undefined ? undefined : this.#byKey?.get(key)) ?? this.#recent;
  }

  saw(size: number, key?: string): void {
    if (this.#isDeclared) return;
    this.#recent = Math.max(size, Math.floor((this.#recent ?? 0) * FADING));
    if (key === undefined || (size <= SMALL_ANSWER && !this.#byKey)) return;
    if (!this.#byKey || this.#byKey.size >= MOST_KEYS) this.#byKey = new Map();
    // A URI can be long, and these are only hints.
    if (key.length <= 500) this.#byKey.set(key, size);
  }

  ran(isImmediate: boolean): void {
    this.#isImmediate = isImmediate && this.#isImmediate !== false;
  }

  /** Says that the handler reserves its room itself, so that there is nothing to guess. */
  declare(): void {
    this.#isDeclared = true;
    this.#byKey = undefined;
  }
}
