import { patient, untilAborted } from '../base/awaitable.ts';
import { outcomeOf, refusalOf } from '../base/errors.ts';
import { holdRequest } from '../base/workerd.ts';
import { DerivedRequest } from '../dispatch/nested-request.ts';
import type { McpRequest, Question } from '../dispatch/request.ts';
import type { Loaded } from '../features/resources/read.ts';

/**
 * One run of a read handler for several requests at once. It acts as the first of them, but lives
 * until the last has left, so that one caller's cancellation does not fail the rest.
 */
export class SharedRead extends DerivedRequest {
  /** Whether the handler has asked the first caller's client, or used what that caller may see. */
  isPersonal = false;
  /** Gives the result to the others, or nothing if it is the first caller's alone. */
  readonly #shared: Promise<Loaded | undefined>;
  readonly #controller: AbortController;
  #share!: (loaded: Loaded | undefined) => void;
  #fail!: (error: unknown) => void;
  #waiting = 0;

  constructor(first: McpRequest) {
    const controller = new AbortController();
    super(first, first.nested, controller.signal);
    this.#controller = controller;
    this.#shared = patient(
      new Promise((resolve, reject) => {
        this.#share = resolve;
        this.#fail = reject;
      }),
    );
  }

  /** Once the first caller has left, perhaps at its deadline, the run may be stuck, and takes nobody new. */
  get isOpen(): boolean {
    return !this.parent.isAborted && !this.isPersonal;
  }

  override ask(key: string, question: Question): Promise<unknown> {
    this.consulted();
    return super.ask(key, question);
  }

  /** From here on, neither its result nor its error is for the others. */
  consulted(): void {
    this.isPersonal = true;
    this.#share(undefined);
    // If the first caller has left, nobody waits for it any more.
    if (this.parent.isAborted) this.#controller.abort(this.parent.signal.reason);
  }

  /** Runs the handler, and gives its result to the first caller. */
  lead(load: () => Promise<Loaded>): Promise<Loaded> {
    return this.#waitFor(this.parent, async () => {
      const release = holdRequest(() => this.#share(undefined));
      try {
        const loaded = await load();
        this.#share(loaded);
        return loaded;
      } catch (error) {
        // Such an error may say what this caller may do, and nothing of the resource.
        if (refusalOf(error) || outcomeOf(error) === 'denied') this.#share(undefined);
        else this.#fail(error);
        throw error;
      } finally {
        release?.();
      }
    });
  }

  /** Gives the result to another caller, or nothing if that one must read for itself. */
  join(request: McpRequest): Promise<Loaded | undefined> {
    return this.#waitFor(request, () => this.#shared);
  }

  async #waitFor<T>({ signal }: McpRequest, work: () => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    this.#waiting++;
    try {
      return await untilAborted(work(), signal);
    } finally {
      if (--this.#waiting === 0 && signal.aborted) this.#controller.abort(signal.reason);
    }
  }
}
