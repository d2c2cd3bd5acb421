import type { Column, Table } from '../catalog/table.ts';
import type { Session } from '../dialect.ts';
import { fold } from '../names.ts';
import { joinKey } from './key.ts';
import { quoteItem } from './list-syntax.ts';
import { Statement } from './statement.ts';

/** How many keys are read from one place in the index. */
const KEYS_READ = 1000;
/** One more than a client is sent, so that it learns that there are more. */
const MOST_KEYS = 101;

const plain = (text: string) => fold(text).normalize('NFD').replace(/\p{M}/gu, '');

/** Whether a name starts with what was typed, whatever their case and accents. */
export function continues(name: string, typed: string): boolean {
  return typed.length <= name.length * 3 && plain(name).startsWith(plain(typed));
}

/** Completes the last name of a list. */
export function completeColumns({ columns }: Table, typed: string): string[] {
  const done = typed.slice(0, typed.lastIndexOf(',') + 1);
  const found = columns.filter(({ name }) => continues(name, typed.slice(done.length)));
  return found.map(({ name }) => done + quoteItem(name));
}

/** No index finds keys by their text, so this looks at the first keys and those from `typed` on. */
export async function completeKey(session: Session, table: Table, typed: string) {
  const [column] = table.key;
  if (!column || typed.includes('\0')) return [];
  const first = await keysFrom(session, table);
  const [start = ''] = table.key.length > 1 ? typed.split(',') : [typed];
  const canSeek = first.length === KEYS_READ && isValueOf(column, start);
  const later = canSeek ? await keysFrom(session, table, [column, start]) : [];
  const keys = new Set([...first, ...later].filter((key) => continues(key, typed)));
  return [...keys].slice(0, MOST_KEYS);
}

function isValueOf({ kind }: Column, text: string): boolean {
  return kind === 'text' ? text !== '' : kind === 'integer' && /^-?\d{1,18}$/.test(text);
}

async function keysFrom(session: Session, table: Table, start?: [Column, string]) {
  const statement = new Statement(session);
  const texts = table.key.map((column) => session.syntax.keyText(column));
  const order = table.key.map((column) => statement.operand(column));
  const where = start ? `where ${order[0]} >= ${statement.value(...start)}` : '';
  const rows = await statement.run(
    `select ${texts} from ${statement.source(table)} ${where} order by ${order} limit ${KEYS_READ}`,
  );
  const { toKeyText = String } = session.syntax;
  return rows.flatMap((row) =>
    row.includes(null) ? [] : joinKey(row.map((cell) => toKeyText(cell ?? ''))),
  );
}
