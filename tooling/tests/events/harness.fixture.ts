import { events } from '@mcp-resources/events';
import { ResourceServer } from '@mcp-resources/server';
import { connectInMemory } from '@mcp-resources/server/testing';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { EventsClientExtension } from '@modelcontextprotocol/client/ext/events';
import { onTestFinished } from 'vitest';
import { authenticate, TRANSPORTS } from '../behaviour/transports.fixture.ts';
import { eventually } from '../behaviour/waiting.fixture.ts';

export const name = 'resource.updated';
export const named = (uri: string) => ({ name, arguments: { uri } });
/** So long that only a watch can explain an event. */
export const NEVER = { intervalMs: 30_000 };
export const OFTEN = { intervalMs: 5 };

export const _meta = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientCapabilities': {},
};

/** A server with events, which closes with the test. `errors` is what reached `onError`. */
export function serverWith(eventsOptions, options = {}) {
  const errors = [];
  const onError = (error) => errors.push(error);
  const server = new ResourceServer({ name: 's', version: '1', authenticate, onError, ...options });
  onTestFinished(() => server.close());
  return Object.assign(server.mount(events(eventsOptions)), { errors });
}

/** Notes at `note://{id}`, with a watch. A note that is an error fails its read. */
export function addNotes(server, definition = {}, notes = new Map()) {
  const watchers = new Map();
  const store = {
    reads: 0,
    notes,
    set(id, text) {
      notes.set(id, text);
      watchers.get(id)?.();
    },
  };
  server.resource('note://{id}', {
    name: 'Note',
    read({ id }) {
      store.reads++;
      if (notes.get(id) instanceof Error) throw notes.get(id);
      return notes.get(id);
    },
    watch({ id }, { notify }) {
      watchers.set(id, notify);
      return () => watchers.delete(id);
    },
    ...definition,
  });
  return store;
}

/** The official client with its extension, on any transport. */
export async function officialClient(transport, webhook?) {
  const extension = new EventsClientExtension({ pollIntervalFloorMs: 5, webhook });
  const options = { versionNegotiation: { mode: 'auto' }, extensions: [extension] };
  const client = new Client({ name: 'test', version: '1' }, options);
  await client.connect(transport);
  onTestFinished(() => client.close());
  return { client, extension };
}

export async function connect(server, { over = 'serveHttp', token = 'ana', webhook } = {}) {
  const { dial, close } = await TRANSPORTS[over](server);
  onTestFinished(() => close?.());
  const wire = { receive() {} };
  const { transport } = dial({ wire, token, HttpTransport: StreamableHTTPClientTransport });
  return officialClient(transport, webhook);
}

/** Subscribes, and gives the function that waits for the next event. */
export async function follow(extension, uri, delivery) {
  const subscription = await extension.subscribe({ ...named(uri), delivery });
  const iterator = subscription[Symbol.asyncIterator]();
  return Object.assign(async () => (await iterator.next()).value, { subscription });
}

/** A client that shows the messages as they are. */
export function rawClient(server, caller = { auth: authenticate('ana') }) {
  const connection = connectInMemory(server, caller);
  const messages = [];
  let streams = 0;
  connection.onmessage = (message) => messages.push(message);
  return {
    request: connection.request,
    close: connection.close,
    poll: (uri, cursor?) => connection.request('events/poll', { ...named(uri), cursor }),
    /** Opens a stream, and waits for its first message. */
    async stream(uri, params = {}) {
      const id = `stream ${++streams}`;
      const idOf = (message) =>
        message.id ?? message.params._meta['io.modelcontextprotocol/subscriptionId'];
      const all = () => messages.filter((message) => idOf(message) === id);
      const kinds = () => all().map(({ method = 'answer' }) => method.split('/').at(-1));
      const nth = async (index: number) => {
        await eventually(() => all()[index].jsonrpc);
        return all()[index];
      };
      const send = (message) => connection.send({ jsonrpc: '2.0', ...message });
      await send({ id, method: 'events/stream', params: { ...named(uri), ...params, _meta } });
      const cancel = () => send({ method: 'notifications/cancelled', params: { requestId: id } });
      return { first: await nth(0), nth, all, kinds, cancel };
    },
  };
}
