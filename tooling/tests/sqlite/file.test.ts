import { copyFileSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { sqlite } from '@mcp-resources/sqlite';
import Database from 'libsql';
import { expect, onTestFinished, test, vi } from 'vitest';
import { eventually } from '../behaviour/waiting.fixture.ts';
import { serve } from '../database/harness.fixture.ts';
import { sqliteDb } from './harness.fixture.ts';

const db = sqliteDb();
const tableOf = (column: string) =>
  `create table t (id integer primary key, ${column} text); insert into t values (1, '${column}')`;

function otherFile(column: string) {
  const path = `${db.path}.${column}`;
  const other = new Database(path);
  other.exec(tableOf(column));
  other.close();
  // A file's time moves in ticks, and this one must differ from that of a copy over it.
  utimesSync(path, 0, 0);
  return path;
}

test('the start refuses what is no database, and creates nothing', async () => {
  await expect(sqlite(`${db.path}x`)).rejects.toThrow(/Cannot serve .*missing/);
  expect(() => readFileSync(`${db.path}x`)).toThrow('ENOENT');
  await expect(sqlite(db.folder)).rejects.toThrow('cannot be opened');
  writeFileSync(`${db.path}x`, 'words '.repeat(100));
  await expect(sqlite(`${db.path}x`)).rejects.toThrow('not a SQLite database');
});

test('it writes nothing, and holds no lock between statements', async () => {
  await db.run(tableOf('a'));
  const before = readFileSync(db.path);
  const { read, query } = await serve(db, { query: true });
  await Promise.all([read('/t/rows/1'), read('/t/rows'), query('select json(a) from t')]);
  expect(readFileSync(db.path)).toEqual(before);
  await db.run('begin exclusive; commit');
});

test('a locked file is waited for, then named, and recovers', async () => {
  await db.run(`${tableOf('a')}; insert into t values (2, 'b')`);
  const [patient, hasty] = [await serve(db, { query: true }), await serve(db, { timeoutMs: 200 })];
  const readAll = () =>
    Promise.all([
      patient.read('/t/rows/1'),
      patient.read('/t/rows/2'),
      patient.ids('/t/rows'),
      patient.query('select min(a) from t').then(({ rows }) => rows),
    ]);
  await Promise.all([readAll(), hasty.read('/t/rows/1')]);

  await db.run("begin exclusive; update t set a = 'new' || id");
  const waiting = readAll();
  for (const { message } of await Promise.all(['', '/t/rows/1', '/t/rows'].map(hasty.failure)))
    expect(message).toContain('locked by another program');
  await db.run('commit');
  expect(await waiting).toEqual([{ id: 1, a: 'new1' }, { id: 2, a: 'new2' }, [1, 2], [['new1']]]);

  expect(await hasty.read('')).toHaveLength(1);
  // A statement that was locked out holds no lock later.
  await db.run('begin exclusive; commit');
  expect(await hasty.read('/t/rows/2')).toEqual({ id: 2, a: 'new2' });
});

test('a WAL database is read beside its writer', async () => {
  await db.run(`pragma journal_mode = wal; ${tableOf('a')}`);
  const { ids, query } = await serve(db, { query: true });
  await db.run("begin; insert into t values (2, 'b')");
  expect(await ids('/t/rows')).toEqual([1]);
  await db.run('commit');
  expect((await query('select count(*) from t')).rows).toEqual([[2]]);
});

test('a file that is replaced, copied over, broken or removed is followed', async () => {
  await db.run(tableOf('a'));
  const { read, failure } = await serve(db);
  const both = async () => [await read('/t/rows/1'), ...(await read('/t/rows')).rows];
  const holding = (column) => Array(2).fill({ id: 1, [column]: column });
  expect(await both()).toEqual(holding('a'));
  renameSync(otherFile('b'), db.path);
  expect(await both()).toEqual(holding('b'));
  copyFileSync(otherFile('c'), db.path);
  expect(await both()).toEqual(holding('c'));

  writeFileSync(db.path, readFileSync(db.path).fill(0xff, 4096));
  expect((await failure('/t/rows')).message).toBe('The database file is damaged.');
  writeFileSync(db.path, 'words '.repeat(100));
  expect((await failure('/t/rows/1')).message).toContain('not a SQLite database');
  rmSync(db.path);
  expect((await failure('')).message).toContain('missing');
  renameSync(otherFile('d'), db.path);
  expect(await both()).toEqual(holding('d'));
});

test('subscribers hear of commits and of a new file, and without them nothing runs', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  await db.run(`${tableOf('a')}; create view v as select * from t`);
  const { listen, read } = await serve(db);
  const timers = vi.getTimerCount();
  const { heard, close } = await listen('/t/rows/1', '/v/rows');

  await db.run("update t set a = 'new'");
  // A read that sees the change first must not swallow it.
  await read('/t/rows/1');
  vi.advanceTimersByTime(1000);
  await eventually(() => heard.length === 2);
  expect(heard.toSorted()).toEqual(['/t/rows/1', '/v/rows']);
  renameSync(otherFile('b'), db.path);
  vi.advanceTimersByTime(1000);
  await eventually(() => heard.length === 4);

  await close();
  await eventually(() => vi.getTimerCount() === timers);
});
