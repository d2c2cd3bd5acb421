import type { Awaitable } from '../base/awaitable.ts';
import { type Budget, Claim } from './budget.ts';

/** One request's dealings with the budget, from its turn until its answer has left the process. */
export class AnswerRoom {
  readonly #budget: Budget;
  readonly #claim: Claim;
  #questions = 0;

  constructor(budget: Budget, client: unknown) {
    this.#budget = budget;
    this.#claim = new Claim(client);
  }

  request(expect: () => number | undefined): Awaitable<void> {
    this.#claim.expect = expect;
    return this.#budget.request(this.#claim);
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
  fill(size: number): () => void {
    this.#budget.hold(this.#claim, size);
    return () => this.release();
  }

  release(): void {
    this.#budget.release(this.#claim);
  }
}
