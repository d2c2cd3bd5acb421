import { within } from '../base/awaitable.ts';
import type { Failure, Note, Tell } from './note.ts';

/** How long a subscribe waits for the replica with the stream, which may have died. */
const CONFIRM_MS = 2000;

/** The subscribes that wait for the replica with the stream, so that its watch runs before the client hears "yes". */
export class Confirmations {
  readonly #tell: Tell;
  readonly #waiting = new Map<string, { note: Note; settle(failure?: Failure): void }>();

  constructor(tell: Tell) {
    this.#tell = tell;
  }

  /** Gives the reason for a refusal. Silence is none: the next stream will find the subscription stored. */
  async ask(uri: string, isNew: boolean): Promise<Failure | undefined> {
    const ticket = crypto.randomUUID();
    const note: Note = { kind: 'subscribe', ticket, uri, isNew };
    const answer = new Promise<Failure | undefined>((settle) =>
      this.#waiting.set(ticket, { note, settle }),
    );
    try {
      await this.#tell(note);
      return (await within(CONFIRM_MS, answer)) ? await answer : undefined;
    } finally {
      this.#waiting.delete(ticket);
    }
  }

  settle(ticket: string, failure: Failure | undefined): void {
    this.#waiting.get(ticket)?.settle(failure);
  }

  /** For a stream that has just opened elsewhere, and may not have been there to hear. */
  async askAgain(): Promise<void> {
    await Promise.all([...this.#waiting.values()].map(({ note }) => this.#tell(note)));
  }

  /** For a stream that has just opened here, with all that is stored. */
  settleAll(): void {
    for (const { settle } of this.#waiting.values()) settle();
  }
}
