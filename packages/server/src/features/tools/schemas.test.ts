import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import * as mini from 'zod/mini';
import { z as zod41 } from 'zod-4.1';
import { z as zod42 } from 'zod-4.2';
import { modern, serve } from '../../server.fixture.ts';

function taking(input) {
  const { server, errors } = serve();
  server.tool('t', { input, call: () => 'ran' });
  const passes = async (a) =>
    !(await modern(server)('tools/call', { name: 't', arguments: { a } })).isError;
  return { passes, reported: errors.map(({ message }) => message) };
}

const text = { type: 'string' };
const item = (schema) => ({ $dynamicAnchor: 'item', ...schema });
const list = { $id: 'list', items: { $dynamicRef: '#item' }, $defs: { any: item({}) } };

test.each([
  [{ $dynamicRef: '#item' }, { text: item(text) }, 'a', 1],
  [{ $dynamicRef: '#/$defs/text' }, { text }, 'a', 1],
  [{ $ref: '#item' }, { text: item(text) }, 'a', 1],
  [{ $ref: 'list' }, { list, text: item(text) }, ['a'], [1]],
  [{ $ref: '#/$defs/a~1b%20c' }, { 'a/b c': text }, 'a', 1],
  [{ $ref: '#/$defs/const' }, { const: { format: 'url' } }, 'x://a', 'a b'],
  [{ type: 'object', properties: { a: { $ref: '#' } } }, {}, { a: {} }, { a: { a: 1 } }],
  [{ pattern: '^\\d{3}\\-\\d{4}$' }, {}, '555-1234', '5551234'],
  [{ pattern: '^[\\w-.]+\\@[a-z\\_]{1,3}$' }, {}, 'a-b.c@d_', 'a,b@d'],
  [{ pattern: '^{\\p{L}}]$' }, {}, '{é}]', '{1}]'],
  [{ patternProperties: { '^x\\-': text } }, {}, { 'x-a': 'a' }, { 'x-a': 1 }],
  [{ const: { format: 'url' } }, {}, { format: 'url' }, { format: 'uri' }],
  [{ enum: [{ uniqueItems: true, $ref: 'a' }] }, {}, { uniqueItems: true, $ref: 'a' }, {}],
])('%j is applied', async (a, $defs, good, bad) => {
  const { passes, reported } = taking({ properties: { a }, $defs });
  expect([await passes(good), await passes(bad), reported]).toEqual([true, false, []]);
});

test.each([
  [{ $ref: '#/$defs/absent' }, {}, 'refers to #/$defs/absent'],
  [{ $dynamicRef: '#absent' }, {}, 'refers to #absent'],
  [{ pattern: '\\Aa\\z' }, {}, 'the pattern \\Aa\\z'],
  [
    { $ref: 'texts' },
    { list, texts: { $id: 'texts', $ref: 'list', $defs: { text: item(text) } } },
    '$dynamicRef #item',
  ],
])('%j is reported at registration, and lets nothing through', async (a, $defs, problem) => {
  const { passes, reported } = taking({ properties: { a }, $defs });
  expect(reported).toEqual([expect.stringContaining(problem)]);
  expect(await passes(a.pattern ? 'a' : [1])).toBe(false);
});

describe('zod', () => {
  test.each([
    ['4.2', zod42.object({ a: zod42.string() })],
    ['4.1, converted', zod41.toJSONSchema(zod41.object({ a: zod41.string() }))],
    ['mini, converted', mini.toJSONSchema(mini.object({ a: mini.string() }))],
    ['of today', z.object({ a: z.string() })],
  ])('%s describes and checks a tool', async (_, input) => {
    const { passes } = taking(input);
    expect([await passes('a'), await passes(1)]).toEqual([true, false]);
  });

  test.each([
    ['4.1', zod41],
    ['mini', mini],
  ])('%s checks variables, and for a tool is told what to do', async (_, zod) => {
    expect(() => taking(zod.object({}))).toThrow(/zod 4.2 or later.*z.toJSONSchema/);
    const { server } = serve();
    const params = { id: zod.coerce.number() };
    server.resource('x://a/{id}', { name: 'A', params, read: ({ id }) => `${id + 1}` });
    const { contents } = await modern(server)('resources/read', { uri: 'x://a/1' });
    expect(contents[0].text).toBe('2');
  });
});
