import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { fromSdk, sdkAuthenticator } from '@mcp-resources/sdk-bridge';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { CLIENTS } from '../behaviour/clients.fixture.ts';
import { startOn } from '../behaviour/suite.fixture.ts';
import { eventually, gate } from '../behaviour/waiting.fixture.ts';
import { call, follow, told } from './comparing.fixture.ts';
import { mount, SDKS, say, use } from './mounting.fixture.ts';

function counter(mcp) {
  let count = 0;
  mcp.registerTool('count', {}, () => say(++count));
  mcp.registerResource('a', 'n://a', {}, () => ({ contents: [{ uri: 'n://a', text: 'A' }] }));
}

describe.each(SDKS)('SDK %s', (_, sdk) => {
  test.each([
    ['serveHttp', 'modern', ['ann', 'ann', 'bob'], [1, 2, 3, 4, 1, 2]],
    ['serveHttp', 'modern', [null, null], [1, 1, 1, 1]],
    ['serveHttp', 'legacy', ['ann', 'ann', 'bob'], [1, 2, 1, 2, 1, 2]],
    ['serveHttp', 'legacy', [null, null], [1, 2, 1, 2]],
    ['WebSocket', 'modern', [null, null], [1, 2, 1, 2]],
    ['WebSocket', 'legacy', ['ann', 'bob'], [1, 2, 1, 2]],
  ])('over %s, %s clients %j count %j', async (transport, era, users, expected) => {
    const open = users[0] ? {} : { authenticate: undefined };
    const { connect } = await mount(sdk, counter, { transport, era, ...open });
    const counts = [];
    for (const user of users) {
      const end = await connect(user);
      counts.push(await use(end, 'count'), await use(end, 'count'));
    }
    expect(counts).toEqual(expected);
  });

  test('one subject in two tenants is two callers', async () => {
    const authenticate = (tenant) => ({ subject: 'ann', scopes: [], tenant });
    const { connect } = await mount(sdk, counter, {
      transport: 'serveHttp',
      era: 'modern',
      authenticate,
    });
    expect([
      await use(await connect('a'), 'count'),
      await use(await connect('b'), 'count'),
    ]).toEqual([1, 1]);
  });

  test("one user of a verifier's two resources is two callers", async () => {
    const verifyAccessToken = async (token) => ({
      token,
      clientId: 'app',
      scopes: [],
      expiresAt: 4e9,
      resource: new URL(`https://${token[0]}.example/mcp`),
      extra: { sub: 'ann' },
    });
    const options = { authenticate: sdkAuthenticator({ verifyAccessToken }) };
    const { server, connect } = await startOn('serveHttp', options, CLIENTS['client 2.x, modern']);
    const create = () => {
      const mcp = new sdk.McpServer({ name: 'theirs', version: '1' });
      counter(mcp);
      return mcp;
    };
    server.mount(await fromSdk(create));
    const counts = [];
    for (const token of ['a1', 'b1', 'a2']) counts.push(await use(await connect(token), 'count'));
    expect(counts).toEqual([1, 1, 2]);
  });

  test('an instance closes with its request, its connection, its session or its module', async () => {
    const stateless = await mount(sdk, counter, {
      transport: 'serveHttp',
      era: 'modern',
      authenticate: undefined,
    });
    await use(await stateless.connect(null), 'count');
    await eventually(() => expect(stateless.open.size).toBe(0));

    for (const [transport, leave] of [
      ['WebSocket', (end) => end.vanish()],
      ['serveHttp', (end) => end.client.transport.terminateSession()],
      ['memory', (_, { server, module }) => server.unmount(module)],
      ['memory', (_, { server }) => server.close()],
    ]) {
      const stage = await mount(sdk, counter, { transport });
      const end = await stage.connect();
      await use(end, 'count');
      expect(stage.open.size).toBe(1);
      await leave(end, stage);
      await eventually(() => expect(stage.open.size).toBe(0));
    }
  });

  test.each(['legacy', 'modern'])(
    'an idle %s instance closes, unless it has a subscriber',
    async (era) => {
      const { connect, open } = await mount(sdk, counter, { era, bridge: { idleMs: 20 } });
      const [ann, bob] = [await connect('ann'), await connect('bob')];
      await follow(ann, era === 'modern', ['n://a']);
      await use(ann, 'count');
      await use(bob, 'count');
      await eventually(() => expect(open.size).toBe(1));
      expect([await use(ann, 'count'), await use(bob, 'count')]).toEqual([2, 1]);
    },
  );

  test.each([
    ['memory', 'modern', 2],
    ['WebSocket', 'legacy', 2],
    ['serveHttp', 'legacy', 2],
    ['serveHttp', 'modern', 1],
  ])('over %s, a %s client counts %i after half an hour', async (transport, era, count) => {
    const ann = await (await mount(sdk, counter, { transport, era })).connect('ann');
    const timers = vi.spyOn(globalThis, 'setTimeout');
    onTestFinished(() => timers.mockRestore());
    await use(ann, 'count');
    for (const [ring, ms] of [...timers.mock.calls]) if (ms === 30 * 60_000) ring();
    expect(await use(ann, 'count')).toBe(count);
  });

  test('a client is told when the tools that it caused go with their instance', async () => {
    const define = (mcp) =>
      mcp.registerTool('login', {}, () => say(!!mcp.registerTool('more', {}, say)));
    const { connect } = await mount(sdk, define, { bridge: { idleMs: 20 } });
    const ann = await connect();
    await use(ann, 'login');
    await eventually(() => expect(told(ann, 'tools/list_changed')).toHaveLength(2));
    expect((await ann.client.listTools()).tools).toMatchObject([{ name: 'login' }]);
  });

  test('at maxInstances the longest unused makes room, and with none unused the caller must wait', async () => {
    const finish = gate();
    let running = 0;
    const define = (mcp) => {
      counter(mcp);
      mcp.registerTool('slow', {}, async () => say(++running && (await finish.opened)));
    };
    const { connect, open } = await mount(sdk, define, { bridge: { maxInstances: 2 } });
    const [ann, bob, cat] = [await connect('ann'), await connect('bob'), await connect('cat')];
    const counts = [];
    for (const end of [ann, bob, ann, cat, ann, bob]) counts.push(await use(end, 'count'));
    expect([counts, open.size]).toEqual([[1, 1, 2, 1, 3, 1], 2]);

    const slow = [ann, bob].map((end) => use(end, 'slow'));
    await eventually(() => expect(running).toBe(2));
    expect((await cat.ask(...call('count'))).error).toMatchObject({
      code: -31001,
      message: /maxInstances of 2/,
    });
    finish.open('done');
    await Promise.all(slow);
    expect(await use(cat, 'count')).toBe(1);
  });

  test('an instance that made room is freed while its client stays connected', async () => {
    const { connect, open } = await mount(sdk, counter, { bridge: { maxInstances: 1 } });
    await use(await connect('ann'), 'count');
    const first = new WeakRef([...open][0]);
    await use(await connect('bob'), 'count');
    setFlagsFromString('--expose-gc');
    await eventually(() => {
      runInNewContext('gc')();
      expect(first.deref() === undefined).toBe(true);
    });
  });

  test('subscribers cannot take every instance', async () => {
    const { connect } = await mount(sdk, counter, { bridge: { maxInstances: 2 } });
    const [ann, bob] = [await connect('ann'), await connect('bob')];
    await follow(ann, false, ['n://a']);
    expect((await bob.ask('resources/subscribe', { uri: 'n://a' })).error.code).toBe(-31001);
    expect(await use(bob, 'count')).toBe(1);
  });

  test('what a closed instance still sends is dropped, and does not reject', async () => {
    const { connect, open, server, module } = await mount(sdk, counter);
    await use(await connect(), 'count');
    const [mcp] = open;
    await server.unmount(module);
    await expect(mcp.sendLoggingMessage({ level: 'info', data: 'late' })).resolves.toBeUndefined();
  });

  test('an instance that closes itself fails its request, and is replaced', async () => {
    const define = (mcp) => {
      counter(mcp);
      mcp.registerTool('quit', {}, () => mcp.close());
    };
    const ann = await (await mount(sdk, define)).connect();
    await use(ann, 'count');
    expect((await ann.ask(...call('quit'))).error.message).toBe('The mounted server has closed');
    expect(await use(ann, 'count')).toBe(1);
  });

  test('a function that throws for one caller is masked, and is tried again', async () => {
    let isBroken = false;
    const define = (mcp) => (isBroken ? JSON.parse('secret') : counter(mcp));
    const { connect, takeErrors } = await mount(sdk, define);
    const ann = await connect();
    isBroken = true;
    expect((await ann.ask(...call('count'))).error.message).toBe('Internal error');
    expect(takeErrors()).toEqual([expect.stringContaining('secret')]);
    isBroken = false;
    expect(await use(ann, 'count')).toBe(1);
  });
});

describe.each(SDKS)('a replacement on SDK %s', (_, sdk) => {
  /** Tells of a change only if this very instance was asked to. */
  function strict(mcp) {
    const subscribed = new Set();
    counter(mcp);
    mcp.server.fallbackRequestHandler = async ({ method, params }) => {
      subscribed[method === 'resources/subscribe' ? 'add' : 'delete'](params.uri);
      return {};
    };
    mcp.registerTool('touch', {}, async () => {
      for (const uri of subscribed) await mcp.server.sendResourceUpdated({ uri });
      return say([...subscribed]);
    });
  }

  test('takes over the subscriptions of one that closed itself, with no request', async () => {
    const { connect, open } = await mount(sdk, strict);
    const ann = await connect();
    await follow(ann, false, ['n://a']);
    await [...open][0].close();
    await eventually(() => expect(told(ann, 'resources/updated')).toHaveLength(1));
    expect(await use(ann, 'touch')).toEqual(['n://a']);
    await eventually(() => expect(told(ann, 'resources/updated')).toHaveLength(2));
  });

  test('takes over the subscriptions of an older token, whose instance can then close', async () => {
    let token = 'old';
    const authInfo = () => ({ token, clientId: 'app', scopes: [] });
    const { connect, open } = await mount(sdk, strict, { bridge: { authInfo, idleMs: 20 } });
    const ann = await connect('ann');
    await follow(ann, false, ['n://a']);
    const [old] = open;
    token = 'new';
    expect(await use(ann, 'touch')).toEqual(['n://a']);
    await eventually(() => expect([open.has(old), open.size]).toEqual([false, 1]));
    expect(told(ann, 'resources/updated')).toHaveLength(1);
  });

  test('has a legacy client list again after an idle spell', async () => {
    const { connect, open } = await mount(sdk, counter, { bridge: { idleMs: 20 } });
    const ann = await connect();
    await use(ann, 'count');
    await eventually(() => expect(open.size).toBe(0));
    expect(told(ann, 'tools/list_changed')).toHaveLength(0);
    await use(ann, 'count');
    await eventually(() => expect(told(ann, 'tools/list_changed')).toHaveLength(1));
  });
});

test.each(['a failing function', 'a full pool'])(
  '%s leaves our own entries in a list',
  async (cause) => {
    let isBroken = false;
    const finish = gate();
    const running = gate();
    const define = (mcp) => {
      if (isBroken) throw new Error('broken');
      mcp.registerTool('slow', {}, async () => {
        running.open();
        return say(await finish.opened);
      });
    };
    const stage = await mount(SDKS[1][1], define, { bridge: { maxInstances: 1 } });
    stage.server.tool('own', { call: () => '' });
    const [ann, bob] = [await stage.connect('ann'), await stage.connect('bob')];
    const names = async () =>
      (await ann.ask('tools/list', {})).result.tools.map(({ name }) => name);
    isBroken = cause === 'a failing function';
    const slow = isBroken || use(bob, 'slow');
    if (!isBroken) await running.opened;
    expect(await names()).toEqual(['own']);

    isBroken = false;
    finish.open('done');
    await slow;
    await eventually(() => expect(told(ann, 'prompts/list_changed')).toHaveLength(1));
    expect(await names()).toEqual(['own', 'slow']);
    expect(stage.takeErrors()[0]).toMatch(/broken|maxInstances of 1/);
  },
);

test.each([
  [3, 3],
  [18, 17],
])(
  'under %i instances, a caller with ever new clients pushes out only its own',
  async (maxInstances, most) => {
    const options = { transport: 'serveHttp', era: 'modern', bridge: { maxInstances } };
    const { server, connect, open } = await mount(SDKS[1][1], counter, options);
    const ann = await connect('ann');
    await use(ann, 'count');
    for (let version = 0; version < 20; version++) {
      const _meta = {
        'io.modelcontextprotocol/protocolVersion': '2026-07-28',
        'io.modelcontextprotocol/clientCapabilities': {},
        'io.modelcontextprotocol/clientInfo': { name: 'many', version: String(version) },
      };
      const message = { jsonrpc: '2.0', id: 1, method: 'tools/list', params: { _meta } };
      const auth = { subject: 'bob', scopes: [] };
      await new Promise((reply) =>
        server.endpoint.exchange(message, { send() {}, close() {}, reply }, { auth }),
      );
    }
    expect([open.size, await use(ann, 'count')]).toEqual([most, 2]);
  },
);
