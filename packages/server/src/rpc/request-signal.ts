import { shuttingDown } from '../base/errors.ts';
import { abortReason, type Ending } from '../dispatch/deadline.ts';
import type { Activity } from './core.ts';

/**
 * The `signal` of a request's handlers. Middleware may answer while one is still running: after an
 * error it is aborted, and after a result it runs on until it ends or the server closes.
 */
export class RequestSignal {
  readonly #activity: Activity;
  #controller: AbortController | undefined;
  #abortedBy: Ending | undefined;
  /** How the request was answered, once it has been. */
  #answer: 'result' | Ending | undefined;
  #running = 0;

  constructor(activity: Activity) {
    this.#activity = activity;
  }

  get signal(): AbortSignal {
    if (!this.#controller) {
      this.#controller = new AbortController();
      if (this.#abortedBy) this.#controller.abort(abortReason(this.#abortedBy));
    }
    return this.#controller.signal;
  }

  get isAborted(): boolean {
    return this.#abortedBy !== undefined;
  }

  abort(why: Ending): void {
    this.#abortedBy ??= why;
    this.#controller?.abort(abortReason(why));
  }

  handlerStarted(): void {
    this.#running++;
    if (this.#answer) this.#outlive(this.#answer);
  }

  handlerEnded(): void {
    if (--this.#running === 0 && this.#answer) this.#activity.stragglers.delete(this);
  }

  protected answered(error?: Ending): void {
    this.#answer = error ?? 'result';
    if (this.#running > 0) this.#outlive(this.#answer);
  }

  #outlive(answer: 'result' | Ending): void {
    if (answer !== 'result') this.abort(answer);
    else if (this.#activity.closed) this.abort(shuttingDown());
    else this.#activity.stragglers.add(this);
  }
}
