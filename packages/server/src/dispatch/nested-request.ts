import type { LoggingLevel, RequestId } from '@mcp-resources/protocol';
import type { Revision } from '@mcp-resources/protocol/constants';
import type { Auth } from '../base/auth.ts';
import { type Awaitable, onAbort } from '../base/awaitable.ts';
import type { Client } from './context.ts';
import { abortReason, Deadline } from './deadline.ts';
import type { Carrier, McpRequest, Origin, Question } from './request.ts';

/** A request that stands on another, and passes to it all that a subclass does not change. */
export class DerivedRequest implements McpRequest {
  readonly id: RequestId;
  readonly revision: Revision;
  readonly auth: Auth | undefined;
  readonly client: Client;
  readonly nested: boolean;
  readonly maxResponseSize: number | undefined;
  readonly parent: McpRequest;
  readonly #signal: AbortSignal | undefined;

  /** With a `signal` of its own, it outlives its parent. */
  constructor(parent: McpRequest, nested = parent.nested, signal?: AbortSignal) {
    this.id = parent.id;
    this.revision = parent.revision;
    this.auth = parent.auth;
    this.client = parent.client;
    this.nested = nested;
    this.maxResponseSize = parent.maxResponseSize;
    this.parent = parent;
    this.#signal = signal;
  }

  get signal(): AbortSignal {
    return this.#signal ?? this.parent.signal;
  }

  get isAborted(): boolean {
    return this.#signal?.aborted ?? this.parent.isAborted;
  }

  get origin(): Origin {
    return this.parent.origin;
  }

  get carrier(): Carrier | undefined {
    return this.nested ? undefined : this.parent.carrier;
  }

  log(level: LoggingLevel, data: unknown, logger?: string, _meta?: object): void {
    this.parent.log(level, data, logger, _meta);
  }

  progress(progress: number, total?: number, message?: string, _meta?: object): void {
    this.parent.progress(progress, total, message, _meta);
  }

  ask(key: string, question: Question): Promise<unknown> {
    return this.parent.ask(key, question);
  }

  limitTime(timeoutMs: number | undefined): void {
    this.parent.limitTime(timeoutMs);
  }

  reserve(bytes: number): Awaitable<void> {
    return this.parent.reserve(bytes);
  }

  countHandler(): () => void {
    return this.parent.countHandler();
  }
}

/**
 * A request that a handler makes, as with `embed`. It reserves nothing, since it could
 * wait for what its own parent holds. Its entry's deadline ends it alone.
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

/** Runs `work` as a nested request, which fails by itself after `timeoutMs`. */
export function withDeadline<T>(
  parent: McpRequest,
  timeoutMs: number | undefined,
  work: (request: McpRequest) => Awaitable<T>,
): Promise<T> {
  const request = new NestedRequest(parent);
  request.limitTime(timeoutMs);
  return request.run(() => work(request));
}
