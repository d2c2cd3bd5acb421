import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as ClientV1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as HttpTransportV1 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import {
  CreateMessageRequestSchema,
  ElicitRequestSchema,
  ListRootsRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { MODERN } from './schemas.fixture.ts';

const INFO = { name: 'tester', version: '1.2.3' };

const version2 = (era: string, mode: unknown) => ({
  era,
  HttpTransport: StreamableHTTPClientTransport,
  create: (capabilities) => new Client(INFO, { capabilities, versionNegotiation: { mode } }),
  handlerKey: (method: string) => method,
});

const V1_REQUESTS = [ElicitRequestSchema, CreateMessageRequestSchema, ListRootsRequestSchema];

export const CLIENTS = {
  'client 2.x, modern': version2('modern', { pin: MODERN }),
  'client 2.x, legacy': version2('legacy', 'legacy'),
  'sdk 1.x': {
    era: 'legacy',
    HttpTransport: HttpTransportV1,
    create: (capabilities) => new ClientV1(INFO, { capabilities }),
    handlerKey: (method: string) => V1_REQUESTS.find(({ shape }) => shape.method.value === method),
  },
};

const QUESTIONS = {
  elicitation: 'elicitation/create',
  sampling: 'sampling/createMessage',
  roots: 'roots/list',
};

/** Connects an official client. It declares the capability for each of `answers` that it is given. */
export async function connectClient(kind, { transport, wire, cut, sessionStream }, answers = {}) {
  const client = kind.create(Object.fromEntries(Object.keys(answers).map((name) => [name, {}])));
  for (const [name, answer] of Object.entries(answers)) {
    client.setRequestHandler(kind.handlerKey(QUESTIONS[name]), ({ params }) => answer(params));
  }
  await client.connect(transport);
  if (kind.era === 'legacy') await sessionStream;

  return {
    client,
    wire,
    vanish: cut,
    read: async (uri: string, options?) =>
      (await client.readResource({ uri }, options)).contents[0].text,

    /** Gives `{ result }` or `{ error }` as it was sent, since each client rewrites errors. One at a time. */
    async ask(method: string, params = {}) {
      const earlier = wire.received.length;
      const failure = await client.request({ method, params }, z.looseObject({})).catch((e) => e);
      const answer = wire.received.slice(earlier).findLast((message) => !message.method);
      if (!answer) throw failure;
      return answer.error ? { error: answer.error } : { result: answer.result };
    },
  };
}
