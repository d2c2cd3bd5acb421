import { AsyncLocalStorage } from 'node:async_hooks';
import { type DelegateContext, ErrorCode, ResourceError } from '@mcp-resources/server';
import type { AuthInfo } from './auth-info.ts';

export type Fields = Record<string, unknown>;

export interface Message {
  readonly id?: unknown;
  readonly method?: string;
  readonly params?: Fields;
  readonly result?: Fields;
  readonly error?: { code: number; message: string; data?: unknown };
}

/** A request to an instance. It has a `context` if the instance may reach the client through it. */
export interface Call {
  readonly method: string;
  readonly params: Fields;
  readonly authInfo?: AuthInfo | undefined;
  readonly signal?: AbortSignal;
  readonly context?: DelegateContext;
}

type ScopeResolver = (context: {
  request: object;
  authInfo: AuthInfo | undefined;
}) => Promise<{ scopes: readonly string[] } | undefined>;

/** The id of the request that the running code serves. The SDKs leave it off much that they send. */
const serving = new AsyncLocalStorage<number>();
let lastId = 0;

/** The transport that an instance is connected to, with the bridge as the client at its other end. */
export class Link {
  /** Servers often keep state under it, so no two instances have the same. */
  readonly sessionId = crypto.randomUUID();
  isClosed = false;
  /** The next three are set by the SDK. */
  onmessage?: (message: object, extra?: { authInfo: AuthInfo | undefined }) => void;
  onclose?: () => void;
  resolveScopes?: ScopeResolver;
  readonly #open = new Map<unknown, { call: Call; settle(response: Message): void }>();
  readonly #receive: (message: Message, during: Call | undefined) => void;
  readonly #onClosed: () => void;

  /** `receive` gets the instance's own requests and notifications, each with the call that caused it. */
  constructor(receive: (message: Message, during: Call | undefined) => void, onClosed: () => void) {
    this.#receive = receive;
    this.#onClosed = onClosed;
  }

  /** Gives the result, or rejects with the instance's error as it is. */
  request(call: Call): Promise<Fields> {
    const { method, params, authInfo, signal } = call;
    const id = ++lastId;
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const cancel = () => {
        this.#open.delete(id);
        const reason = String(signal?.reason?.message ?? signal?.reason);
        this.post({ method: 'notifications/cancelled', params: { requestId: id, reason } });
        reject(signal?.reason);
      };
      const settle = ({ result = {}, error }: Message) => {
        this.#open.delete(id);
        signal?.removeEventListener('abort', cancel);
        if (error) reject(new ResourceError(error.message, error));
        else resolve(result);
      };
      if (this.isClosed) return settle(CLOSED);
      this.#open.set(id, { call, settle });
      signal?.addEventListener('abort', cancel);
      serving.run(id, () => this.onmessage?.({ jsonrpc: '2.0', id, method, params }, { authInfo }));
    });
  }

  /** Sends the instance a notification or an answer. */
  post(message: Message): void {
    if (!this.isClosed) this.onmessage?.({ jsonrpc: '2.0', ...message });
  }

  // What follows is the SDKs' `Transport` interface.

  async start(): Promise<void> {}

  async send(message: Message, options?: { relatedRequestId?: unknown }): Promise<void> {
    if (message.method === undefined) this.#open.get(message.id)?.settle(message);
    else if (!this.isClosed)
      this.#receive(message, this.#causeOf(message, options?.relatedRequestId));
  }

  async close(): Promise<void> {
    if (this.isClosed) return;
    this.isClosed = true;
    for (const { settle } of this.#open.values()) settle(CLOSED);
    this.#onClosed();
    this.onclose?.();
  }

  setScopeChallengeResolver(resolver: ScopeResolver): void {
    this.resolveScopes = resolver;
  }

  #causeOf({ params }: Message, relatedId: unknown): Call | undefined {
    const likely = this.#open.get(relatedId ?? serving.getStore())?.call;
    const token = params?.progressToken;
    if (token === undefined || tokenOf(likely) === token) return likely;
    // Progress may come from a queue that another request started.
    return [...this.#open.values()].find(({ call }) => tokenOf(call) === token)?.call;
  }
}

const tokenOf = (call: Call | undefined) => Object(call?.params._meta).progressToken;

const CLOSED: Message = {
  error: { code: ErrorCode.Unavailable, message: 'The mounted server has closed' },
};

/** Whether an instance's error says that it has no handler for the method. */
export function isUnhandled(error: unknown): boolean {
  return error instanceof ResourceError && error.code === ErrorCode.MethodNotFound;
}
