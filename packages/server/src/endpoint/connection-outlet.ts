import { ErrorCode } from '@mcp-resources/protocol/constants';
import { type Awaitable, andThen } from '../base/awaitable.ts';
import { RefusedError, shuttingDown } from '../base/errors.ts';
import { Quota } from '../base/quota.ts';
import type { SessionState, WireRequest } from '../eras/codec.ts';
import { sessionOrigin } from '../eras/legacy-codec.ts';
import { Subscriber } from '../live/subscriber.ts';
import type { Caller, Channel, Connection } from '../rpc/channel.ts';
import { Conversation } from '../rpc/conversation.ts';
import type { Core } from '../rpc/core.ts';
import { Outlet, type Reply } from '../rpc/outlet.ts';

const BYTE_ORDER_MARK = 0xfeff;

/** A two-way outlet. It serves modern requests at any time, and legacy ones after `initialize`. */
export class ConnectionOutlet extends Outlet implements Connection {
  readonly #core: Core;
  readonly #conversation: Conversation;
  #subscriber: Subscriber | undefined;
  /** What to call once the answers that filled the channel have gone. */
  readonly #unsent: (() => void)[] = [];

  constructor(core: Core, channel: Channel, caller: Caller) {
    super(core, channel, caller);
    this.#core = core;
    this.#conversation = new Conversation(core, {
      inFlight: new Quota(core.limits, 'requestsInFlight'),
      beginSession: (state, request) => this.#beginSession(state, request),
    });
    this.keep();
    this.onEnding(() => {
      const subscriber = this.#subscriber;
      return andThen(subscriber?.drain(), () => subscriber?.close());
    });
    this.onClosed(() => {
      this.#subscriber?.close();
      this.#markSent();
    });
    if (core.activity.closed) queueMicrotask(() => this.close('shutdown'));
  }

  receive(json: string): void {
    if (this.closed) return;
    let message: unknown;
    try {
      message = JSON.parse(json.charCodeAt(0) === BYTE_ORDER_MARK ? json.slice(1) : json);
    } catch (error) {
      const problem = `Parse error: ${(error as Error).message}`;
      this.#conversation.refuse(
        undefined,
        new RefusedError('bad-request', ErrorCode.ParseError, problem),
        this,
      );
      return;
    }
    if (this.isEnding && isRequest(message))
      this.#conversation.refuse(message, shuttingDown(), this);
    else this.#conversation.receive(message, this);
  }

  reply({ json, onSent }: Reply): void {
    this.send(json);
    if (onSent && this.full && !this.closed) this.#unsent.push(onSent);
    else onSent?.();
  }

  noReply(): void {}

  override resume(): void {
    this.#markSent();
    super.resume();
  }

  #markSent(): void {
    for (const onSent of this.#unsent.splice(0)) onSent();
  }

  /** A second `initialize` starts afresh, as a client that has restarted behind a proxy expects. */
  #beginSession(state: SessionState, request: WireRequest): Awaitable<void> {
    const origin = sessionOrigin(this, state, this.#conversation, this.#core);
    const subscriber = new Subscriber(this.#core, this.auth, origin);
    if (this.#subscriber) this.#core.callers.announce(this, 'ended');
    this.#subscriber?.close();
    this.#subscriber = subscriber;
    this.#conversation.session = {
      state,
      setLogLevel(level) {
        state.logLevel = level;
      },
      subscribe: (uri) => subscriber.subscribe(uri),
      unsubscribe: (uri) => void subscriber.unsubscribe(uri),
    };
    request.defer(() => subscriber.attach(this));
    return subscriber.follow(state.lists);
  }
}

function isRequest(message: unknown): boolean {
  const { id, method } = Object(message);
  return Array.isArray(message) || (id !== undefined && method !== undefined);
}
