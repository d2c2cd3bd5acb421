import { EventEmitter, once } from 'node:events';
import { MODERN, mismatch } from './schemas.fixture.ts';

/** Results are held to their own method's type, since the unions of them accept nearly anything. */
const RESULT_TYPES = {
  initialize: 'InitializeResult',
  ping: 'EmptyResult',
  'server/discover': 'DiscoverResult',
  'logging/setLevel': 'EmptyResult',
  'completion/complete': 'CompleteResult',
  'resources/list': 'ListResourcesResult',
  'resources/templates/list': 'ListResourceTemplatesResult',
  'resources/read': 'ReadResourceResult',
  'resources/subscribe': 'EmptyResult',
  'resources/unsubscribe': 'EmptyResult',
  'subscriptions/listen': 'SubscriptionsListenResult',
  'tools/list': 'ListToolsResult',
  'tools/call': 'CallToolResult',
  'prompts/list': 'ListPromptsResult',
  'prompts/get': 'GetPromptResult',
};

const ERROR_TYPES = {
  [-32021]: 'MissingRequiredClientCapabilityError',
  [-32022]: 'UnsupportedProtocolVersionError',
};

const MAY_ASK = ['resources/read', 'tools/call', 'prompts/get'];

export const SUBSCRIPTION_ID = 'io.modelcontextprotocol/subscriptionId';

/** What passes between one client and the server, as it was before any client library parsed it. */
export class Wire {
  readonly sent = [];
  /** The server's messages in order, with batches unpacked. */
  readonly received = [];
  readonly batches = [];
  /** Each way in which the server broke the revision in use. */
  readonly violations: string[] = [];
  revision = MODERN;
  readonly #unanswered = new Map<unknown, string>();
  readonly #arrivals = new EventEmitter().setMaxListeners(0);

  send(message): void {
    for (const each of [message].flat()) {
      this.sent.push(each);
      if (each.method && each.id !== undefined) this.#unanswered.set(each.id, each.method);
    }
  }

  receive(json: string): void {
    const message = JSON.parse(json);
    if (Array.isArray(message)) {
      this.batches.push(message);
      if (this.revision !== '2025-03-26') this.violations.push(`A batch on ${this.revision}`);
    }
    for (const each of [message].flat()) {
      this.#check(each);
      this.received.push(each);
    }
    this.#arrivals.emit('message');
  }

  /** The parameters of each message of this method from the server. */
  paramsOf(method: string) {
    return this.received.filter((each) => each.method === method).map(({ params }) => params);
  }

  /** Waits until `find` gives something, trying again with each message. */
  async until<Found>(find: () => Found): Promise<Found> {
    for (;;) {
      const found = find();
      if (found) return found;
      await once(this.#arrivals, 'message');
    }
  }

  answerTo(id: unknown) {
    return this.until(() => this.received.findLast((each) => !each.method && each.id === id));
  }

  #check(message): void {
    if (message.method) {
      this.#expect('id' in message ? 'ServerRequest' : 'ServerNotification', message);
      this.#expect('id' in message ? 'JSONRPCRequest' : 'JSONRPCNotification', message);
    } else if (message.id === null && this.revision < '2025-11-25') {
      // JSON-RPC demands a null id where none could be read, and these schemas have no room for it.
      this.#expect('JSONRPCMessage', { ...message, id: 0 });
    } else {
      this.#checkAnswer(message);
      this.#expect('JSONRPCMessage', message);
    }
  }

  #checkAnswer(message): void {
    const { id, result, error } = message;
    const method = this.#unanswered.get(id);
    if (!this.#unanswered.delete(id) && id !== undefined) {
      this.violations.push(`An answer to no open request: ${JSON.stringify(message)}`);
    } else if (error) {
      if (error.code in ERROR_TYPES) this.#expect(ERROR_TYPES[error.code], message);
    } else {
      if (method === 'initialize') this.revision = result.protocolVersion;
      const asks = result.resultType === 'input_required' && MAY_ASK.includes(method);
      // An extension's result need only be a result.
      this.#expect(asks ? 'InputRequiredResult' : (RESULT_TYPES[method] ?? 'Result'), result);
    }
  }

  #expect(type: string, value: unknown): void {
    const problem = mismatch(this.revision, type, value);
    if (problem) {
      this.violations.push(`No ${type} of ${this.revision}: ${JSON.stringify(value)}: ${problem}`);
    }
  }
}
