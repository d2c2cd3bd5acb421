import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sqlite } from '@mcp-resources/sqlite';
import Database from 'libsql';
import { afterEach, beforeEach } from 'vitest';

/** A new file for each test, at a path that needs escaping in a URI. */
export function sqliteDb() {
  const db = {
    dialect: 'SQLite' as const,
    folder: '',
    path: '',
    writer: undefined,
    open: (options) => sqlite(db.path, options),
    async run(sql: string) {
      const statements = sql
        .trim()
        .replace(/;$/, '')
        .split(/;\s*(?=select |with )/);
      const last = /^(select|with) /.test(statements.at(-1)) ? statements.pop() : undefined;
      db.writer.exec(statements.join(';'));
      return last ? db.writer.prepare(last).all() : [];
    },
    direct: async (sql: string) => db.writer.prepare(sql).raw().all(),
  };
  beforeEach(() => {
    db.folder = mkdtempSync(join(tmpdir(), 'sqlite-'));
    db.path = join(db.folder, 'a #1 é%41?.db');
    db.writer = new Database(db.path);
    db.writer.exec('pragma synchronous = off');
  });
  afterEach(() => {
    db.writer.close();
    rmSync(db.folder, { recursive: true });
  });
  return db;
}
