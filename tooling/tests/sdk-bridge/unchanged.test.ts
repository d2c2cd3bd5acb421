import { fromSdk, sdkAuthenticator } from '@mcp-resources/sdk-bridge';
import * as v1 from '@modelcontextprotocol/sdk/server/mcp.js';
import { UrlElicitationRequiredError } from '@modelcontextprotocol/sdk/types.js';
import * as v2 from '@modelcontextprotocol/server';
import { describe, expect, test } from 'vitest';
import { eventually, gate } from '../behaviour/waiting.fixture.ts';
import { call, follow, told } from './comparing.fixture.ts';
import { mount, SDKS, say, use } from './mounting.fixture.ts';

const read = ({ href }) => ({ contents: [{ uri: href, text: 'theirs' }] });

describe.each(SDKS)('SDK %s', (_, sdk) => {
  test('a URI goes out as the server spelt it, since that knows no other spelling', async () => {
    const uri = 'app://pages/[id].tsx';
    const content = [{ type: 'resource_link', uri, name: 'page' }];
    const { connect, server } = await mount(sdk, (mcp) => {
      mcp.registerResource('page', uri, {}, read);
      mcp.registerTool('show', {}, () => ({ content }));
    });
    server.resource('own://{+path}', {
      name: 'Ours',
      list: () => [{ uri: 'own://[id]', name: 'ours' }],
      read: () => '',
    });
    const ann = await connect();
    const { resources } = await ann.client.listResources();
    expect(resources.map(({ uri }) => uri)).toEqual(['own://%5Bid%5D', uri]);
    expect(await ann.read(resources[1].uri)).toBe('theirs');
    expect((await ann.ask(...call('show'))).result.content).toEqual(content);
    // RFC 3986 has no brackets in a path, so each of the three answers is as invalid as it was there.
    // Only the published schemas check the form of a URI.
    expect(ann.wire.violations.splice(0)).toHaveLength(process.env.TEST_VECTORS ? 3 : 0);
  });

  test.each(['legacy', 'modern'])(
    'a function that needs its caller gets each token of a %s client',
    async (era) => {
      const verifyAccessToken = async (token) => ({
        token,
        clientId: 'app',
        scopes: [],
        expiresAt: 4e9,
        extra: { sub: 'ann' },
      });
      const define = (mcp, { authInfo }) => {
        const { token } = authInfo;
        mcp.registerTool('token', {}, () => say(token));
      };
      const { connect } = await mount(sdk, define, {
        transport: 'serveHttp',
        era,
        authenticate: sdkAuthenticator({ verifyAccessToken }),
      });
      for (const token of ['first', 'renewed'])
        expect(await use(await connect(token), 'token')).toBe(token);
    },
  );

  test('an update of a part reaches those who follow the whole', async () => {
    const define = (mcp) => {
      for (const uri of ['dir://a', 'dir://a/b/', 'dir://a/b/c', 'dir://ab'])
        mcp.registerResource(uri, uri, {}, read);
      mcp.registerTool('touch', {}, async () => {
        for (const uri of ['dir://abc', 'dir://a/b/c'])
          await mcp.server.sendResourceUpdated({ uri });
        return say('done');
      });
    };
    const ann = await (await mount(sdk, define)).connect();
    await follow(ann, false, ['dir://ab', 'dir://a/b/']);
    await use(ann, 'touch');
    await eventually(() => expect(told(ann, 'resources/updated')).toEqual([{ uri: 'dir://a/b/' }]));
  });
});

test('a function that fails for a reason other than its caller fails at once', () =>
  expect(fromSdk(({ era }) => JSON.parse(era))).rejects.toThrow(SyntaxError));

test("a handler's failed question is its error, and does not make it look absent", async () => {
  const define = (mcp) => {
    const ask = () => mcp.server.listRoots();
    mcp.registerPrompt('plan', {}, ask);
    mcp.registerResource('roots', 'n://roots', {}, ask);
  };
  const { ask } = await (await mount(v1, define, { era: 'modern' })).connect();
  const error = { code: -32601, message: 'MCP error -32601: Method not found' };
  expect((await ask('prompts/get', { name: 'plan' })).error).toEqual(error);
  expect((await ask('resources/read', { uri: 'n://roots' })).error).toEqual(error);
});

test.each([
  ['legacy', -32042],
  ['modern', -32603],
])('a %s client is sent to a URL with the code %i', async (era, code) => {
  const elicitations = [{ mode: 'url', elicitationId: '1', url: 'app://login', message: 'Log in' }];
  const define = (mcp) =>
    mcp.registerTool('pay', {}, () =>
      Promise.reject(new UrlElicitationRequiredError(elicitations)),
    );
  const { ask } = await (await mount(v1, define, { era })).connect();
  expect((await ask(...call('pay'))).error).toMatchObject({ code, data: { elicitations } });
});

test('an answer names our server, and keeps the rest of its _meta', async () => {
  const define = (mcp) => mcp.registerTool('tag', {}, () => ({ content: [], _meta: { tag: 1 } }));
  const { ask } = await (await mount(v2, define, { era: 'modern' })).connect();
  const { _meta } = (await ask('server/discover')).result;
  expect((await ask(...call('tag'))).result._meta).toEqual({ ..._meta, tag: 1 });
});

describe.each(SDKS)('what a handler of SDK %s sends midway', (_, sdk) => {
  test('keeps its _meta', async () => {
    const _meta = { trace: 'a' };
    const sent = {
      progress: { progressToken: 'p', progress: 1, _meta },
      message: { level: 'error', data: 'late', _meta },
    };
    const define = (mcp) =>
      mcp.registerTool('work', {}, async () => {
        for (const [kind, params] of Object.entries(sent))
          await mcp.server.notification({ method: `notifications/${kind}`, params });
        return say('done');
      });
    const ann = await (await mount(sdk, define)).connect();
    await ann.ask('logging/setLevel', { level: 'info' });
    await ann.ask(...call('work', {}, { _meta: { progressToken: 'p' } }));
    for (const [kind, params] of Object.entries(sent)) expect(told(ann, kind)).toEqual([params]);
  });

  test('a question that it gives up on is withdrawn while its request goes on', async () => {
    const [giveUp, finish] = [new AbortController(), gate()];
    const define = (mcp) =>
      mcp.registerTool('ask', {}, async () => {
        await mcp.server.listRoots(undefined, { signal: giveUp.signal }).catch(() => {});
        return say(await finish.opened);
      });
    const roots = () => new Promise(() => giveUp.abort());
    const ann = await (await mount(sdk, define)).connect('ann', { roots });
    const result = use(ann, 'ask');
    await eventually(() => expect(told(ann, 'cancelled')).toHaveLength(1));
    const { id } = ann.wire.received.find(({ method }) => method === 'roots/list');
    expect(told(ann, 'cancelled')[0].requestId).toBe(id);
    finish.open('done');
    expect(await result).toBe('done');
  });
});
