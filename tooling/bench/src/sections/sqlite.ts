import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Database from 'libsql';
import { roundsNote } from '../report/markdown.ts';
import { ROWS, rowByKey } from './row-by-key.ts';
import type { Section } from './section.ts';

const FILL = `
  create table orders (id integer primary key, customer text, total real, paid boolean);
  insert into orders select value, 'customer ' || (value % 1000), value * 7 % 5000, value % 2
  from generate_series(1, ${ROWS})`;

/** Runs `work` on a new SQLite file that `sql` has filled. */
export async function withFile<T>(
  sql: string,
  work: (path: string, file: Database.Database) => Promise<T>,
): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'bench-sqlite-'));
  const path = join(folder, 'shop.db');
  const file = new Database(path);
  try {
    file.exec(sql);
    return await work(path, file);
  } finally {
    file.close();
    rmSync(folder, { recursive: true });
  }
}

export const sqliteRows: Section = async (settings) => {
  const rounds = settings.quick ? 3 : 11;
  const { blocks, targets } = await withFile(FILL, (path) =>
    rowByKey('sqlite', path, rounds, settings),
  );
  return { blocks: [...blocks, roundsNote(rounds)], targets };
};
