import type { Awaitable } from '../base/awaitable.ts';
import { onAbort } from '../base/on-abort.ts';
import { abortReason, Deadline } from './deadline.ts';
import { DerivedRequest } from './derived-request.ts';
import type { McpRequest, Question } from './request.ts';

/**
 * A request that a handler makes, as with `embed`. It never waits for room, since its parent holds
 * some and would wait for itself. Its entry's deadline ends it alone.
 */
export class NestedRequest extends DerivedRequest {
  #fail: ((error: unknown) => void) | undefined;
  #controller: AbortController | undefined;
  #deadline: Deadline | undefined;
  #leaveParent: (() => void) | undefined;

  constructor(parent: McpRequest) {
    super(parent, true);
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
      this.#fail?.(error);
    });
    this.#deadline.set(timeoutMs, 'timeoutMs');
    this.#leaveParent ??= onAbort(this.parent.signal, this.#followParent);
  }

  override reserve(): void {}

  /** Gives the result of `work`, or rejects when the deadline passes. */
  async run<T>(work: () => Awaitable<T>): Promise<T> {
    try {
      return await new Promise<T>((resolve, reject) => {
        this.#fail = reject;
        Promise.resolve(work()).then(resolve, reject);
      });
    } finally {
      this.#deadline?.cancel();
      this.#leaveParent?.();
    }
  }

  readonly #followParent = (): void => {
    this.#deadline?.cancel();
    this.#controller?.abort(this.parent.signal.reason);
  };
}
