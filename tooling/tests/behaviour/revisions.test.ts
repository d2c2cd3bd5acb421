import { describe, expect, test } from 'vitest';
import { resource } from './live.fixture.ts';
import { accept, form, ROOTS, SAMPLE, SAMPLING } from './questions.fixture.ts';
import { requestMessage } from './raw-peer.fixture.ts';
import { LEGACY_REVISIONS, MODERN } from './schemas.fixture.ts';
import { addShop, BASE64 } from './shop.fixture.ts';
import { onEveryTransport, startOn } from './suite.fixture.ts';
import { aborted, gate } from './waiting.fixture.ts';

const REVISIONS = [...LEGACY_REVISIONS, MODERN];

onEveryTransport((transport) => {
  async function setUp(revision: string) {
    const stage = await startOn(transport);
    addShop(stage.server);
    const peer = await stage.connectRaw(revision);
    const result = async (method: string, params?) => (await peer.ask(method, params)).result;
    const read = (id, uri: string) => requestMessage(revision, id, 'resources/read', { uri });
    return { ...stage, ...peer, result, read };
  }

  describe.each(REVISIONS)('%s', (revision) => {
    const isModern = revision === MODERN;

    test('lists, reads, completes and notifies', async () => {
      const { server, wire, ask, begin, result } = await setUp(revision);
      expect(wire.revision).toBe(revision);
      expect((await result('resources/list')).resources).toHaveLength(5);
      expect((await result('resources/templates/list')).resourceTemplates).toHaveLength(3);
      expect((await result('prompts/list')).prompts).toHaveLength(2);
      expect((await result('resources/read', { uri: 'shop://logo' })).contents).toMatchObject([
        { blob: BASE64 },
      ]);
      expect((await ask('resources/read', { uri: 'unknown://a' })).error.code).toBe(
        isModern ? -32602 : -32002,
      );
      const typing = {
        ref: { type: 'ref/resource', uri: 'shop://orders/{id}' },
        argument: { name: 'id', value: '2' },
      };
      expect((await result('completion/complete', typing)).completion.values).toEqual(['2']);

      if (isModern) {
        begin('subscriptions/listen', {
          notifications: { resourceSubscriptions: ['shop://logo'] },
        });
        await wire.until(() => wire.paramsOf('notifications/subscriptions/acknowledged')[0]);
      } else {
        expect(await result('resources/subscribe', { uri: 'shop://logo' })).toEqual({});
      }
      await server.notifyUpdated('shop://logo');
      expect(
        await wire.until(() => wire.paramsOf('notifications/resources/updated')[0]),
      ).toMatchObject({ uri: 'shop://logo' });
    });

    test('has the methods and fields of its era only', async () => {
      const { ask, result } = await setUp(revision);
      const {
        contents: _,
        _meta,
        ...fields
      } = await result('resources/read', { uri: 'shop://config' });
      expect(fields).toEqual(
        isModern ? { resultType: 'complete', ttlMs: 1000, cacheScope: 'public' } : {},
      );
      if (isModern)
        expect((await result('server/discover')).supportedVersions.sort()).toEqual(REVISIONS);
      else expect(await result('ping')).toEqual({});

      const foreign = isModern
        ? ['ping', 'resources/subscribe', 'logging/setLevel']
        : ['subscriptions/listen'];
      for (const method of [...foreign, 'no/such']) {
        expect((await ask(method, { uri: 'shop://logo' })).error.code, method).toBe(-32601);
      }
    });

    test('gets audio, links and structured content in a form that it can carry', async () => {
      const { result } = await setUp(revision);
      const blocks = [
        { type: 'image', data: BASE64 },
        revision >= '2025-03-26'
          ? { type: 'audio', mimeType: 'audio/wav', data: BASE64 }
          : { type: 'resource', resource: { mimeType: 'audio/wav', blob: BASE64 } },
        revision >= '2025-06-18'
          ? { type: 'resource_link', uri: 'shop://orders/1' }
          : { type: 'text', text: expect.stringContaining('shop://orders/1') },
      ];
      expect((await result('tools/call', { name: 'show' })).content).toMatchObject(blocks);
      expect(
        (await result('prompts/get', { name: 'show' })).messages.map(({ content }) => content),
      ).toMatchObject(blocks);

      const sum = await result('tools/call', { name: 'add', arguments: { a: 1, b: 2 } });
      const add = (await result('tools/list')).tools.find(({ name }) => name === 'add');
      expect(sum.content).toEqual([{ type: 'text', text: '{"sum":3}' }]);
      expect([sum.structuredContent, add.outputSchema?.type]).toEqual(
        revision >= '2025-06-18' ? [{ sum: 3 }, 'object'] : [undefined, undefined],
      );
    });

    test('gets structured content that is no object as text, unless it is modern', async () => {
      const { server, result } = await setUp(revision);
      server.tool('primes', {
        output: { type: 'array' },
        call: () => ({ structuredContent: [2, 3] }),
      });
      const { content, structuredContent } = await result('tools/call', { name: 'primes' });
      expect(content).toEqual([{ type: 'text', text: '[2,3]' }]);
      expect(structuredContent).toEqual(isModern ? [2, 3] : undefined);
      expect((await result('tools/list')).tools.at(-1).outputSchema?.type).toBe(
        isModern ? 'array' : undefined,
      );
    });

    if (!isModern) {
      test('is asked the questions that it has, and its answers are validated', async () => {
        const { server, wire, begin, send } = await setUp(revision);
        const asks = {
          'sampling/createMessage': [({ sample }) => sample('hello', SAMPLING), SAMPLE],
          'roots/list': [({ roots }) => roots(), ROOTS],
          'elicitation/create': [({ elicit }) => elicit('who', form('Who?')), accept('Ann')],
        };
        const read = async ({ method }, context) => JSON.stringify(await asks[method][0](context));
        server.resource('ask://{+method}', resource({ read }));
        async function exchange(method: string, result) {
          const earlier = wire.received.length;
          const id = begin('resources/read', { uri: `ask://${method}` });
          const next = await wire.until(() =>
            wire.received.slice(earlier).find((message) => 'id' in message),
          );
          if (next.method === method) send({ jsonrpc: '2.0', id: next.id, result });
          const answer = await wire.answerTo(id);
          return answer.error ?? JSON.parse(answer.result.contents[0].text);
        }

        for (const [method, [, answer]] of Object.entries(asks)) {
          if (method === 'elicitation/create' && revision < '2025-06-18') {
            expect((await exchange(method, answer)).message).toContain(revision);
          } else {
            expect(await exchange(method, answer)).toEqual(answer);
            expect((await exchange(method, { nonsense: true })).code).toBe(-32602);
          }
        }
      });
    }

    if (revision !== '2025-03-26') {
      test('refuses a batch, and carries on', async () => {
        const { wire, send, read, result } = await setUp(revision);
        send([read('a', 'shop://logo')]);
        expect((await wire.until(() => wire.received.find(({ error }) => error))).error.code).toBe(
          -32600,
        );
        expect(await result('resources/read', { uri: 'shop://logo' })).toHaveProperty('contents');
      });
    }
  });

  test('2025-03-26 answers each request of a batch, in one batch', async () => {
    const { server, wire, send, read, notify } = await setUp('2025-03-26');
    const begun = gate();
    server.resource('slow://a', resource({ read: async () => 'slow' }));
    server.resource(
      'never://a',
      resource({ read: (_, { signal }) => begun.open() ?? aborted(signal) }),
    );
    const notice = { jsonrpc: '2.0', method: 'notifications/roots/list_changed' };

    await send([notice]);
    send([
      read('a', 'slow://a'),
      notice,
      read('b', 'unknown://a'),
      read('c', 'never://a'),
      read('d', 'shop://orders/1'),
    ]);
    await begun.opened;
    notify('notifications/cancelled', { requestId: 'c' });
    await wire.answerTo('a');

    expect(wire.batches).toHaveLength(1);
    expect(wire.batches[0].sort((x, y) => x.id.localeCompare(y.id))).toMatchObject([
      { id: 'a', result: { contents: [{ text: 'slow' }] } },
      { id: 'b', error: { code: -32002 } },
      { id: 'd', result: { contents: [{ text: 'Order 1' }] } },
    ]);
  });

  test('an unknown revision is offered the newest legacy one in initialize', async () => {
    expect((await setUp('2099-01-01')).wire.revision).toBe('2025-11-25');
  });

  test('an unknown revision in a request is refused with those that are supported', async () => {
    const { ask } = await setUp(MODERN);
    const { error } = await ask('resources/list', {
      _meta: { 'io.modelcontextprotocol/protocolVersion': '2099-01-01' },
    });
    expect(error).toMatchObject({ code: -32022, data: { requested: '2099-01-01' } });
    expect(error.data.supported.sort()).toEqual(REVISIONS);
  });
});
