import { expect, test } from 'vitest';
import { z } from 'zod';
import { blob } from '../../index.ts';
import { isAdmin, legacy, modern, serve } from '../../server.fixture.ts';

const says = (role, text) => ({ role, content: { type: 'text', text } });

function withPrompt(definition) {
  const { server } = serve();
  server.prompt('p', definition).resource('x://a', { name: 'A', read: () => 'body' });
  const request = modern(server);
  return {
    server,
    request,
    get: (input?) => request('prompts/get', { name: 'p', arguments: input }),
  };
}

test.each([
  ['a list', [{ name: 'code', description: 'The code', required: true }, { name: 'tone' }]],
  ['a schema', z.object({ code: z.string().describe('The code'), tone: z.string().optional() })],
])('arguments as %s are listed and demanded', async (_, given) => {
  const { request, get } = withPrompt({ arguments: given, get: ({ code }) => `Review ${code}` });
  expect((await request('prompts/list')).prompts[0].arguments).toEqual([
    { name: 'code', description: 'The code', required: true },
    { name: 'tone', required: false },
  ]);
  expect((await get({ code: 'x' })).messages).toEqual([says('user', 'Review x')]);
  await expect(get({ tone: 'kind' })).rejects.toMatchObject({
    code: -32602,
    message: expect.stringContaining('code'),
  });
});

test('each block of a turn becomes a message, embedded resources too', async () => {
  const { get } = withPrompt({
    get: async (_, { embed }) => ({
      description: 'Two turns',
      messages: [
        { role: 'user', content: ['Read', await embed('x://a')] },
        { role: 'assistant', content: 'Done' },
      ],
    }),
  });
  expect(await get()).toMatchObject({
    description: 'Two turns',
    messages: [
      says('user', 'Read'),
      { role: 'user', content: { type: 'resource', resource: { text: 'body' } } },
      says('assistant', 'Done'),
    ],
  });
});

test.each([[undefined], [[{ role: 'system', content: 'a' }]]])(
  '%j is an error that says what to return',
  async (result) => {
    await expect(withPrompt({ get: () => result }).get()).rejects.toMatchObject({
      message: expect.stringContaining('must return'),
    });
  },
);

test('arguments complete, whatever the case and accents typed', async () => {
  const { request } = withPrompt({
    arguments: [{ name: 'city' }],
    complete: { city: ['Évora', 'Evian', 'Oslo'] },
    get: () => '',
  });
  const params = {
    ref: { type: 'ref/prompt', name: 'p' },
    argument: { name: 'city', value: 'ev' },
  };
  expect((await request('completion/complete', params)).completion.values).toEqual([
    'Évora',
    'Evian',
  ]);
});

test('a denied prompt is an unknown prompt', async () => {
  const { request, get } = withPrompt({ allow: isAdmin, get: () => '' });
  const unknown = { code: -32602, message: 'Unknown prompt: p' };
  const params = { ref: { type: 'ref/prompt', name: 'p' }, argument: { name: 'a', value: '' } };
  expect((await request('prompts/list')).prompts).toEqual([]);
  await expect(get()).rejects.toEqual(unknown);
  await expect(request('completion/complete', params)).rejects.toEqual(unknown);
});

test('audio reaches 2024-11-05 as an embedded resource', async () => {
  const { server } = withPrompt({ get: () => blob('AQID', 'audio/wav') });
  const { messages } = await (await legacy(server, '2024-11-05')).request('prompts/get', {
    name: 'p',
  });
  expect(messages[0].content).toMatchObject({
    type: 'resource',
    resource: { blob: 'AQID', mimeType: 'audio/wav' },
  });
});
