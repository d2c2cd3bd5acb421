import { expectTypeOf, test } from 'vitest';
import { z } from 'zod';
import { type Module, type ResourceDefinition, ResourceServer } from '../../index.ts';

const server = new ResourceServer({ name: 'types', version: '1' });

test('a scope infers what the server does, and cannot close it', () => {
  const module: Module = (scope) => {
    const chained = scope.resource('x://{id}', {
      name: 'A',
      params: { id: z.coerce.number() },
      memo: { ttlMs: 1 },
      realParams: ({ id }) => ({ id: id + 1 }),
      read: ({ id }) => String(expectTypeOf(id).toEqualTypeOf<number>()),
    });
    expectTypeOf(chained).not.toHaveProperty('close');
    // @ts-expect-error
    scope.notifyMatching('x://{id}', { ID: 1 });
    return async () => {};
  };
  expectTypeOf(server.mount(module)).toEqualTypeOf<ResourceServer>();
  server.mount((scope) => scope.tool('t', { call: () => '' }));
  // @ts-expect-error
  server.mount(async () => {});
});

test("an extension's methods get their schemas' outputs", () => {
  server.extension('com.example/stats', {
    methods: {
      'stats/get': {
        params: z.object({ day: z.string() }),
        call: ({ day }) => ({ day: expectTypeOf(day).toEqualTypeOf<string>() }),
      },
      'stats/reset': {
        call: (params) => void expectTypeOf(params).toEqualTypeOf<Record<string, unknown>>(),
      },
    },
  });
});

test('a class may have members of its own', () => {
  class Notes implements ResourceDefinition<'notes://{id}'> {
    name = 'Notes';
    kept = new Map<string, string>();
    private find = (id: string) => this.kept.get(id);
    read: ResourceDefinition<'notes://{id}'>['read'] = ({ id }) => this.find(id);
  }
  server.resource('notes://{id}', new Notes());
  // @ts-expect-error
  server.resource('notes://{id}', { name: 'A', read: () => '', memo: { ttl: 1 } });
});
