import type { Column, Table } from '../catalog/table.ts';
import type { Query } from '../database/driver.ts';
import { fold } from '../names.ts';
import { joinKey } from './key.ts';
import { quoteItem } from './list-syntax.ts';
import { reference, Statement, source } from './statement.ts';

/** One more than a client is sent, so that it learns that there are more. */
const MOST_KEYS = 101;

const plain = (text: string) => fold(text).normalize('NFD').replace(/\p{M}/gu, '');

/** Whether a name starts with what was typed, whatever their case and accents. */
export function continues(name: string, typed: string): boolean {
  return typed.length <= name.length * 3 && plain(name).startsWith(plain(typed));
}

/** Completes the last name of a list. */
export function completeColumns({ shown }: Table, typed: string): string[] {
  const done = typed.slice(0, typed.lastIndexOf(',') + 1);
  const names = shown.filter((name) => continues(name, typed.slice(done.length)));
  return names.map((name) => done + quoteItem(name));
}

export async function completeKey(query: Query, table: Table, typed: string): Promise<string[]> {
  const { key } = table;
  if (key.length === 0 || typed.includes('\0')) return [];
  const statement = new Statement();
  const parts = key.map(asInUri);
  const escaped = parts.map((part) => `replace(replace(${part}, '%', '%25'), ',', '%2C')`);
  const joined = (key.length === 1 ? parts : escaped).join(` || ',' || `);
  const sql = `select ${parts} from ${source(table)}
    where starts_with(lower(${joined}) collate "C", lower(${statement.bind(typed)}))
    order by ${key.map(reference)} limit ${MOST_KEYS}`;
  return (await statement.run(query, sql)).map((row) => joinKey(row.map(String)));
}

function asInUri(column: Column): string {
  const value = reference(column);
  if (column.baseType === 'bytea') return `translate(encode(${value}, 'base64'), chr(10), '')`;
  return column.category === 'D' ? `(to_json(${value}) #>> '{}')` : `${value}::text`;
}
