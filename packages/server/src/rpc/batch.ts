import type { RequestId } from '@mcp-resources/protocol';
import { errorResponse } from '@mcp-resources/protocol/wire';
import { limitReached, type ResourceError } from '../base/errors.ts';
import { SMALL_ANSWER } from './budget.ts';
import type { CloseReason } from './channel.ts';
import type { Core } from './core.ts';
import type { Outlet, Responder } from './outlet.ts';

/**
 * Gathers the answers to a batch's messages into one. They cannot be sent one by one, so a batch that
 * outgrows the limits on answers is refused: its large answers and its open requests become errors.
 */
export class Batch {
  /** Set once it is refused. */
  refusal: ResourceError | undefined;
  readonly #answers: { id: RequestId | undefined; json: string }[] = [];
  readonly #outer: Outlet;
  readonly #core: Core;
  readonly #onRefusal: (error: ResourceError) => void;
  #left: number;
  #held = 0;

  constructor(core: Core, size: number, outer: Outlet, onRefusal: (error: ResourceError) => void) {
    this.#core = core;
    this.#left = size;
    this.#outer = outer;
    this.#onRefusal = onRefusal;
  }

  responderFor(id: RequestId | undefined): Responder {
    return {
      reply: ({ json, onSent }) => {
        this.#answers.push({ id, json });
        this.#hold(json.length);
        onSent?.();
        if (!this.refusal) this.#checkSize();
        this.#settle('finished');
      },
      noReply: (reason) => this.#settle(reason),
    };
  }

  #checkSize(): void {
    const { clientAnswerBytes, answerBytes } = this.#core.limits;
    const isTooLarge = this.#held > clientAnswerBytes;
    if (!isTooLarge && (this.#core.budget.batched <= answerBytes || this.#held <= SMALL_ANSWER))
      return;
    const limit = isTooLarge
      ? `clientAnswerBytes is ${clientAnswerBytes}`
      : `answerBytes is ${answerBytes}`;
    const refusal = limitReached(
      `The batch's answers are too large to hold: limits.${limit}. Its tools may have run. Send requests one at a time.`,
    );
    this.refusal = refusal;
    for (const answer of this.#answers.filter(({ json }) => json.length > SMALL_ANSWER)) {
      const json = errorResponse(answer.id, refusal);
      this.#hold(json.length - answer.json.length);
      answer.json = json;
    }
    this.#onRefusal(refusal);
  }

  #hold(size: number): void {
    this.#held += size;
    this.#core.budget.batched += size;
  }

  #settle(reason: CloseReason): void {
    if (--this.#left > 0) return;
    if (this.#answers.length === 0) this.#outer.noReply(reason);
    else this.#outer.reply({ json: this.#takeAll(), onSent: () => this.#hold(-this.#held) });
  }

  /** To the client the answers are one message, so the limits on size hold for them together. */
  #takeAll(): string {
    const answers = this.#answers.splice(0);
    const whole = `[${answers.map(({ json }) => json).join(',')}]`;
    const error = this.#outer.sizeError(whole);
    return error ? `[${answers.map(({ id }) => errorResponse(id, error)).join(',')}]` : whole;
  }
}
