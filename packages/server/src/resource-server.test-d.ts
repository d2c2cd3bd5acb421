import { expectTypeOf, test } from 'vitest';
import { z } from 'zod';
import {
  type Completer,
  json,
  type PromptDefinition,
  type ResourceDefinition,
  ResourceServer,
} from './index.ts';

const server = new ResourceServer({ name: 'types', version: '1' });

test("handlers get the schemas' outputs, and text for the rest", () => {
  server.resource('db://{id}{/path*}{?limit,tag}', {
    name: 'Order',
    params: { id: z.coerce.number(), limit: z.coerce.number().default(20) },
    allowInstance: ({ params }) => expectTypeOf(params.id).toEqualTypeOf<number>(),
    watch: ({ limit }) => void expectTypeOf(limit).toEqualTypeOf<number>(),
    list: () => [{ params: { id: 1 } }],
    read(params) {
      expectTypeOf(params).branded.toEqualTypeOf<{
        id: number;
        limit: number;
        path?: string[];
        tag?: string;
      }>();
      return json(params);
    },
  });
});

test('a misspelt variable does not compile', () => {
  const base = { name: 'A', read: () => '' };
  // @ts-expect-error
  server.resource('x://{id}', { name: 'A', read: ({ ID }) => ID });
  // @ts-expect-error
  server.resource('x://{id}', { ...base, params: { ID: z.string() } });
  // @ts-expect-error
  server.resource('x://{id}', { ...base, params: { id: z.string(), ID: z.string() } });
  // @ts-expect-error
  server.resource('x://{id}', { ...base, complete: { ID: [] } });
  // @ts-expect-error
  server.resource('x://{id}', { ...base, list: () => [{ params: { ID: 1 } }] });
  // @ts-expect-error
  server.notifyMatching('x://{id}', { ID: 1 });
});

test('read cannot return a plain object', () => {
  // @ts-expect-error
  server.resource('x://a', { name: 'A', read: () => ({ port: 1 }) });
});

test('a definition can be written apart from its registration', () => {
  const definition: ResourceDefinition<'x://{id}'> = { name: 'A', read: ({ id }) => id };
  server.resource('x://{id}', definition);
  server.resource('y://{id}', definition);
});

test('a template that is known only as a string still takes schemas', () => {
  server.resource(String(1), {
    name: 'A',
    params: { id: z.coerce.number() },
    read: ({ id }) => String(expectTypeOf(id).toEqualTypeOf<number>()),
  });
});

test("a tool's arguments and result follow from its schemas", () => {
  const input = z.object({ a: z.number().default(1) });
  const output = z.object({ sum: z.number() });
  server.tool('ok', {
    input,
    output,
    call({ a }) {
      expectTypeOf(a).toEqualTypeOf<number>();
      return { sum: a };
    },
  });
  server.tool('json', {
    input: { type: 'object' },
    call: ({ a }) => json(expectTypeOf(a).toBeUnknown()),
  });
  server.tool('blocks', { call: async (_, { embed }) => ['See', await embed('x://a')] });
  // @ts-expect-error
  server.tool('wrong', { output, call: () => ({ sum: 'one' }) });
});

test("a prompt's arguments follow from their list", () => {
  server.prompt('p', {
    arguments: [{ name: 'code', required: true }, { name: 'tone' }],
    complete: { tone: ['kind'] },
    get(input) {
      expectTypeOf(input).toEqualTypeOf<{ code: string; tone: string | undefined }>();
      return [{ role: 'user', content: input.code }];
    },
  });
});

test('literals and constants fit where they are written', () => {
  const output = z.object({ state: z.enum(['open', 'shut']), ok: z.literal(true) });
  server.tool('sync', { output, call: () => ({ state: 'open', ok: true }) });
  server.tool('async', { output, call: async () => ({ state: 'shut', ok: true }) });

  server.tool('list', {
    output: z.array(z.object({ at: z.date() })),
    call: () => [{ at: new Date() }],
  });
  server.tool('named', {
    output,
    call: (_, { auth }) => ({
      content: [`${auth}`],
      structuredContent: { state: 'open', ok: true },
    }),
  });

  const annotations = { audience: ['user'] } as const;
  const question = {
    message: 'Which?',
    requestedSchema: {
      type: 'object',
      properties: { a: { type: 'string', enum: ['x'] } },
      required: ['a'],
    },
  } as const;
  server.resource('x://a', {
    name: 'A',
    annotations,
    read: async (_, { elicit }) => json(await elicit('a', question)),
  });
  server.prompt('mixed', { get: () => ['Hello', { role: 'assistant', content: 'Hi' }] });
});

test("a definition's completers give plain lists, though the server also takes partial ones", () => {
  type Of<Definition extends { complete?: object }> = NonNullable<Definition['complete']>;
  expectTypeOf<Of<ResourceDefinition<'x://{id}'>>['id']>().toEqualTypeOf<Completer | undefined>();
  expectTypeOf<Of<PromptDefinition<[{ name: 'id' }]>>['id']>().toEqualTypeOf<
    Completer | undefined
  >();
  server.resource('x://{id}', {
    name: 'A',
    read: () => '',
    complete: { id: (typed) => ({ values: [typed], hasMore: true }) },
  });
  server.prompt('p', {
    arguments: [{ name: 'id' }],
    get: () => '',
    complete: { id: (typed) => ({ values: [typed], hasMore: true }) },
  });
});
