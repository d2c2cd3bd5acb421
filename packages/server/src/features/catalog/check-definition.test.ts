import { expect, test } from 'vitest';
import { legacy, modern, serve } from '../../server.fixture.ts';

const read = () => 'a';

test.each([
  ['resource', { scopes: ['admin'] }, 'there is no option scopes'],
  ['resource', { param: {} }, 'there is no option param'],
  ['resource', { allow: ['admin'] }, 'allow must be a function'],
  ['resource', { allowDotSegments: 'no' }, 'allowDotSegments must be true or false'],
  ['resource', { timeoutMs: '5' }, 'timeoutMs must be a number'],
  ['resource', { memo: true }, 'memo must be an object'],
  ['resource', { redact: /x/ }, 'redact must be a function'],
  ['tool', { scopes: ['admin'] }, 'there is no option scopes'],
  ['tool', { allowInstance: () => false }, 'there is no option allowInstance'],
  ['prompt', { args: [] }, 'there is no option args'],
  ['prompt', { arguments: [{ name: 'a', require: true }] }, 'there is no option require'],
])('a %s with %o throws', (kind, fields, message) => {
  const [name, sound] = {
    resource: ['x://a', { name: 'A', read }],
    tool: ['a', { call: read }],
    prompt: ['a', { get: read }],
  }[kind];
  expect(() => serve().server[kind](name, { ...sound, ...fields })).toThrow(message);
});

test('a class has members of its own, and its options hold', async () => {
  class Wiki {
    name = 'Page';
    aliases = new Map([['old', 'secret']]);
    read = () => 'text';
    allowInstance = ({ params }) => params.page !== 'secret';
    realParams({ page }) {
      return { page: this.aliases.get(page) ?? page };
    }
    allowSubscription() {
      return false;
    }
  }
  const { server } = serve();
  const request = modern(server.resource('wiki://{page}', new Wiki()));
  expect((await request('resources/read', { uri: 'wiki://a' })).contents[0].text).toBe('text');
  await expect(request('resources/read', { uri: 'wiki://old' })).rejects.toMatchObject({
    message: expect.stringMatching(/not found/),
  });
  const client = await legacy(server);
  await expect(client.request('resources/subscribe', { uri: 'wiki://a' })).rejects.toMatchObject({
    message: expect.stringMatching(/not found/),
  });
});
