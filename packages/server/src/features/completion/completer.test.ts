import { expect, test } from 'vitest';
import { z } from 'zod';
import { modern, serve } from '../../server.fixture.ts';

async function complete(definition, value = '') {
  const { server } = serve();
  server.resource('x://{a}', { name: 'A', read: () => '', ...definition });
  const request = modern(server);
  expect((await request('server/discover')).capabilities.completions).toEqual({});
  const ref = { type: 'ref/resource', uri: 'x://{a}' };
  return (await request('completion/complete', { ref, argument: { name: 'a', value } })).completion;
}

const state = z.enum(['open', 'Old', 'shut']);

test.each([
  [state],
  [state.optional()],
  [state.nullable().default('open')],
  [state.meta({ id: 'State' }).optional()],
  [z.union([z.literal('open'), z.literal('Old'), z.literal(3)])],
])('an enum completes by itself: %#', async (a) => {
  expect((await complete({ params: { a } }, 'o')).values).toEqual(['open', 'Old']);
});

test('but gives way to a completer, and to the rules', async () => {
  const params = { a: state };
  const allowInstance = ({ params }) => params.a === 'shut';
  expect((await complete({ params, complete: { a: ['open'] } })).values).toEqual(['open']);
  expect((await complete({ params, allowInstance })).values).toEqual(['shut']);
});

test.each([
  [{ hasMore: true }, {}, { hasMore: true }],
  [{ total: 9 }, {}, { hasMore: true, total: 9 }],
  [{}, {}, { hasMore: false, total: 1 }],
  [{ total: 9 }, { allowInstance: () => true }, { hasMore: true }],
])('a completer may say %j', async (said, rules, sent) => {
  const a = () => ({ values: [1], ...said });
  expect(await complete({ complete: { a }, ...rules })).toEqual({ values: ['1'], ...sent });
});
