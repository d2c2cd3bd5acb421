import { mask } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import type { Carrier, Question } from '../../dispatch/request.ts';
import type { Services } from '../../dispatch/services.ts';
import type { WireRequest } from '../codec.ts';
import { checkAnswer, checkQuestion } from './question.ts';
import { digest, seal, unseal } from './signed-state.ts';

/** A question as the state records it, with its answer once there is one. */
interface Asked {
  readonly fingerprint: string;
  readonly answer?: unknown;
}

export interface InputRequired {
  readonly inputRequests: Record<string, Question>;
  readonly requestState: string;
}

/** The name and the fingerprint under which a delegate's state is kept. No question has that fingerprint. */
const CARRIED = 'carried';

/** How many asks reject after a round has ended. Later ones never settle. */
const MOST_LATE_ASKS = 100;

/**
 * One run of a handler that asks, on the modern revision. It answers from what the request brought,
 * and gathers the rest into one input-required result.
 */
export class InputRound implements Carrier {
  readonly #request: WireRequest;
  readonly #services: Services;
  readonly #binding: unknown;
  readonly #finish: (result: InputRequired) => void;
  /** What earlier rounds asked. Without state, any answer that fits is taken. */
  #earlier: Map<string, Asked> | undefined;
  readonly #names = new Set<string>();
  readonly #asked = new Map<string, Asked>();
  readonly #unanswered = new Map<string, Question>();
  #looking = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #over = false;
  #lateAsks = 0;

  constructor(request: WireRequest, services: Services, finish: (result: InputRequired) => void) {
    const { auth, incoming, decoded } = request;
    this.#request = request;
    this.#services = services;
    // The state is good only for this server and caller, and for what this request is about.
    this.#binding = [
      services.info.name,
      auth?.subject ?? null,
      incoming.method,
      decoded.subject?.(),
    ];
    this.#finish = finish;
    request.defer(() => clearTimeout(this.#timer));
  }

  async restore(state: string): Promise<void> {
    const asked = await unseal(state, this.#binding, this.#services.secrets());
    this.#earlier = new Map(asked as [string, Asked][]);
  }

  get carried(): string | undefined {
    const kept = this.#earlier?.get(CARRIED);
    return kept?.fingerprint === CARRIED ? (kept.answer as string) : undefined;
  }

  carry(state: string): Promise<string> {
    return this.#seal([[CARRIED, { fingerprint: CARRIED, answer: state }]]);
  }

  async ask(key: string, question: Question): Promise<unknown> {
    // A handler that catches and asks again in a loop would otherwise spin for ever.
    if (this.#over) return ++this.#lateAsks > MOST_LATE_ASKS ? new Promise(() => {}) : this.#fail();
    const name = this.#nameFor(key);
    this.#looking++;
    try {
      await checkQuestion(key, question, this.#request.client.capabilities);
      const answer = await this.#lookUp(name, question);
      if (answer !== undefined) return answer;
      this.#unanswered.set(name, question);
    } finally {
      this.#looking--;
      this.#endSoon();
    }
    return this.#fail();
  }

  /** Rejects once the result is out, which lets the handler's `finally` blocks run. */
  #fail(): Promise<never> {
    const { signal } = this.#request;
    return new Promise((_, reject) => this.#request.defer(() => reject(signal.reason)));
  }

  /**
   * Each ask is a question of its own, as on legacy revisions. A handler that asks until it likes
   * the answer would otherwise get the first one for ever.
   */
  #nameFor(key: string): string {
    let name = key;
    for (let count = 2; this.#names.has(name); count++) name = `${key}#${count}`;
    this.#names.add(name);
    return name;
  }

  async #lookUp(key: string, question: Question): Promise<unknown> {
    const fingerprint = await digest(question);
    const earlier = this.#earlier?.get(key);
    const isSame = !this.#earlier || earlier?.fingerprint === fingerprint;
    const answer = isSame
      ? (earlier?.answer ?? (await this.#freshAnswer(key, question)))
      : undefined;
    this.#asked.set(key, { fingerprint, answer: structuredClone(answer) });
    return answer;
  }

  async #freshAnswer(key: string, question: Question): Promise<unknown> {
    const { limits, report } = this.#services;
    const responses = (this.#request.incoming.params.inputResponses ?? {}) as JsonObject;
    if (!Object.hasOwn(responses, key)) return undefined;
    try {
      await checkAnswer(key, question, responses[key], limits);
      return responses[key];
    } catch (error) {
      this.#over = true;
      this.#request.reject(mask(error, report));
      throw error;
    }
  }

  /** Waits a turn of the event loop, so that asks made together go out together. */
  #endSoon(): void {
    if (this.#looking > 0 || this.#unanswered.size === 0 || this.#request.done) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      if (this.#looking > 0 || this.#over) return;
      this.#end().catch((error) => this.#request.reject(mask(error, this.#services.report)));
    });
  }

  async #end(): Promise<void> {
    this.#over = true;
    const asked = [...new Map([...(this.#earlier ?? []), ...this.#asked])];
    this.#finish({
      inputRequests: Object.fromEntries(this.#unanswered),
      requestState: await this.#seal(asked),
    });
  }

  #seal(asked: [string, Asked][]): Promise<string> {
    const { secrets, timeouts } = this.#services;
    return seal(asked, this.#binding, timeouts.answerMs, secrets()[0] as string);
  }
}
