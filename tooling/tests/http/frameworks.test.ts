import { once } from 'node:events';
import { createServer } from 'node:http';
import awsLambda from '@fastify/aws-lambda';
import { getRequestListener } from '@hono/node-server';
import { createFetchHandler } from '@mcp-resources/transport-http';
import { createNodeHandler } from '@mcp-resources/transport-http/node';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import express from 'express';
import Fastify from 'fastify';
import { Hono } from 'hono';
import { describe, expect, test, vi } from 'vitest';
import { followChallenge, post, rawPost, rawSocket, start } from './client.fixture.ts';
import { listening } from './hosts.fixture.ts';
import { headersFor, INITIALIZED, initialize, listen, read, textOf } from './messages.fixture.ts';
import { ERAS, expectReadAndUpdate } from './official-clients.fixture.ts';
import { authenticate, BIG, testServer } from './server.fixture.ts';

const inExpress =
  (...middleware) =>
  (server) =>
    createServer(express().all('/mcp', ...middleware, createNodeHandler(server)));

function inFastify(server, options = {}) {
  const handler = createNodeHandler(server, options);
  return Fastify().all('/mcp', (request, reply) => {
    reply.hijack();
    handler(request.raw, reply.raw, request.body);
  });
}

const MOUNTS = {
  'node:http': (server) => createServer(createNodeHandler(server)),
  Express: inExpress(),
  'Express after express.json': inExpress(express.json()),
  'Express after express.text': inExpress(express.text({ type: '*/*' })),
  'Express after express.raw': inExpress(express.raw({ type: '*/*' })),
  'Express after a slow middleware': inExpress((_request, _response, next) => setImmediate(next)),
  Fastify: async (server) => (await inFastify(server).ready()).server,
  Hono(server) {
    const handler = createFetchHandler(server);
    const app = new Hono().all('/mcp', (context) => handler(context.req.raw));
    return createServer(getRequestListener(app.fetch));
  },
};

describe.each(Object.entries(MOUNTS))('mounted in %s', (_name, mount) => {
  test.each(ERAS)('serves a read and a subscription to a %s client', async (era) => {
    const { server, errors } = testServer();
    const url = new URL(await listening(await mount(server)));
    const transport = new StreamableHTTPClientTransport(url);
    await expectReadAndUpdate(era, transport, () => server.notifyUpdated('live://1'));
    expect(errors).toEqual([]);
  });
});

describe('Fastify with no socket', () => {
  const inject = (app, message, headers = {}) =>
    app.inject({
      method: 'POST',
      url: '/mcp',
      headers: { ...headersFor(message), ...headers },
      body: message,
    });

  test('answers under inject, and holds nothing afterwards', async () => {
    const { server } = testServer();
    const app = inFastify(server, { closeTimeoutMs: 600_000 });
    expect(textOf((await inject(app, read('echo://a'))).json())).toBe('a');
    expect(textOf((await inject(app, read('big://text'))).json()).length).toBe(BIG);
    const streamed = await inject(app, read('progress://read', { progressToken: 1 }));
    expect(streamed.body).toMatch(/notifications\/progress.*"done"/s);
    expect((await inject(app, read('echo://a'), { host: 'mcp.example' })).statusCode).toBe(403);

    const { headers } = await inject(app, initialize());
    const session = { 'mcp-session-id': headers['mcp-session-id'] };
    expect((await inject(app, INITIALIZED, session)).statusCode).toBe(202);
    expect((await app.inject({ method: 'GET', url: '/mcp' })).statusCode).toBe(400);
    expect((await app.inject({ method: 'DELETE', url: '/mcp', headers: session })).statusCode).toBe(
      204,
    );
    await server.close();
  });

  test('answers under @fastify/aws-lambda', async () => {
    const message = read('echo://a');
    const headers = { ...headersFor(message), host: 'localhost' };
    const event = { httpMethod: 'POST', path: '/mcp', headers, body: JSON.stringify(message) };
    const { statusCode, body } = await awsLambda(inFastify(testServer().server))(event, {});
    expect([statusCode, textOf(JSON.parse(body))]).toEqual([200, 'a']);
  });
});

test('Hono holds nothing for pipelined listens whose client has left', async () => {
  const { server, counts } = testServer();
  const { socket } = await rawSocket(await listening(MOUNTS.Hono(server)));
  for (let id = 0; id < 20; id++) socket.write(rawPost(listen(`live://${id}`)));
  await vi.waitFor(() => expect(counts.watches).toBe(20), 10_000);
  socket.destroy();
  await vi.waitFor(() => expect(counts.watches).toBe(0), 10_000);
});

test('the challenge names the whole path of a handler in a router', async () => {
  const handler = createNodeHandler(testServer({ authenticate }).server);
  const app = express().use(['/api/mcp', '/.well-known/oauth-protected-resource'], handler);
  const url = await listening(createServer(app), '/api/mcp');
  expect(await followChallenge(await post(url, read('echo://a')))).toMatchObject({ resource: url });
});

test.each(['text', 'raw'])('a body from express.%s is held to the limit', async (parser) => {
  const { server } = testServer({ limits: { messageSize: 1000 } });
  const url = await listening(inExpress(express[parser]({ type: '*/*' }))(server));
  const padded = (length) => read('echo://a', { padding: 'é'.repeat(length) });
  const chunked = { 'transfer-encoding': 'chunked' };
  expect((await post(url, padded(100), chunked)).status).toBe(200);
  expect((await post(url, padded(500), chunked)).status).toBe(413);
});

test('a body that was read and not handed over is reported', async () => {
  const { server, errors } = testServer();
  const swallow = (request, _response, next) => request.on('end', next).resume();
  const url = await listening(inExpress(swallow)(server));
  expect((await post(url, read('echo://a'))).status).toBe(500);

  for (const take of [(request) => request.json(), (request) => request.body.getReader()]) {
    const request = new Request(url, { method: 'POST', headers: headersFor({}), body: '{}' });
    await take(request);
    expect((await createFetchHandler(server)(request)).status).toBe(500);
  }
  expect(errors.map(String)).toEqual(Array(3).fill(expect.stringContaining('body was read')));
});

test('nothing starts for a client that left while a middleware was busy', async () => {
  const { server, counts } = testServer();
  const handler = createNodeHandler(server, { closeTimeoutMs: 600_000 });
  const app = express().use(express.json(), (...parts) => app.emit('held', ...parts));
  const message = listen('live://1');
  const url = await listening(createServer(app));
  const client = start(url, 'POST', headersFor(message), JSON.stringify(message));
  const [request, response] = await once(app, 'held');
  client.destroy();
  await once(response, 'close');
  handler(request, response);
  expect(counts.watches).toBe(0);
  await handler.close();
});

test('an answer that a middleware gave meanwhile stands', async () => {
  const { server, next, errors } = testServer();
  const reading = next('reading');
  const timeOut = async (_request, response, proceed) => {
    proceed();
    const finish = await reading;
    response.status(504).end();
    finish('late');
  };
  const url = await listening(inExpress(timeOut)(server));
  expect((await post(url, read('slow://read'))).status).toBe(504);
  expect(errors).toEqual([]);
});

test('the fetch handler takes a request built in code', async () => {
  const handler = createFetchHandler(testServer().server);
  const message = read('echo://hi');
  const init = { method: 'POST', headers: headersFor(message), body: JSON.stringify(message) };
  const response = await handler(new Request('http://localhost/mcp', init));
  expect(textOf(await response.json())).toBe('hi');
  expect((await handler(new Request('http://mcp.example/mcp', init))).status).toBe(403);
});

test.each([createNodeHandler, createFetchHandler])(
  '%o refuses an option that it lacks',
  (create) => {
    expect(() => create(testServer().server, { path: '/mcp' })).toThrow('Unknown option path.');
  },
);
