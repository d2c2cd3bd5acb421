import { EventEmitter, once } from 'node:events';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as ClientV1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as StdioV1 } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as HttpV1 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { onTestFinished } from 'vitest';
import { MAIN } from './demo.fixture.ts';

export const MODERN = 'client 2.x on 2026-07-28';
export const LEGACY = 'client 2.x in legacy mode';
export const V1 = 'sdk 1.x';
export const CLIENTS = [MODERN, LEGACY, V1];

export const UPDATED = 'notifications/resources/updated';
export const LIST_CHANGED = 'notifications/resources/list_changed';

interface Options {
  /** Connects over HTTP. Without it, the client starts the demo as its child process. */
  url?: URL;
  token?: string;
  /** A copy of the demo to start instead. */
  main?: string;
  env?: Record<string, string>;
  /** Answers the server's questions. Without it, the client cannot be asked. */
  answer?: (params: object) => object;
}

function transportFor(kind: string, { url, token, env, main = MAIN }: Options) {
  const [Stdio, Http] =
    kind === V1 ? [StdioV1, HttpV1] : [StdioClientTransport, StreamableHTTPClientTransport];
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  return url
    ? new Http(url, { requestInit: { headers } })
    : new Stdio({ command: process.execPath, args: [main, '--stdio'], env });
}

/** An official client of the demo, with the few things in which the three differ made alike. */
export async function connect(kind: string, options: Options = {}) {
  const info = { name: 'test', version: '1.0.0' };
  const capabilities = options.answer ? { elicitation: {} } : {};
  const mode = kind === MODERN ? { pin: '2026-07-28' } : 'legacy';
  const client =
    kind === V1
      ? new ClientV1(info, { capabilities })
      : new Client(info, { capabilities, versionNegotiation: { mode } });

  const heard = [];
  const events = new EventEmitter();
  client.fallbackNotificationHandler = async (notification) => {
    heard.push(notification);
    events.emit('heard');
  };
  if (options.answer) {
    const method = kind === V1 ? ElicitRequestSchema : 'elicitation/create';
    client.setRequestHandler(method, ({ params }) => options.answer(params));
  }
  onTestFinished(() => client.close());
  const transport = transportFor(kind, options);
  await client.connect(transport);

  // The clients drop progress that arrives together with its result, so it is noted on the way in.
  const progress = [];
  const { onmessage } = transport;
  transport.onmessage = (message, extra) => {
    if (message.method === 'notifications/progress') progress.push(message.params);
    onmessage(message, extra);
  };

  const read = async (uri, requestOptions?) =>
    (await client.readResource({ uri }, requestOptions)).contents[0];

  return {
    client,
    progress,
    read,
    text: async (uri, requestOptions?) => (await read(uri, requestOptions)).text,
    json: async (uri) => JSON.parse((await read(uri)).text),
    call: (name, input = {}) => client.callTool({ name, arguments: input }),
    /** Every page of the list. */
    async list() {
      const resources = [];
      let cursor: string | undefined;
      do {
        const page = await client.listResources(cursor === undefined ? undefined : { cursor });
        resources.push(...page.resources);
        cursor = page.nextCursor;
      } while (cursor !== undefined);
      return resources;
    },
    /** Subscribes, and gives the function that unsubscribes. */
    async subscribe(uri) {
      if (kind === MODERN) {
        const subscription = await client.listen({ resourceSubscriptions: [uri] });
        return () => subscription.close();
      }
      await client.subscribeResource({ uri });
      return () => client.unsubscribeResource({ uri });
    },
    async followList() {
      if (kind === MODERN) await client.listen({ resourcesListChanged: true });
    },
    /** Waits until this many notifications of a method have come in all, and gives their params. */
    async hear(method, count = 1) {
      const found = () => heard.filter((each) => each.method === method);
      while (found().length < count) await once(events, 'heard');
      return found().map(({ params }) => params);
    },
  };
}
