import { RefusedError, type Report, unavailable } from '../base/errors.ts';
import { isObject, type JsonObject } from '../base/json.ts';
import type { Backplane } from './backplane.ts';

/** What replicas tell each other, by type. */
export interface BusEvents {
  updated: { uri: string; tenant?: string };
  /** With `affected`, `terms` is empty: a replica that knows only those tells too many, not too few. */
  matching: { template: string; terms: string[]; affected?: string[]; tenant?: string };
  listChanged: { tenant?: string };
  /** Anything about one legacy session. */
  session: { id: string; note: JsonObject };
}

type Type = keyof BusEvents;

/** A subject's `disconnect`, something between a delegate and one of its callers, or an extension's broadcast. */
type NoteKind = 'disconnect' | 'delegated' | 'extension';

const FORMAT = 1;

/** Stands for a session's id in a note. A replica that lacks its kind skips an unknown session silently. */
const EVERY_SESSION = '*';

const isText = (value: unknown): boolean => typeof value === 'string';
const areTexts = (value: unknown): boolean => Array.isArray(value) && value.every(isText);

const IS_SOUND: Record<Type, (event: JsonObject) => boolean> = {
  updated: ({ uri, tenant = '' }) => areTexts([uri, tenant]),
  matching: ({ template, terms, affected = [], tenant = '' }) =>
    [terms, affected, [template, tenant]].every(areTexts),
  listChanged: ({ tenant = '' }) => isText(tenant),
  session: ({ id, note }) => isText(id) && isObject(note),
};

/** Typed, versioned messages to the other replicas, over the backplane's plain text. */
export class Bus {
  readonly #backplane: Backplane;
  readonly #report: Report;
  readonly #handlers = new Map<unknown, (event: never) => void>();
  readonly #gapHandlers: (() => void)[] = [];
  readonly #noteHandlers = new Map<unknown, (note: JsonObject) => void>();
  readonly #stop: () => void;
  #replica: string | undefined;

  constructor(backplane: Backplane, report: Report, onState: (state: 'up' | 'down') => void) {
    this.#backplane = backplane;
    this.#report = report;
    this.#stop = backplane.listen({
      message: (message) => this.#receive(message),
      down: () => onState('down'),
      gap: () => {
        onState('up');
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

  on<T extends Type>(type: T, handler: (event: BusEvents[T]) => void): void {
    this.#handlers.set(type, handler);
  }

  /** Calls `handler` when messages may have been lost. */
  onGap(handler: () => void): void {
    this.#gapHandlers.push(handler);
  }

  onNote(kind: NoteKind, handler: (note: JsonObject) => void): void {
    this.#noteHandlers.set(kind, handler);
  }

  publishNote(kind: NoteKind, note: JsonObject): Promise<void> {
    return this.publish('session', { id: EVERY_SESSION, note: { ...note, kind } });
  }

  /** Sends news that is worth sending late. */
  publish<T extends Type>(type: T, event: BusEvents[T]): Promise<void> {
    return this.#backplane.publish(this.#write(type, event));
  }

  /** Sends now, or rejects. */
  relay<T extends Type>(type: T, event: BusEvents[T]): Promise<void> {
    return this.reach(this.#backplane.relay(this.#write(type, event)));
  }

  /** Turns the failure of a call to the backplane into an error that tells a client to try again. */
  async reach<T>(work: Promise<T>): Promise<T> {
    try {
      return await work;
    } catch (error) {
      if (error instanceof RefusedError) throw error;
      this.#report(error);
      throw unavailable(
        'The store that holds sessions is out of reach or full. Try again shortly.',
      );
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
      const { id, note } = event as Partial<BusEvents['session']>;
      const noteHandler = id === EVERY_SESSION && this.#noteHandlers.get(note?.kind);
      if (noteHandler && note) noteHandler(note);
      else handler(event as never);
    } catch (cause) {
      const start = JSON.stringify(message.slice(0, 80));
      this.#report(new Error(`Skipped a message on the backplane that starts ${start}`, { cause }));
    }
  }
}
