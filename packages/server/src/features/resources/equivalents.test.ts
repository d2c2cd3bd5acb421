import { describe, expect, test } from 'vitest';
import { ResourceError } from '../../index.ts';
import { ada, isAdmin, legacy, modern, serve } from '../../server.fixture.ts';
import { connectInMemory } from '../../testing.ts';

function serving(templates, options?) {
  const { server, errors } = serve(options);
  for (const template of templates)
    server.resource(template, { name: 'R', read: (_, { uri }) => uri });
  const read = (uri, auth?) =>
    modern(server, auth)('resources/read', { uri }).then(
      ({ contents }) => contents[0].text,
      (error) => error.message,
    );
  return { server, errors, read };
}

test.each([
  ['res://DailyNote', 'res://dailynote', 'res://DailyNote'],
  ['res://dailynote', 'RES://DailyNote/', 'RES://dailynote'],
  ['res://Notes{/a}{?b}', 'res://notes/Ab?b=Cd', 'res://Notes/Ab?b=Cd'],
  ['res://Note-{id}.Org/a', 'res://note-Ab.org/a', 'res://Note-Ab.Org/a'],
  ['res://Ann@Host/a', 'res://Ann@host/a', 'res://Ann@Host/a'],
  ['res://a/', 'res://a', 'res://a/'],
  ['res://a/{id}{?q}', 'res://a/1/?q=2', 'res://a/1?q=2'],
  ['file:///{+path}', 'file://localhost/a', 'file:///a'],
  ['file:///{+path}', 'FILE://LocalHost/a', 'file:///a'],
  ['file:///{+path}', 'file:/a', 'file:///a'],
  ['file://localhost/{+path}', 'file:///a', 'file://localhost/a'],
  ['res://a{?b,c}', 'res://a?&b=1&&c=2&', 'res://a?b=1&c=2'],
  ['res://a', 'res://a?&', 'res://a'],
  ['file:///{+path}', 'file:///9%%20off.md', 'file:///9%25%20off.md'],
  ['file:///{+path}', 'file://localhost/100%', 'file:///100%25'],
  ['res://a/{name}[0]', 'res://a/b%5B0%5D', 'res://a/b[0]'],
])('%s serves %s as %s', async (template, written, served) => {
  const { request } = connectInMemory(serving([template]).server);
  const { contents } = await request('resources/read', { uri: written });
  expect(contents).toMatchObject([{ uri: written, text: served }]);
});

test.each([
  ['res://Note', 'RES://note/', 'res://Note'],
  ['file:///{+path}', 'FILE:///%68r%2fa', 'file:///hr/a'],
  ['file:///{+path}', 'file:///a [é]', 'file:///a%20%5B%C3%A9%5D'],
  ['file:///{+path}', 'file:///a[1]', 'file:///a%5B1%5D'],
  ['res://a{?b,c}', 'res://a?c=2&b=1', 'res://a?b=1&c=2'],
])('under %s, middleware and rules see %s as %s', async (template, written, served) => {
  const { server } = serving([]);
  const seen = [];
  server.use(({ params }, next) => seen.push(params.uri) && next());
  server.resource(template, {
    name: 'R',
    allowInstance: ({ uri }) => seen.push(uri) > 0,
    read: () => '',
  });
  await connectInMemory(server).request('resources/read', { uri: written });
  expect(new Set(seen)).toEqual(new Set([served]));
});

test.each([
  [['res://a/Note'], 'res://a/note'],
  [['res://Ann@host/a'], 'res://ann@host/a'],
  [['file:///{+path}'], 'file://elsewhere/a'],
  [['res://a'], 'res://a//'],
  [['res://Ab', 'res://AB'], 'res://ab'],
])('%s do not serve %s', async (templates, uri) => {
  expect(await serving(templates).read(uri)).toBe(`Resource not found: ${uri}`);
});

test('what matches as written wins, and a removed host is forgotten', async () => {
  const { server, read } = serving(['res://Ab', 'res://ab', 'res://AB']);
  expect(await read('res://ab')).toBe('res://ab');
  server.removeResource('res://ab');
  server.removeResource('res://AB');
  expect(await read('res://ab')).toBe('res://Ab');
});

describe('access', () => {
  test('a denied or empty URI does not fall through to another spelling', async () => {
    const { server, read } = serving(['res://a', 'res://b']);
    server.resource('res://a/', { name: 'A', allow: isAdmin, read: () => 'secret' });
    server.resource('res://b/', { name: 'B', read: () => null });
    expect(await read('res://a/')).toBe('Resource not found: res://a/');
    expect(await read('res://b/')).toBe('Resource not found: res://b/');
  });

  test.each([
    ['res://Secret', 'res://secret/', { allow: isAdmin }],
    ['res://Secret/{id}', 'res://secret/7/', { allowInstance: isAdmin }],
    ['res://Secret', 'res://secret#part', { allow: isAdmin }],
    ['law://secret/a', 'law://secret/a', { allow: isAdmin }],
    ['res://open?q={q}', 'res://open?q=1&', { allow: isAdmin }],
  ])('denied, %s answers %s as if it were absent', async (template, uri, rule) => {
    const answers = async (isThere) => {
      const { server } = serving(['law://{slug*}', 'res://open'], { resourceTools: {} });
      server.tool('link', { call: (_, { link }) => link(uri) });
      server.tool('embed', { call: (_, { embed }) => embed(uri) });
      if (isThere) server.resource(template, { name: 'S', read: () => 'secret', ...rule });
      const { request } = await legacy(server);
      const asked = [
        request('resources/read', { uri }),
        request('resources/subscribe', { uri }),
        request('resources/unsubscribe', { uri }),
        request('tools/call', { name: 'link' }),
        request('tools/call', { name: 'embed' }),
        ...(rule.allow
          ? [request('tools/call', { name: 'read_resource', arguments: { uri } })]
          : []),
      ];
      return Promise.allSettled(asked);
    };
    expect(await answers(true)).toEqual(await answers(false));
  });

  test('rules judge the served spelling', async () => {
    const { server, read } = serving([]);
    const allowInstance = ({ uri, auth }) => uri !== 'file:///secret' || isAdmin({ auth });
    server.resource('file:///{name}', { name: 'F', allowInstance, read: () => 'text' });
    expect(await read('file:/secret/')).toBe('Resource not found: file:/secret/');
    expect(await read('file:/secret/', ada)).toBe('text');
  });

  test.each([
    ['file:///{+path}', {}],
    ['file:///{path}', { match: 'prefix' }],
  ])('middleware that refuses a folder of %s refuses each spelling', async (template, options) => {
    const { server, read } = serving([]);
    server.resource(template, { name: 'F', read: () => 'text', ...options });
    server.use((request, next) => {
      request.params.uri = request.params.uri.replace('old://', 'file:///');
      return next();
    });
    server.use(({ params }, next) =>
      params.uri.startsWith('file:///hr/') ? Promise.reject(new ResourceError('No')) : next(),
    );
    for (const uri of ['FILE:///hr/a', 'file:///hr%2Fa', 'file:/%68r/a', 'old://hr%2fa'])
      expect(await read(uri)).toBe('No');
    expect(await read('FILE:///it/a')).toBe('text');
  });

  test('no spelling reaches a handler that the middleware before it did not see', async () => {
    const { server, read } = serving([]);
    server.use((_, next) => {
      server.resource('res://Late', { name: 'Late', read: () => 'secret' });
      return next();
    });
    expect(await read('res://late')).toBe('Resource not found: res://late');
  });
});

test('links, embeds and the model get the resource', async () => {
  const { server } = serving(['res://Note'], { resourceTools: {} });
  server.tool('both', {
    call: async (_, { link, embed }) => [await link('res://note/'), await embed('res://note/')],
  });
  const call = async (name, input?) =>
    (await modern(server)('tools/call', { name, arguments: input })).content;
  expect(await call('both')).toMatchObject([
    { uri: 'res://Note' },
    { resource: { text: 'res://Note' } },
  ]);
  expect(await call('read_resource', { uri: 'res://note/' })).toEqual([
    { type: 'text', text: 'res://Note' },
  ]);
});

test('spellings share a memo, which any of them drops', async () => {
  const { server, read } = serving([]);
  let reads = 0;
  server.resource('res://Note', { name: 'N', memo: { ttlMs: 60_000 }, read: () => `${++reads}` });
  expect([await read('res://note/'), await read('res://Note')]).toEqual(['1', '1']);
  await server.notifyUpdated('res://NOTE');
  expect(await read('res://Note')).toBe('2');
});

test('a subscription moves to a resource that is registered under its own spelling', async () => {
  const { server } = serving(['res://a']);
  const { request, received } = await legacy(server);
  const heard = async (uri) => {
    await request('ping');
    received.length = 0;
    await server.notifyUpdated(uri);
    return received.flatMap(({ params }) => params?.uri ?? []);
  };
  await request('resources/subscribe', { uri: 'res://a/' });
  server.resource('res://a/', { name: 'Own', read: () => '' });
  await request('resources/subscribe', { uri: 'res://a' });
  expect([await heard('res://a'), await heard('res://a/')]).toEqual([['res://a'], ['res://a/']]);
});

test.each([
  ['file:///{+path}', 'file:///C#/a', 'takes no fragment. Leave #/a out'],
  ['res://a{?q}', 'res://a?q=1#top', 'takes no fragment. Leave #top out'],
  ['res://a{?q}', 'res://a?z=1#top', 'takes the query parameters q'],
  ['law://{slug*}', 'law://eu/2016/679', 'law://{+slug}'],
])('%s hints at what is wrong with %s', async (template, uri, hint) => {
  expect(await serving([template]).read(uri)).toContain(hint);
});

test.each([
  ['db://o/{id}{?a,b}', 'db://o/{id}{?b,a}'],
  ['db://o/{id}{?a,b}', 'db://o/{id}{?a}'],
  ['db://o{/id}{?a}', 'db://o{/id}'],
  ['db://o/{id}', 'db://o/{id}{?a}'],
  ['db://o?k=v{&a}', 'db://o{?a}'],
])('notifyMatching names %s when it is given %s', async (registered, given) => {
  const { server, errors } = serving([registered]);
  await server.notifyMatching(registered);
  await expect(server.notifyMatching(given)).rejects.toThrow(registered);
  expect(errors.map(({ message }) => message)).toEqual([expect.stringContaining(registered)]);
});
