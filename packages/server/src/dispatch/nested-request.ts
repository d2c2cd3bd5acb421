import { abortReason, Deadline } from './deadline.ts';
import { DerivedRequest } from './derived-request.ts';
import type { McpRequest, Question } from './request.ts';

/**
 * A request that a handler makes, as with `embed`. It never waits for room, since its parent holds
 * some and would wait for itself. Its entry's deadline ends it alone.
 */
export class NestedRequest extends DerivedRequest {
  readonly #fail: (error: unknown) => void;
  #controller: AbortController | undefined;
  #deadline: Deadline | undefined;

  /** `fail` gets the error when the deadline passes. */
  constructor(parent: McpRequest, fail: (error: unknown) => void) {
    super(parent, true);
    this.#fail = fail;
  }

  override get signal(): AbortSignal {
    return this.#controller?.signal ?? this.parent.signal;
  }

  override get isAborted(): boolean {
    return this.parent.isAborted || this.#controller?.signal.aborted === true;
  }

  override ask(key: string, question: Question): Promise<unknown> {
    const answer = this.parent.ask(key, question);
    return this.#deadline?.pausedFor(answer) ?? answer;
  }

  override limitTime(timeoutMs: number | undefined): void {
    if (timeoutMs === undefined || this.isAborted) return;
    this.#controller ??= new AbortController();
    this.#deadline ??= new Deadline((error) => {
      this.#controller?.abort(abortReason(error));
      this.#fail(error);
    });
    this.#deadline.set(timeoutMs, 'timeoutMs');
    this.parent.signal.addEventListener('abort', this.#followParent);
  }

  override awaitTurn(): void {}

  override reserve(): void {}

  /** Lets go of its deadline. */
  finish(): void {
    if (!this.#deadline) return;
    this.#deadline.cancel();
    this.parent.signal.removeEventListener('abort', this.#followParent);
  }

  readonly #followParent = (): void => {
    this.#deadline?.cancel();
    this.#controller?.abort(this.parent.signal.reason);
  };
}
