import { fromSdk, sdkAuthenticator } from '@mcp-resources/sdk-bridge';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { createMcpHandler, InMemoryTransport } from '@modelcontextprotocol/server';
import { beforeAll, expect, test } from 'vitest';
import { z } from 'zod';
import { CLIENTS } from '../behaviour/clients.fixture.ts';
import { everywhere, startOn } from '../behaviour/suite.fixture.ts';
import { eventually } from '../behaviour/waiting.fixture.ts';
import { createBank, infoOf, verifier } from './bank.fixture.ts';
import { ANSWERS, answersTo, call, connectAlone, follow, told } from './comparing.fixture.ts';

const complete = (ref, name) => ['completion/complete', { ref, argument: { name, value: '1' } }];

const REQUESTS = [
  ['tools/list', {}],
  ['prompts/list', {}],
  ['resources/list', {}],
  ['resources/templates/list', {}],
  call('whoami'),
  call('convert', { amount: 2, to: 'NOK' }),
  call('convert', { amount: -2, to: 'NOK' }),
  call('trace', {}, { _meta: { 'com.example/trace': 'abc' } }),
  call('fail'),
  call('sign'),
  call('pay'),
  ['resources/read', { uri: 'bank://accounts/a%20b' }],
  ['resources/read', { uri: 'bank://accounts/0' }],
  ['prompts/get', { name: 'letter', arguments: { tone: 'kind' } }],
  ['prompts/get', { name: 'letter' }],
  complete({ type: 'ref/prompt', name: 'letter' }, 'tone'),
  complete({ type: 'ref/resource', uri: 'bank://accounts/{id}' }, 'id'),
];

/** The ways in which the SDK serves each era by itself. */
const ALONE = {
  modern(authInfo) {
    const handler = createMcpHandler((context) => createBank(context));
    const fetch = (url, init) => handler.fetch(new Request(url, init), { authInfo });
    return new StreamableHTTPClientTransport(new URL('http://localhost/mcp'), { fetch });
  },
  async legacy(authInfo) {
    const [near, far] = InMemoryTransport.createLinkedPair();
    await createBank({ authInfo }).connect(far);
    const send = near.send.bind(near);
    return Object.assign(near, { send: (message) => send(message, { authInfo }) });
  },
};

const alone = { modern: {}, legacy: {} };

beforeAll(async () => {
  for (const era of ['modern', 'legacy']) {
    for (const user of ['ann', 'bob']) {
      const end = await connectAlone(
        CLIENTS[`client 2.x, ${era}`],
        await ALONE[era](infoOf(user)),
        ANSWERS,
      );
      alone[era][user] = await answersTo(REQUESTS, end);
      await end.client.close();
    }
  }
});

everywhere(({ start, isModern }) => {
  async function mounted() {
    const events = [];
    const { server, connect } = await start({ authenticate: sdkAuthenticator(verifier) });
    // Stdio and memory have no tokens for the verifier, so there the caller has only a name.
    const authInfo = ({ subject }) => infoOf(subject);
    server.mount(await fromSdk((context) => createBank(context, events), { authInfo }));
    return { server, connect, events };
  }

  test("each caller's lists and results are those of the server alone", async () => {
    const { connect, events } = await mounted();
    for (const user of ['ann', 'bob']) {
      const answers = await answersTo(REQUESTS, await connect(user, ANSWERS));
      expect(answers).toEqual(alone[isModern ? 'modern' : 'legacy'][user]);
      expect(answers['tools/list {}'].result.tools).toHaveLength(user === 'ann' ? 11 : 10);
      expect(events.splice(0)).toEqual(['sign undefined', 'sign draft 7', 'paid']);
    }
  });

  test('progress, logs, changes and cancellation pass', async () => {
    const { server, connect, events } = await mounted();
    const ann = await connect('ann');
    await follow(ann, isModern, ['bank://accounts/7']);

    const _meta = {
      progressToken: 1,
      ...(isModern && { 'io.modelcontextprotocol/logLevel': 'info' }),
    };
    await ann.ask(...call('count', {}, { _meta }));
    expect(told(ann, 'progress')).toEqual([{ progressToken: 1, progress: 1, message: 'Coins' }]);
    expect(told(ann, 'message')).toEqual([
      { level: 'warning', logger: 'till', data: { short: 1 } },
    ]);

    await ann.ask(...call('deposit'));
    await eventually(() => expect(told(ann, 'tools/list_changed')).toHaveLength(1));
    expect((await ann.ask(...call('withdraw'))).result.content[0].text).toBe('"withdrawn"');
    await server.notifyUpdated('bank://accounts/7');
    await eventually(() => expect(told(ann, 'resources/updated')).toHaveLength(2));

    const controller = new AbortController();
    const [method, params] = call('wait');
    const waiting = ann.client.request({ method, params }, z.object({}), {
      signal: controller.signal,
    });
    await eventually(() => expect(events).toEqual(['waiting']));
    controller.abort();
    await expect(waiting).rejects.toThrow();
    await eventually(() => expect(events).toEqual(['waiting', 'cancelled']));
  });
});

test.each(Object.keys(CLIENTS))(
  "%s: handlers get the verifier's own words, and scope challenges hold",
  async (name) => {
    const { server, connect } = await startOn(
      'WebSocket',
      { authenticate: sdkAuthenticator(verifier) },
      CLIENTS[name],
    );
    server.mount(await fromSdk(createBank));
    const [ann, bob] = [await connect('ann'), await connect('bob')];
    expect(JSON.parse((await bob.ask(...call('whoami'))).result.content[0].text)).toEqual(
      infoOf('bob'),
    );
    expect((await ann.ask(...call('audit'))).result.content[0].text).toBe('"audited"');
    expect((await bob.ask(...call('audit'))).error).toMatchObject({ data: { scopes: ['admin'] } });
    expect((await bob.ask(...call('freeze'))).error.message).toBe('Unknown tool: freeze');
  },
);
