import { pathToFileURL } from 'node:url';
import { type Client, createClient } from '@libsql/client/sqlite3';

export type Database = Client;

export const STATUSES = ['new', 'packed', 'shipped'] as const;

const TEAS = ['Assam', 'Sencha', 'Oolong', 'Rooibos', 'Darjeeling', 'Genmaicha', 'Earl Grey'];

/** Opens a SQLite file, and adds the sample teas and orders that it lacks. */
export async function openDatabase(file: string): Promise<Database> {
  const database = openFile(file);
  await database.batch(
    [
      'CREATE TABLE IF NOT EXISTS teas (name TEXT PRIMARY KEY, cents_per_gram INTEGER NOT NULL)',
      ...TEAS.map((tea, index) => ({
        sql: 'INSERT OR IGNORE INTO teas VALUES (?, ?)',
        args: [tea, 4 + index],
      })),
      `CREATE TABLE IF NOT EXISTS orders (
        id INTEGER PRIMARY KEY,
        tea TEXT NOT NULL REFERENCES teas,
        grams INTEGER NOT NULL,
        status TEXT NOT NULL
      )`,
      ...Array.from({ length: 30 }, (_, index) => ({
        sql: 'INSERT OR IGNORE INTO orders VALUES (?, ?, ?, ?)',
        args: [
          index + 1,
          pick(TEAS, index),
          pick([100, 250, 500, 50], index),
          pick(STATUSES, index),
        ],
      })),
    ],
    'write',
  );
  return database;
}

function openFile(file: string): Database {
  try {
    // The time-out is how long to wait for another replica's write.
    return createClient({ url: pathToFileURL(file).href, timeout: 5000 });
  } catch (cause) {
    throw new Error(`Cannot open "${file}": name a file in a folder that you can write to`, {
      cause,
    });
  }
}

function pick<T>(choices: readonly T[], index: number): T | null {
  return choices[index % choices.length] ?? null;
}
