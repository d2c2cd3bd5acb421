/** Stands for all the changes that were dropped. */
export const GAP = Symbol('gap');

export type Outgoing = string | typeof GAP;

/** Changes on their way to Redis. Each is either confirmed, or held and sent again. */
export class Outbox {
  readonly #maxSize: number;
  readonly #send: (message: Outgoing) => Promise<unknown>;
  readonly #held = new Set<Outgoing>();
  readonly #unconfirmed = new Set<Promise<void>>();
  #heldSize = 0;
  #unconfirmedSize = 0;
  #open = false;

  /** When `send` rejects, the owner must already have called `pause`. */
  constructor(maxSize: number, send: (message: Outgoing) => Promise<unknown>) {
    this.#maxSize = maxSize;
    this.#send = send;
  }

  get holding(): boolean {
    return this.#held.size > 0;
  }

  /** Resolves once the message is confirmed or held. A slow Redis makes it hold, like an absent one. */
  async add(message: Outgoing): Promise<void> {
    if (this.#open && !this.holding && this.#unconfirmedSize < this.#maxSize) {
      await this.#dispatch(message);
    } else {
      this.#hold(message);
    }
  }

  pause(): void {
    this.#open = false;
  }

  resume(): void {
    this.#open = true;
    this.flush();
  }

  /** Sends what is held, if Redis is there. */
  flush(): void {
    if (!this.#open) return;
    for (const message of this.#held) void this.#dispatch(message);
    this.#held.clear();
    this.#heldSize = 0;
  }

  /** Resolves when nothing is under way. */
  async settled(): Promise<void> {
    while (this.#unconfirmed.size > 0) await Promise.all(this.#unconfirmed);
  }

  #dispatch(message: Outgoing): Promise<void> {
    const size = sizeOf(message);
    const settled: Promise<void> = this.#send(message)
      // It may have arrived all the same, but twice is better than never.
      .catch(() => this.#hold(message))
      .then(() => {
        this.#unconfirmed.delete(settled);
        this.#unconfirmedSize -= size;
        if (this.#unconfirmed.size === 0) this.flush();
      });
    this.#unconfirmed.add(settled);
    this.#unconfirmedSize += size;
    return settled;
  }

  #hold(message: Outgoing): void {
    if (this.#held.has(GAP) || this.#held.has(message)) return;
    this.#heldSize += sizeOf(message);
    const overflows = message === GAP || this.#heldSize > this.#maxSize;
    if (overflows) this.#held.clear();
    this.#held.add(overflows ? GAP : message);
  }
}

function sizeOf(message: Outgoing): number {
  return message === GAP ? 0 : Buffer.byteLength(message);
}
