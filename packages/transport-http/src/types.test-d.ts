import type { createServer } from 'node:http';
import type { createServer as createHttp2Server } from 'node:http2';
import type { Auth } from '@mcp-resources/server';
import { expectTypeOf, test } from 'vitest';
import { claimsOf } from './jwt.ts';
import type { NodeHandler } from './node.ts';

test('the Node handler fits both of Node’s servers', () => {
  expectTypeOf<NodeHandler>().toExtend<Parameters<typeof createServer>[1]>();
  expectTypeOf<NodeHandler>().toExtend<Parameters<typeof createHttp2Server>[1]>();
});

test('claims are unknown until they are named, and may be absent', () => {
  const auth = undefined as Auth | undefined;
  expectTypeOf(claimsOf(auth).org).toBeUnknown();
  expectTypeOf(claimsOf<{ org: string }>(auth).org).toEqualTypeOf<string | undefined>();
});
