import { expect, test } from 'vitest';
import { z } from 'zod';
import { resource } from './live.fixture.ts';
import { everywhere } from './suite.fixture.ts';

const ANN_ONLY = {
  'a rule': ({ auth }) => auth.subject === 'ann',
  'an async rule': async ({ auth }) => auth.subject === 'ann',
  'a rule that throws': ({ auth }) => {
    if (auth.subject !== 'ann') throw new Error('The directory is down');
    return true;
  },
};

function addPublic(server) {
  server
    .resource('open://motd', resource())
    .resource('open://{page}', resource({ complete: { page: ['faq'] } }))
    .tool('embed', {
      input: z.object({ uri: z.string() }),
      call: ({ uri }, { embed }) => embed(uri),
    })
    .tool('link', { input: z.object({ uri: z.string() }), call: ({ uri }, { link }) => link(uri) })
    .prompt('quote', { arguments: [{ name: 'uri' }], get: ({ uri }, { embed }) => embed(uri) });
}

const annex = (scope) =>
  scope
    .resource('annex://{room}', resource({ list: () => [{ params: { room: 'a' } }] }))
    .extension('com.example/annex', {
      methods: { 'annex/get': { params: z.object({ room: z.string() }), call: () => ({}) } },
    });

function addHidden(server, allow) {
  server
    .resource('vault://plan', resource({ allow }))
    .resource(
      'vault://orders/{id}{?limit}',
      resource({
        allow,
        tool: 'get_order',
        params: { id: z.coerce.number() },
        list: () => [{ params: { id: 7 } }],
        complete: { id: [7] },
      }),
    )
    .tool('launch', { allow, input: z.object({ code: z.string() }), call: () => 'Launched' })
    .prompt('brief', {
      allow,
      arguments: [{ name: 'topic', required: true }],
      complete: { topic: ['plan'] },
      get: () => 'Brief',
    })
    .mount(annex, { allow });
}

const call = (name: string, input = {}) => ['tools/call', { name, arguments: input }];
const complete = (ref, name: string) => [
  'completion/complete',
  { ref, argument: { name, value: '' } },
];

const URIS = [
  'vault://plan',
  'VAULT://pl%61n',
  'vault://orders/7',
  // Each of these would draw a hint about what is there.
  'vault://plan?x=1',
  'vault://orders/seven',
  'vault://orders/7?limt=1',
  'vault://orders/%2E%2E',
];

const REVEALING_REQUESTS = [
  ['resources/list', {}],
  ['resources/templates/list', {}],
  ['tools/list', {}],
  ['prompts/list', {}],
  ...URIS.map((uri) => ['resources/read', { uri }]),
  complete({ type: 'ref/resource', uri: 'vault://orders/{id}{?limit}' }, 'id'),
  complete({ type: 'ref/prompt', name: 'brief' }, 'topic'),
  ['resources/read', { uri: 'annex://a' }],
  ['annex/get', { room: 'a' }],
  ['annex/get', {}],
  call('list_resources'),
  call('read_resource', { uri: 'vault://plan' }),
  call('read_resource', { uri: 'vault://orders/7?limt=1' }),
  call('get_order', { id: 7 }),
  call('get_order'),
  call('embed', { uri: 'vault://plan' }),
  call('link', { uri: 'vault://orders/7' }),
  call('launch', { code: '1' }),
  call('launch'),
  ['prompts/get', { name: 'brief', arguments: { topic: 'plan' } }],
  ['prompts/get', { name: 'brief' }],
  ['prompts/get', { name: 'quote', arguments: { uri: 'vault://plan' } }],
];

everywhere(({ start, isModern }) => {
  const subscribing = isModern
    ? [['subscriptions/listen', { resourceSubscriptions: URIS }]]
    : URIS.slice(0, 6).map((uri) => ['resources/subscribe', { uri }]);
  const table = [...REVEALING_REQUESTS, ...subscribing];

  async function answers(user) {
    const answer = async ([method, params]) => [
      `${method} ${JSON.stringify(params)}`,
      method === 'subscriptions/listen'
        ? (await user.client.listen(params)).honoredFilter
        : await user.ask(method, params),
    ];
    const all = [];
    for (const row of table) all.push(await answer(row));
    return Object.fromEntries(all);
  }

  test('what is denied cannot be told from what is absent', async () => {
    const bare = await start({ resourceTools: true });
    addPublic(bare.server);
    const absent = await answers(await bare.connect('bob'));

    for (const [name, allow] of Object.entries(ANN_ONLY)) {
      const { server, connect, takeErrors } = await start({ resourceTools: true });
      addPublic(server);
      addHidden(server, allow);
      expect(await answers(await connect('bob')), name).toEqual(absent);
      expect(new Set(takeErrors())).toEqual(
        new Set(name.endsWith('throws') ? ['The directory is down'] : []),
      );
    }

    // Each row does reveal something to a caller who is allowed.
    addHidden(bare.server, ANN_ONLY['a rule']);
    const allowed = await answers(await bare.connect('ann'));
    for (const row of Object.keys(absent)) expect(allowed[row], row).not.toEqual(absent[row]);
  });

  test('nor can an alias of what is denied', async () => {
    const { server, connect } = await start({ resourceTools: true });
    addPublic(server);
    const names = new Set(['faq']);
    server.resource(
      'docs://{name}',
      resource({
        read: ({ name }) => (names.has(name) ? 'text' : null),
        list: () => [...names].map((name) => ({ params: { name } })),
        complete: { name: () => [...names] },
        realParams: ({ name }) => (name === 'alias' ? { name: 'plan' } : undefined),
        allowInstance: ({ auth, params }) => params.name !== 'plan' || auth.subject === 'ann',
      }),
    );
    const rows = [
      ['resources/list', {}],
      ['resources/read', { uri: 'docs://alias' }],
      complete({ type: 'ref/resource', uri: 'docs://{name}' }, 'name'),
      call('read_resource', { uri: 'docs://alias' }),
      call('embed', { uri: 'docs://alias' }),
    ];
    const [ann, bob] = [await connect('ann'), await connect('bob')];
    for (const row of rows) {
      names.delete('alias');
      const absent = await bob.ask(...row);
      names.add('alias');
      expect(await bob.ask(...row), JSON.stringify(row)).toEqual(absent);
      expect(await ann.ask(...row), JSON.stringify(row)).not.toEqual(absent);
    }
  });

  test.each([
    ['a value', ({ params }) => params.user !== 'alice'],
    ['a copy of the values', async ({ params }) => ({ ...params }).user !== 'alice'],
    ['a part of a value', ({ params }) => !params.user.startsWith('al')],
    ['the URI', ({ uri }) => !uri.startsWith('notes://alice/')],
  ])('completion shows nothing past a rule on %s that is not filled in', async (name, rule) => {
    const { server, connect } = await start();
    const uri = 'notes://{user}/{id}';
    const suggestions = { user: ['alice', 'bob'], id: ['diary'] };
    server.resource(uri, resource({ allowInstance: rule, complete: suggestions }));
    const bob = await connect('bob');
    const suggested = async (name: string, filled = {}) => {
      const [method, params] = complete({ type: 'ref/resource', uri }, name);
      const { result } = await bob.ask(method, { ...params, context: { arguments: filled } });
      return result.completion.values;
    };
    for (const filled of [{}, { user: '' }, { user: 'alice' }]) {
      expect(await suggested('id', filled)).toEqual([]);
    }
    expect(await suggested('id', { user: 'bob' })).toEqual(['diary']);
    // A copy reads the id too, which is still to come.
    expect(await suggested('user')).toEqual(name.includes('copy') ? [] : ['bob']);
  });

  test('nor can it at the limit on subscriptions', async () => {
    const { server, connect } = await start({ limits: { subscriptions: 1 } });
    addPublic(server);
    const bob = await connect('bob');
    const subscribe = (uri: string) =>
      isModern
        ? bob.client
            .listen({ resourceSubscriptions: ['open://motd', uri] })
            .catch(() => bob.wire.received.findLast(({ error }) => error).error)
        : bob.ask('resources/subscribe', { uri });
    if (!isModern) await subscribe('open://motd');

    const absent = await subscribe('vault://plan');
    addHidden(server, ANN_ONLY['a rule']);
    expect(await subscribe('vault://plan')).toEqual(absent);
    expect(JSON.stringify(await subscribe('open://faq'))).toContain('limits.subscriptions');
  });
});

everywhere(({ start }) => {
  test('no shared cache may hold what a rule bears on', async () => {
    const cache = { ttlMs: 60_000, scope: 'public' };
    const { server, connect } = await start({ cache });
    server.resource('doc://{+path}', resource({ cache }));
    const ann = await connect('ann');
    const scopeOf = async (method: string, params?) =>
      (await ann.ask(method, params)).result.cacheScope;
    expect(await scopeOf('resources/list')).toBe('public');

    server.resource('doc://secret/{name}', resource({ allow: ANN_ONLY['a rule'] }));
    for (const method of ['resources/list', 'resources/templates/list', 'server/discover']) {
      expect(await scopeOf(method), method).toBe('private');
    }
    expect(await scopeOf('resources/read', { uri: 'doc://secret/a' })).toBe('private');
    expect(await scopeOf('resources/read', { uri: 'doc://secret%2Fa' })).toBe('private');
    expect(await scopeOf('resources/read', { uri: 'doc://readme' })).toBe('public');
  });
}, 'modern');
