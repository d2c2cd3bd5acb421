import assert from 'node:assert/strict';
import { LEGACY, MODERN, SUBSCRIPTION_ID } from '../workload.ts';
import { type Link, type Message, type Params, type Result, unexpected } from './link.ts';

export type Era = 'modern' | 'legacy';

const CLIENT_INFO = { name: 'load', version: '1.0.0' };
const META = {
  'io.modelcontextprotocol/protocolVersion': MODERN,
  'io.modelcontextprotocol/clientInfo': CLIENT_INFO,
  'io.modelcontextprotocol/clientCapabilities': {},
};

let lastId = 0;

/** The least of an MCP client. It throws on any error or message that it did not ask for. */
export class Client {
  readonly #link: Link;
  readonly #era: Era;
  readonly #waiting = new Map<unknown, (result: Result) => void>();
  readonly #missing = new Map<unknown, { uri: string; resolve(): void }>();
  #onNotification: ((message: Message) => boolean) | undefined;

  private constructor(link: Link, era: Era) {
    this.#link = link;
    this.#era = era;
    link.onMessage = (json) => {
      if (!this.#accept(JSON.parse(json))) unexpected(json);
    };
  }

  static async open(link: Link, era: Era): Promise<Client> {
    const client = new Client(link, era);
    if (era === 'legacy') {
      const params = { protocolVersion: LEGACY, capabilities: {}, clientInfo: CLIENT_INFO };
      assert.equal((await client.request('initialize', params)).protocolVersion, LEGACY);
      await link.tell({ jsonrpc: '2.0', method: 'notifications/initialized' });
    }
    return client;
  }

  request(method: string, params: Params): Promise<Result> {
    return new Promise((resolve) => this.#waiting.set(this.#send(method, params), resolve));
  }

  /** Resolves when the server says that it has no such resource. */
  readMissing(uri: string): Promise<void> {
    return new Promise((resolve) =>
      this.#missing.set(this.#send('resources/read', { uri }), { uri, resolve }),
    );
  }

  /** Resolves when the server has confirmed. A client subscribes once. */
  async subscribe(uri: string, onUpdate?: () => void): Promise<void> {
    const isUpdate = ({ method, params }: Message): boolean => {
      if (!onUpdate || method !== 'notifications/resources/updated' || params?.uri !== uri)
        return false;
      onUpdate();
      return true;
    };
    if (this.#era === 'legacy') {
      this.#onNotification = isUpdate;
      await this.request('resources/subscribe', { uri });
      return this.#link.openStream?.();
    }
    const notifications = { resourceSubscriptions: [uri] };
    const id = this.#send('subscriptions/listen', { notifications });
    return new Promise((resolve) => {
      this.#onNotification = (message) => {
        if (message.params?._meta?.[SUBSCRIPTION_ID] !== id) return false;
        if (message.method !== 'notifications/subscriptions/acknowledged') return isUpdate(message);
        resolve();
        return message.params.notifications?.resourceSubscriptions?.[0] === uri;
      };
    });
  }

  /** Like `subscribe`, by the Events extension, as a client of this name. */
  streamEvents(uri: string, name: string, onEvent: () => void): Promise<void> {
    const _meta = { ...META, 'io.modelcontextprotocol/clientInfo': { ...CLIENT_INFO, name } };
    this.#send('events/stream', { name: 'resource.updated', arguments: { uri }, _meta });
    return new Promise((resolve) => {
      this.#onNotification = ({ method }) => {
        if (method === 'notifications/events/event') onEvent();
        else if (method === 'notifications/events/active') resolve();
        else return method === 'notifications/events/heartbeat';
        return true;
      };
    });
  }

  close(): void {
    this.#link.close();
  }

  #send(method: string, params: Params): number {
    const id = ++lastId;
    this.#link.send({
      jsonrpc: '2.0',
      id,
      method,
      params: this.#era === 'modern' ? { _meta: META, ...params } : params,
    });
    return id;
  }

  #accept(message: Message): boolean {
    if (message.method) return this.#onNotification?.(message) ?? false;
    const { id, result, error } = message;
    if (error) {
      const missing = this.#missing.get(id);
      missing?.resolve();
      return this.#missing.delete(id) && error.data?.uri === missing?.uri;
    }
    const resolve = this.#waiting.get(id);
    if (!resolve || !result) return false;
    this.#waiting.delete(id);
    resolve(result);
    return this.#era === 'legacy' || result.resultType === 'complete';
  }
}
