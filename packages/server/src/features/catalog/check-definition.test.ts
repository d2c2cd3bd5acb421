import { expect, test } from 'vitest';
import { modern, serve } from '../../server.fixture.ts';

test.each([
  [
    'scopes',
    (server) => server.resource('x://a', { name: 'A', read: () => '', scopes: ['admin'] }),
  ],
  ['param', (server) => server.resource('x://{a}', { name: 'A', read: () => '', param: { a: 1 } })],
  ['scopes', (server) => server.tool('a', { call: () => '', scopes: ['admin'] })],
  ['args', (server) => server.prompt('a', { get: () => '', args: [] })],
])('the unknown field %s is reported, and does not throw', (field, register) => {
  const { server, errors } = serve();
  register(server);
  expect(errors.map(({ message }) => message)).toEqual([
    expect.stringContaining(`there is no option ${field},`),
  ]);
});

test("a class's members are its own, even under the names of options", async () => {
  class Notes {
    name = 'Notes';
    memo = new Map([['a', 1]]);
    timeoutMs = 'never';
    realParams = 7;
    read() {
      return String(this.memo.set('a', this.memo.get('a') + 1).get('a'));
    }
  }
  const { server, errors } = serve();
  server.resource('notes://a', new Notes());
  await modern(server)('resources/read', { uri: 'notes://a' });
  expect(await modern(server)('resources/read', { uri: 'notes://a' })).toMatchObject({
    contents: [{ text: '3' }],
  });
  expect(errors).toEqual([]);
});
