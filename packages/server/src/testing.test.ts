import { expect, test } from 'vitest';
import { ada, serve } from './server.fixture.ts';
import { connectInMemory } from './testing.ts';

test('request gives results and throws errors, as the caller that was named', async () => {
  const { server } = serve();
  server.resource('x://me', { name: 'Me', read: (_, { auth }) => auth.subject });
  const client = connectInMemory(server, { auth: ada });
  expect(await client.request('resources/read', { uri: 'x://me' })).toMatchObject({
    contents: [{ text: 'ada' }],
  });
  await expect(client.request('resources/read', { uri: 'x://you' })).rejects.toMatchObject({
    name: 'ResourceError',
    code: -32602,
    data: { uri: 'x://you' },
  });
});

test('closing rejects what is unanswered, and what is asked later', async () => {
  const { server } = serve();
  server.resource('x://hang', { name: 'Hang', read: () => new Promise(() => {}) });
  const client = connectInMemory(server);
  const read = client.request('resources/read', { uri: 'x://hang' });
  await client.close();
  await expect(read).rejects.toThrow('closed before the answer');
  await expect(client.request('resources/list')).rejects.toThrow('is closed');
});
