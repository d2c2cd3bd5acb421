import { type Report, unavailable } from '../errors.ts';
import { isObject, type JsonObject } from '../json.ts';
import type { Backplane } from './backplane.ts';

/** What replicas tell each other, by type. */
export interface Events {
  updated: { uri: string };
  matching: { template: string; terms: string[] };
  listChanged: Record<never, never>;
  /** Anything about one legacy session. */
  session: { id: string; note: JsonObject };
}

type Type = keyof Events;

const FORMAT = 1;

const isText = (value: unknown): boolean => typeof value === 'string';

const IS_SOUND: Record<Type, (event: JsonObject) => boolean> = {
  updated: ({ uri }) => isText(uri),
  matching: ({ template, terms }) =>
    isText(template) && Array.isArray(terms) && terms.every(isText),
  listChanged: () => true,
  session: ({ id, note }) => isText(id) && isObject(note),
};

/** Typed, versioned messages to the other replicas, over the backplane's plain text. */
export class Bus {
  readonly #backplane: Backplane;
  readonly #report: Report;
  readonly #handlers = new Map<unknown, (event: never) => void>();
  readonly #gapHandlers: (() => void)[] = [];
  readonly #stop: () => void;
  #replica: string | undefined;

  constructor(backplane: Backplane, report: Report) {
    this.#backplane = backplane;
    this.#report = report;
    this.#stop = backplane.listen({
      message: (message) => this.#receive(message),
      gap: () => {
        for (const handler of this.#gapHandlers) handler();
      },
      error: report,
    });
  }

  /** Made on first use, because workerd allows no randomness while a module loads. */
  get replica(): string {
    this.#replica ??= crypto.randomUUID();
    return this.#replica;
  }

  on<T extends Type>(type: T, handler: (event: Events[T]) => void): void {
    this.#handlers.set(type, handler);
  }

  /** Calls `handler` when messages may have been lost. */
  onGap(handler: () => void): void {
    this.#gapHandlers.push(handler);
  }

  /** Sends news that is worth sending late. */
  publish<T extends Type>(type: T, event: Events[T]): Promise<void> {
    return this.#backplane.publish(this.#write(type, event));
  }

  /** Sends now, or rejects. */
  relay<T extends Type>(type: T, event: Events[T]): Promise<void> {
    return this.reach(this.#backplane.relay(this.#write(type, event)));
  }

  /** Turns the failure of a call to the backplane into an error that tells a client to try again. */
  async reach<T>(work: Promise<T>): Promise<T> {
    try {
      return await work;
    } catch (error) {
      this.#report(error);
      throw unavailable('The store that holds sessions is out of reach. Try again shortly.');
    }
  }

  close(): Promise<void> {
    this.#stop();
    return this.#backplane.close();
  }

  #write(type: Type, event: object): string {
    return JSON.stringify({ format: FORMAT, from: this.replica, type, ...event });
  }

  #receive(message: string): void {
    try {
      const event: unknown = JSON.parse(message);
      if (isObject(event) && event.from === this.replica) return;
      const handler = isObject(event) && event.format === FORMAT && this.#handlers.get(event.type);
      if (!handler || !IS_SOUND[event.type as Type](event)) throw new TypeError('Unknown format');
      handler(event as never);
    } catch (cause) {
      const start = JSON.stringify(message.slice(0, 80));
      this.#report(new Error(`Skipped a message on the backplane that starts ${start}`, { cause }));
    }
  }
}
