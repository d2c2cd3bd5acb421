import { expect, test } from 'vitest';
import { z } from 'zod';
import { everywhere, startOn } from './suite.fixture.ts';

everywhere(({ start, isModern }) => {
  test('an extension is advertised, and its methods are like any other', async () => {
    const { server, connect, takeErrors } = await start();
    const seen = [];
    server.use(({ method }, next) => seen.push(method) && next());
    server.extension('com.example/stats', {
      settings: { detailed: true },
      methods: {
        'stats/get': {
          params: z.strictObject({ day: z.string().trim() }),
          cache: { ttlMs: 5 },
          call: ({ day }, { auth }) => ({ day, by: auth.subject }),
        },
        'stats/reset': { call() {} },
        'stats/fail': { call: () => Promise.reject(new Error('password')) },
        'stats/ask': { call: (_, { roots }) => roots() },
      },
    });
    const ann = await connect('ann', { roots: () => ({ roots: [] }) });
    const extensions = { 'com.example/stats': { detailed: true } };
    const capabilities = isModern
      ? (await ann.ask('server/discover')).result.capabilities
      : ann.client.getServerCapabilities();
    expect(capabilities.extensions).toEqual(extensions);

    const { result } = await ann.ask('stats/get', { day: ' monday ' });
    expect(result).toMatchObject({ day: 'monday', by: 'ann' });
    expect([result.ttlMs, result.cacheScope]).toEqual(
      isModern ? [5, 'private'] : [undefined, undefined],
    );
    expect((await ann.ask('stats/reset')).result).not.toHaveProperty('ttlMs');
    expect((await ann.ask('stats/get', { day: 1 })).error).toMatchObject({
      code: -32602,
      message: expect.stringContaining('day'),
    });
    expect((await ann.ask('stats/fail')).error).toEqual({
      code: -32603,
      message: 'Internal error',
    });
    expect(takeErrors()).toEqual(['password']);
    expect(seen).toEqual(expect.arrayContaining(['stats/get', 'stats/reset', 'stats/fail']));

    // The modern revision allows an input-required result for three of its own methods only.
    const asked = await ann.ask('stats/ask');
    expect(asked.result).toEqual(isModern ? undefined : { roots: [] });
    expect(takeErrors()).toEqual(
      isModern ? [expect.stringContaining('cannot ask the client')] : [],
    );
  });
});

test.each([
  ['stats', {}, 'a prefix and a name'],
  ['com.example/a', { method: {} }, 'Unknown option method'],
  ['com.example/a', { methods: { 'a/b': {} } }, 'call must be a function'],
  ['com.example/a', { methods: { 'a/b': { call() {}, alow() {} } } }, 'alow'],
  ...[
    'resources/read',
    'tools/list',
    'ping',
    'server/discover',
    'roots/list',
    'notifications/x',
  ].map((name) => [
    'com.example/a',
    { methods: { 'a/b': { call() {} }, [name]: { call() {} } } },
    `${name} is taken`,
  ]),
])('%s with %j is refused whole', async (id, definition, message) => {
  const { server, connect } = await startOn('memory');
  expect(() => server.extension(id, definition)).toThrow(message);
  expect((await (await connect()).ask('a/b')).error.code).toBe(-32601);
});
