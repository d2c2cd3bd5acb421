import { expectTypeOf, test } from 'vitest';
import { z } from 'zod';
import { definePrompt, defineSource, defineTool, json, ResourceServer } from '../index.ts';

const server = new ResourceServer({ name: 'types', version: '1' });

test("a resource in a file of its own keeps its schemas' types", () => {
  const order = defineSource('db://orders/{id}{?tag}', {
    name: 'Order',
    params: { id: z.coerce.number() },
    memo: { ttlMs: 1000, per: 'everyone' },
    allowInstance: ({ params }) => params.id > 0,
    read({ id, tag }) {
      expectTypeOf(id).toEqualTypeOf<number>();
      expectTypeOf(tag).toEqualTypeOf<string | undefined>();
      return json(id);
    },
  });
  server.resource('db://orders/{id}{?tag}', order);
  server.resource('old://{id}{?tag}', {
    ...order,
    read: ({ id }) => String(expectTypeOf(id).toEqualTypeOf<number>()),
  });
  // @ts-expect-error
  server.resource('db://orders/{key}', order);
  // @ts-expect-error
  defineSource('x://{id}', { name: 'A', read: ({ ID }) => ID });
});

test('a schema that can match no text does not compile there', () => {
  const base = { name: 'A', read: () => '' };
  // @ts-expect-error
  defineSource('x://{id}', { ...base, params: { id: z.number() } });
  // @ts-expect-error
  defineSource('x://{?all}', { ...base, params: { all: z.boolean().default(false) } });
  defineSource('x://{a}{/b*}{?c,d}', {
    ...base,
    params: { a: z.enum(['x']), b: z.array(z.string()), c: z.stringbool(), d: z.coerce.date() },
  });
});

test('so do a tool and a prompt', () => {
  const add = defineTool({
    input: z.object({ a: z.number() }),
    output: z.object({ state: z.enum(['open']), sum: z.number() }),
    call: ({ a }) => ({ state: 'open', sum: a }),
  });
  const review = definePrompt({
    arguments: [{ name: 'code', required: true }],
    get: ({ code }) => String(expectTypeOf(code).toEqualTypeOf<string>()),
  });
  server.tool('add', add).prompt('review', review);
  // @ts-expect-error
  defineTool({ input: z.object({ a: z.string() }), call: ({ b }) => b });
});
