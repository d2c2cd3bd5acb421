import type { PGlite } from '@electric-sql/pglite';
import type { Auth, Module } from '@mcp-resources/server';
import type { Client, Pool } from 'pg';
import { expectTypeOf, test } from 'vitest';
import { postgres } from './index.ts';

declare const pool: Pool;
declare const client: Client;
declare const pglite: PGlite;
declare function orgOf(auth: Auth): string | undefined;

test('a pool and PGlite fit, and a single client does not', () => {
  expectTypeOf(postgres(pool, { live: { pool } })).resolves.toEqualTypeOf<Module>();
  expectTypeOf(postgres(pglite)).resolves.toEqualTypeOf<Module>();
  // @ts-expect-error
  postgres(client);
});

test('as gets a caller, and must name a role', () => {
  postgres(pool, { as: (auth) => ({ role: auth.subject, settings: { 'app.org': orgOf(auth) } }) });
  // @ts-expect-error
  postgres(pool, { as: () => ({ settings: {} }) });
});
