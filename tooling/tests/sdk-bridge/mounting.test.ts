import { fromSdk } from '@mcp-resources/sdk-bridge';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import * as v1 from '@modelcontextprotocol/sdk/server/mcp.js';
import * as types from '@modelcontextprotocol/sdk/types.js';
import * as v2 from '@modelcontextprotocol/server';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { CLIENTS } from '../behaviour/clients.fixture.ts';
import { startOn } from '../behaviour/suite.fixture.ts';
import { aborted, eventually, gate } from '../behaviour/waiting.fixture.ts';
import { call, told } from './comparing.fixture.ts';
import { mount, SDKS, say, use } from './mounting.fixture.ts';

const INFO = { name: 'theirs', version: '1' };
const contextOf = (extra) => ({
  signal: extra.mcpReq?.signal ?? extra.signal,
  authInfo: extra.http?.authInfo ?? extra.authInfo,
});

describe.each(SDKS)('SDK %s', (_, sdk) => {
  const shop = (scheme) => () => {
    const mcp = new sdk.McpServer(INFO);
    mcp.registerTool('buy', {}, () => say(scheme));
    const tone = v2.completable(z.string(), () => [scheme]);
    mcp.registerPrompt('greet', { argsSchema: sdk === v1 ? { tone } : z.object({ tone }) }, () => ({
      messages: [],
      description: scheme,
    }));
    const template = new sdk.ResourceTemplate(`${scheme}://{user-id}`, { list: undefined });
    mcp.registerResource('user', template, {}, ({ href }, values) => ({
      contents: [{ uri: href, text: values['user-id'] }],
    }));
    return mcp;
  };

  test('a name that is taken throws at mount, and a prefix avoids that', async () => {
    const { server, connect } = await startOn('memory');
    server.tool('buy', { call: () => '"ours"' });
    const plain = await fromSdk(shop('a'));
    expect(() => server.mount(plain)).toThrow(/"buy".*prefix/);
    server
      .mount(await fromSdk(shop('a'), { prefix: 'a_' }))
      .mount(await fromSdk(shop('b'), { prefix: 'b_' }));

    const ann = await connect();
    expect((await ann.client.listTools()).tools.map(({ name }) => name)).toEqual([
      'buy',
      'a_buy',
      'b_buy',
    ]);
    expect([await use(ann, 'buy'), await use(ann, 'a_buy'), await use(ann, 'b_buy')]).toEqual([
      'ours',
      'a',
      'b',
    ]);
    expect([await ann.read('a://1'), await ann.read('b://x%20y')]).toEqual(['1', 'x%20y']);
    const prompt = await ann.client.getPrompt({ name: 'b_greet', arguments: { tone: '' } });
    const ref = { type: 'ref/prompt', name: 'b_greet' };
    const { completion } = await ann.client.complete({
      ref,
      argument: { name: 'tone', value: '' },
    });
    expect([prompt.description, completion.values]).toEqual(['b', ['b']]);
    for (const uri of ['c://1', 'no uri']) {
      expect((await ann.ask('resources/read', { uri })).error.message).toBe(
        `Resource not found: ${uri}`,
      );
    }
  });

  test('our tools for models, link and embed reach its resources', async () => {
    const { server, connect } = await startOn('memory', { resourceTools: true });
    server.mount(await fromSdk(shop('a')));
    server.tool('show', {
      call: async (_, { link, embed }) => [await link('a://1'), ...(await embed('a://2'))],
    });
    server.tool('lost', { call: (_, { link }) => link('b://1') });
    const { ask } = await connect();
    const content = async (...request) => (await ask(...call(...request))).result.content;
    expect(await content('show')).toMatchObject([
      { type: 'resource_link', uri: 'a://1' },
      { resource: { text: '2' } },
    ]);
    expect(await content('lost')).toMatchObject([{ text: 'Resource not found: b://1' }]);
    expect(JSON.stringify(await content('list_resources'))).toContain('a://{user-id}');
    expect(JSON.stringify(await content('read_resource', { uri: 'a://seven' }))).toContain(
      '"seven"',
    );
  });

  test('our deadline aborts its handler', async () => {
    const stopped = gate();
    const define = (mcp) =>
      mcp.registerTool('hang', {}, (extra) => aborted(contextOf(extra).signal).then(stopped.open));
    const { connect } = await mount(sdk, define, { timeouts: { requestMs: 300 } });
    expect(JSON.stringify(await (await connect()).ask(...call('hang')))).toContain('requestMs');
    await stopped.opened;
  });

  test('authInfo is the caller of our own authenticate', async () => {
    const define = (mcp) => mcp.registerTool('me', {}, (extra) => say(contextOf(extra).authInfo));
    const authenticate = (subject) => ({
      subject,
      scopes: ['read'],
      expiresAt: new Date(4e12),
      org: 'acme',
    });
    const { connect } = await mount(sdk, define, {
      transport: 'serveHttp',
      era: 'modern',
      authenticate,
    });
    expect(await use(await connect('ann'), 'me')).toEqual({
      token: '',
      clientId: 'ann',
      scopes: ['read'],
      expiresAt: 4e9,
      extra: { subject: 'ann', org: 'acme' },
    });
  });

  test('one server for all is refused', async () => {
    const shared = new sdk.McpServer(INFO);
    await expect(fromSdk(() => shared)).rejects.toThrow(/a new server each time/);
    await expect(fromSdk(shared)).rejects.toThrow(/takes a function/);
  });
});

const V1_SCHEMAS = Object.values(types).filter(
  (schema) => schema?.shape?.method && schema.shape.params,
);

describe.each([
  ['1.x', Server, (method) => V1_SCHEMAS.find(({ shape }) => shape.method.value === method)],
  ['2.x', v2.Server, (method) => method],
])('a low-level Server of %s', (_, LowLevel, keyOf) => {
  function create(log = []) {
    const server = new LowLevel(INFO, {
      capabilities: { tools: {}, resources: { subscribe: true } },
    });
    const on = (method, handler) =>
      server.setRequestHandler(keyOf(method), ({ params }) => handler(params ?? {}));
    const tool = (name) => ({ name, inputSchema: { type: 'object' } });
    on('tools/list', ({ cursor }) =>
      cursor ? { tools: [tool('touch')] } : { tools: [tool('first')], nextCursor: 'n' },
    );
    on('tools/call', async ({ name }) => {
      if (name === 'first')
        throw Object.assign(new Error('Out of stock'), { code: -32050, data: [1] });
      await server.sendResourceUpdated({ uri: 'low://a' });
      return say('touched');
    });
    on('resources/list', () => ({ resources: [{ uri: 'low://a', name: 'A' }] }));
    on('resources/read', ({ uri }) => Promise.reject(new Error(`No ${uri} here`)));
    for (const method of ['resources/subscribe', 'resources/unsubscribe'])
      on(method, () => log.push(method) && {});
    return server;
  }

  test.each(['legacy', 'modern'])('serves a %s client its pages and its errors', async (era) => {
    const { server, connect } = await startOn('stdio', {}, CLIENTS[`client 2.x, ${era}`]);
    server.mount(await fromSdk(() => create()));
    const ann = await connect();
    const { nextCursor, tools } = (await ann.ask('tools/list')).result;
    const rest = (await ann.ask('tools/list', { cursor: nextCursor })).result.tools;
    expect([...tools, ...rest].map(({ name }) => name)).toEqual(['first', 'touch']);
    expect((await ann.ask('prompts/list')).result.prompts).toEqual([]);
    expect(await use(ann, 'touch')).toBe('touched');
    expect((await ann.ask(...call('first'))).error).toEqual({
      code: -32050,
      message: 'Out of stock',
      data: [1],
    });
    expect((await ann.ask('resources/read', { uri: 'low://b' })).error.message).toBe(
      'No low://b here',
    );
    expect((await ann.ask('resources/read', { uri: 'x://b' })).error.message).toBe(
      'Resource not found: x://b',
    );
  });

  test('is told of a subscription and of its end', async () => {
    const log = [];
    const { server, connect } = await startOn('stdio', {}, CLIENTS['sdk 1.x']);
    server.mount(await fromSdk(() => create(log)));
    const ann = await connect();
    await ann.client.subscribeResource({ uri: 'low://a' });
    await use(ann, 'touch');
    await eventually(() => expect(told(ann, 'resources/updated')).toEqual([{ uri: 'low://a' }]));
    await ann.client.unsubscribeResource({ uri: 'low://a' });
    await eventually(() => expect(log).toEqual(['resources/subscribe', 'resources/unsubscribe']));
  });
});

test.each([
  [{ prefixes: 'a' }, /Unknown option prefixes/],
  [{ prefix: 'a b' }, /prefix may hold only/],
  [{ maxInstances: 0 }, /maxInstances must be/],
  [{ idleMs: -1 }, /idleMs must be/],
  [{ authInfo: {} }, /authInfo must be a function/],
])('%j is refused', (options, message) =>
  expect(fromSdk(() => new v1.McpServer(INFO), options)).rejects.toThrow(message),
);

test('a function that makes no server is refused', () =>
  expect(fromSdk(() => undefined)).rejects.toThrow(/must return an McpServer or a Server/));
