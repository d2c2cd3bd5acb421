import { setAlarm, setLastingAlarm } from '../base/alarm.ts';
import { type Awaitable, andThen } from '../base/awaitable.ts';
import { memoryOf } from '../base/json.ts';
import { type Budget, Claim } from './budget.ts';

/** A request of up to this size is bounded well enough by the limits on how many there may be. */
const SMALL_REQUEST = 4096;

/** How long a handler that ignores its signal keeps its room, after its request has ended. */
const LINGER_MS = 10_000;

/** How long a large answer may stay unsent while others wait for its room, and how often that is checked afterwards. */
const SENDING_MS = 30_000;
const CHECK_MS = 1000;

/** One request's dealings with the budget, from its turn until its answer has left the process. */
export class AnswerRoom {
  readonly #budget: Budget;
  readonly #claim: Claim;
  readonly #message: unknown;
  #questions = 0;

  constructor(budget: Budget, client: unknown, message: unknown) {
    this.#message = message;
    this.#budget = budget;
    this.#claim = new Claim(client);
  }

  /** Throws for a large request that would have to wait, where too many do. */
  request(bytes: number): Awaitable<void> {
    this.#claim.expected = bytes;
    return this.#counted(this.#budget.request(this.#claim));
  }

  /** Holds no room while the client is being asked, and then waits for its turn again. */
  async vacatedFor<T>(answer: Promise<T>, isOver: () => boolean): Promise<T> {
    this.#questions++;
    this.release();
    try {
      return await answer;
    } finally {
      if (--this.#questions === 0 && !isOver()) await this.#budget.request(this.#claim);
    }
  }

  /** Counts the answer itself. Gives the function to call once it is sent. */
  fill(size: number, reader: { cutOff(): void }): () => void {
    this.#budget.hold(this.#claim, size);
    if (this.#claim.state !== 'large') return () => this.release();
    const check = () => {
      if (this.#budget.isCrowded) reader.cutOff();
      else cancelAlarm = setAlarm(CHECK_MS, check);
    };
    let cancelAlarm = setAlarm(SENDING_MS, check);
    return () => {
      cancelAlarm();
      this.release();
    };
  }

  /** Or a client that cancels each read at once would have any number of handlers loading. */
  releaseAfter(work: PromiseLike<unknown> | undefined): void {
    if (!work || this.#claim.state !== 'large') {
      this.release();
      return;
    }
    const release = () => {
      cancelAlarm();
      this.release();
    };
    const cancelAlarm = setLastingAlarm(LINGER_MS, release);
    work.then(release, release);
  }

  release(): void {
    this.#budget.release(this.#claim);
  }

  /** Counts the request's own memory for as long as it waits. */
  #counted(turn: Awaitable<void>): Awaitable<void> {
    const { waiting } = this.#budget;
    const size = turn ? memoryOf(this.#message) : 0;
    if (size <= SMALL_REQUEST) return turn;
    waiting.demand(size);
    waiting.add(size);
    return andThen(turn, () => waiting.add(-size));
  }
}
