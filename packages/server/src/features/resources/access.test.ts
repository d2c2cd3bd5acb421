import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { ada, isAdmin, legacy, modern, pages, serve } from '../../server.fixture.ts';

const open = { name: 'Open', read: () => 'open' };
const secret = { name: 'Secret', allow: isAdmin, read: () => 'secret' };

describe('a narrow rule holds against a wider template', () => {
  test.each([
    ['file:///{path}', {}, 'file:///secret%2Fa'],
    ['file://{/path*}', {}, 'file:///secret%2Fa'],
    ['file://{/path*}', {}, 'file:///secret//a'],
    ['file:///{+path}', {}, 'file:///%73ecret%2fa'],
    ['file:///{+path}', {}, 'file:////secret/a'],
    ['file:///{+path}', {}, 'file:///secret//a/'],
    ['file:///{+path}', {}, 'file:///secret%5Ca'],
    ['file:///{+path}{?raw}', {}, 'file:///secret/a?raw'],
    ['file:///{+path}{?raw}', {}, 'file:///secret%2Fa?raw'],
    ['file:///{path}', { match: 'prefix' }, 'file:///secret//a'],
    ['file:///', { match: 'prefix' }, 'file:///secret%2F/a'],
    ['file:///', { match: 'prefix' }, 'file:///secret/a?raw'],
  ])('%s with %j, read as %s', async (template, options, uri) => {
    const { server } = serve();
    server.resource(template, { ...open, ...options }).resource('file:///secret/{name}', secret);
    const read = (uri, auth?) => modern(server, auth)('resources/read', { uri });
    await expect(read(uri)).rejects.toMatchObject({ message: `Resource not found: ${uri}` });
    await expect(read(uri, ada)).resolves.toHaveProperty('contents');
    await expect(read(uri.replace('ecret', 'ample'))).resolves.toHaveProperty('contents');
  });

  test('but a query on a fixed path is a resource of its own', async () => {
    const { server } = serve();
    server.resource('db://orders', secret).resource('db://orders{?mine}', open);
    await expect(
      modern(server)('resources/read', { uri: 'db://orders?mine=1' }),
    ).resolves.toHaveProperty('contents');
  });
});

describe('a rule holds against an open template that overlaps', () => {
  test.each([
    ['db://inv/{id}', 'db://inv/{id}{?limit}', 'specificity'],
    ['db://inv/{id}', 'db://inv{/number}', 'specificity'],
    ['db://inv/{id}{?limit}', 'db://inv/{id}', 'specificity'],
    ['db://{+any}', 'db://inv/{id}', 'registration'],
    ['db://{+any}', 'db://inv/7', 'registration'],
  ])('%s before %s, by %s', async (first, guarded, order) => {
    const { server } = serve({ order });
    server.resource(first, open).resource(guarded, secret);
    const read = (auth?) => modern(server, auth)('resources/read', { uri: 'db://inv/7' });
    await expect(read()).rejects.toMatchObject({ message: 'Resource not found: db://inv/7' });
    await expect(read(ada)).resolves.toHaveProperty('contents');
  });

  test.each(['db://inv/{+id}', 'db://{table}/{id}'])(
    'but a narrow one is open beside %s',
    async (wide) => {
      const { server } = serve();
      server.resource(wide, secret).resource('db://inv/{id}', open);
      await expect(modern(server)('resources/read', { uri: 'db://inv/7' })).resolves.toHaveProperty(
        'contents',
      );
    },
  );

  test('one that matches just the same URIs throws', () => {
    const server = serve().server.resource('db://inv/{id}', open);
    expect(() => server.resource('db://inv/{number}', secret)).toThrow('would hide the other');
  });

  test('a rule on subscribing that reads a variable which a prefix does not bind denies', async () => {
    const { server, errors } = serve();
    const allowSubscription = ({ auth, params }) => params.org === auth?.claims?.org;
    server.resource('docs://{org}/{+path}', { ...open, match: 'prefix', allowSubscription });
    const { request } = await legacy(server);
    await expect(request('resources/subscribe', { uri: 'docs://a/b' })).rejects.toHaveProperty(
      'code',
    );
    expect(errors).toMatchObject([{ message: expect.stringContaining('org is not bound') }]);
  });

  test('a rule on variables that a prefix does not bind throws', () => {
    const definition = { ...open, match: 'prefix', allowInstance: () => true };
    expect(() => serve().server.resource('docs://{org}/{+path}', definition)).toThrow(
      'Leave match out',
    );
  });
});

test('a public resource that embeds a guarded one is cached privately', async () => {
  const { server } = serve();
  server.resource('x://secret', secret).resource('x://digest', {
    name: 'Digest',
    cache: { ttlMs: 5, scope: 'public' },
    read: async (_, { embed }) => (await embed('x://secret'))[0].resource.text,
  });
  expect(await modern(server, ada)('resources/read', { uri: 'x://digest' })).toMatchObject({
    ttlMs: 5,
    cacheScope: 'private',
  });
});

test('a fixed URI whose read is denied is not listed', async () => {
  const { server } = serve({ order: 'registration' });
  server.resource('p://secret/', { ...open, match: 'prefix', allowInstance: () => false });
  server.resource('x://{any}', secret).resource('x://shadowed', open).resource('y://open', open);
  expect((await modern(server)('resources/list')).resources).toEqual([
    { uri: 'y://open', name: 'Open' },
  ]);
});

test('cursors do not count hidden instances', async () => {
  const pagesOf = (ids) => {
    const list = () => ids.map((id) => ({ params: { id } }));
    const allowInstance = ({ params }) => !params.id.startsWith('hidden');
    return pages(
      modern(serve({ pageSize: 1 }).server.resource('x://{id}', { ...open, list, allowInstance })),
    );
  };
  expect(await pagesOf(['hidden1', 'a', 'hidden2', 'hidden3', 'b', 'c'])).toEqual(
    await pagesOf(['a', 'b', 'c']),
  );
});

test('the rules of a definition that is a class keep their this', async () => {
  class Notes {
    name = 'Notes';
    #owner = 'ada';
    allow({ auth }) {
      return auth.subject === this.#owner;
    }
    allowInstance({ params }) {
      return params.user === this.#owner;
    }
    read() {
      return this.#owner;
    }
  }
  const request = modern(serve().server.resource('x://{user}', new Notes()), ada);
  expect((await request('resources/read', { uri: 'x://ada' })).contents[0].text).toBe('ada');
});

describe('completion', () => {
  const completer =
    (server, uri) =>
    async (name, value, filled = {}) => {
      const params = {
        ref: { type: 'ref/resource', uri },
        argument: { name, value },
        context: { arguments: filled },
      };
      return (await modern(server)('completion/complete', params)).completion.values;
    };

  test('offers no other spelling of a denied URI', async () => {
    const { server } = serve();
    server.resource('db://o/7', secret);
    server.resource('db://o/{id}', {
      ...open,
      params: { id: z.coerce.number() },
      complete: { id: ['07', '08'] },
    });
    expect(await completer(server, 'db://o/{id}')('id', '0')).toEqual(['08']);
  });

  test("gets the template's own variables, within the limits of a read", async () => {
    const { server } = serve();
    const file = (typed, { params }) => [JSON.stringify([typed, params])];
    const complete = completer(
      server.resource('f://{dir}/{file}', { ...open, complete: { file } }),
      'f://{dir}/{file}',
    );
    expect(await complete('file', '.', { dir: 'a', other: 'b' })).toEqual(['[".",{"dir":"a"}]']);
    expect(await complete('file', '', { dir: '../../etc' })).toEqual([]);
    expect(await complete('file', '../', { dir: 'a' })).toEqual([]);
    await expect(complete('file', '', { dir: 'a'.repeat(20_000) })).rejects.toMatchObject({
      code: -32602,
    });
  });
});
