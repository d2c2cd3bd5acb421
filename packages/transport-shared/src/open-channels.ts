interface Closable {
  /** Where `OpenChannels` keeps it. */
  index: number;
  /** Ends subscriptions gracefully, and lets requests in flight finish. */
  windDown(): void;
  /** Aborts whatever is still running. */
  cutOff(): void;
}

/** The channels that a transport has to see off before it is closed. */
export class OpenChannels<Channel extends Closable> {
  // A `Set` that every request passes through costs an HTTP read 5% of its time.
  readonly #channels: Channel[] = [];
  #onEmpty: (() => void) | undefined;

  add(channel: Channel): void {
    channel.index = this.#channels.push(channel) - 1;
  }

  delete(channel: Channel): void {
    if (this.#channels[channel.index] !== channel) return;
    const last = this.#channels.pop() as Channel;
    last.index = channel.index;
    if (last !== channel) this.#channels[last.index] = last;
    if (this.#channels.length === 0) this.#onEmpty?.();
  }

  /** Goes through the channels of this moment. */
  [Symbol.iterator](): Iterator<Channel> {
    return [...this.#channels].values();
  }

  /** Winds every channel down, and cuts off those that outlast `timeoutMs`. Resolves when none is left. */
  async drain(timeoutMs: number): Promise<void> {
    if (this.#channels.length === 0) return;
    const deadline = setTimeout(() => {
      for (const channel of this) channel.cutOff();
    }, timeoutMs);
    await new Promise<void>((resolve) => {
      this.#onEmpty = resolve;
      for (const channel of this) channel.windDown();
    });
    clearTimeout(deadline);
  }
}
