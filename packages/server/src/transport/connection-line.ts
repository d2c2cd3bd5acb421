import { ErrorCode } from '@mcp-resources/protocol/constants';
import type { Auth } from '../auth.ts';
import type { Awaitable } from '../awaitable.ts';
import type { Core } from '../core.ts';
import type { SessionState } from '../eras/session.ts';
import { RefusedError, shuttingDown } from '../errors.ts';
import { Listener } from '../live/listener.ts';
import type { Call } from '../requests/call.ts';
import { Peer } from '../requests/peer.ts';
import { Quota } from '../requests/quota.ts';
import { Line } from './line.ts';
import type { Channel, Connection } from './seam.ts';

const BYTE_ORDER_MARK = 0xfeff;

/** A two-way line. It serves modern requests at any time, and legacy ones after `initialize`. */
export class ConnectionLine extends Line implements Connection {
  readonly #peer: Peer;
  #listener: Listener | undefined;

  constructor(core: Core, channel: Channel, auth: Auth | undefined) {
    super(core, channel, auth);
    this.#peer = new Peer(core, {
      inFlight: new Quota(core.limits, 'requestsInFlight'),
      beginSession: (state, call) => this.#beginSession(state, call),
    });
    this.keep();
    this.onEnding(() => this.#listener?.finish());
    this.onClosed(() => this.#listener?.close());
    if (core.closed) queueMicrotask(() => this.close('shutdown'));
  }

  receive(json: string): void {
    if (this.closed) return;
    let message: unknown;
    try {
      message = JSON.parse(json.charCodeAt(0) === BYTE_ORDER_MARK ? json.slice(1) : json);
    } catch (error) {
      const problem = `Parse error: ${(error as Error).message}`;
      this.#peer.refuse(
        undefined,
        new RefusedError('bad-request', ErrorCode.ParseError, problem),
        this,
      );
      return;
    }
    if (this.ending && isRequest(message)) this.#peer.refuse(message, shuttingDown(), this);
    else this.#peer.receive(message, this);
  }

  reply(json: string): void {
    this.send(json);
  }

  dismiss(): void {}

  /** A second `initialize` starts afresh, as a client that has restarted behind a proxy expects. */
  #beginSession(state: SessionState, call: Call): Awaitable<void> {
    const listener = new Listener(this.core, this.auth);
    this.#listener?.close();
    this.#listener = listener;
    this.#peer.session = {
      state,
      setLogLevel(level) {
        state.logLevel = level;
      },
      subscribe: (uri) => listener.subscribe(uri),
      unsubscribe: (uri) => listener.unsubscribe(uri),
    };
    call.defer(() => listener.attach(this));
    return listener.follow(state.lists);
  }
}

function isRequest(message: unknown): boolean {
  const { id, method } = Object(message);
  return Array.isArray(message) || (id !== undefined && method !== undefined);
}
