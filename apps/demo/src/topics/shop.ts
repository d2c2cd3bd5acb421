import type { Module } from '@mcp-resources/server';
import { sqlite } from '@mcp-resources/sqlite';

/** The whole SQLite file, live and with checked SQL. `orders.ts` serves one table of it by hand. */
export function shop(file: string): Promise<Module> {
  return sqlite(file, { scheme: 'shop', query: true });
}
