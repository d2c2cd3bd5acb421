import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import Database from 'libsql';
import { expect, onTestFinished, test } from 'vitest';
import { callTool, listening, makeFolder } from '../../../apps/cli/src/command.fixture.ts';
import { docx, pdf, xlsx } from '../../../packages/documents/src/documents.fixture.ts';
import { PostgresServer } from '../postgres/postgres-server.fixture.ts';
import { readThrough, run, stdio, TEXT } from './project.fixture.ts';

/** What the command must do however it was installed. Each test needs other code to have arrived. */
export function testCommand({ root, command }) {
  async function connect(...args) {
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(stdio(root, command, 'serve', ...args));
    onTestFinished(() => client.close());
    return client;
  }

  test('the command serves a folder over stdio', async () => {
    expect(await readThrough(stdio(root, command, 'serve', 'docs'))).toBe(TEXT);
  });

  test('and over HTTP, with the explorer', async () => {
    const child = spawn(command, ['serve', 'docs', '--http', '0'], { cwd: root });
    onTestFinished(() => child.kill());
    const { url } = await listening(child);
    expect(await readThrough(new StreamableHTTPClientTransport(url))).toBe(TEXT);
    expect(await (await fetch(url.origin)).text()).toContain('main.js');
    expect(await (await fetch(`${url.origin}/main.js`)).text()).toContain('server/discover');
  });

  test('it searches a folder and skills', async () => {
    const client = await connect('notes=docs', '--skills', 'skills', '--agent');
    const found = await callTool(client, 'search_resources', {
      query: 'outside|receipt',
      regex: true,
    });
    expect(found).toContain(`file:///notes/a.md:1: ${TEXT}`);
    expect(found).toContain('skill://refunds/SKILL.md:5: Ask for the receipt.');
  });

  test('it serves a database, and prints triggers that the database takes', async () => {
    const database = await PostgresServer.start();
    onTestFinished(() => database.stop());
    await database.psql(
      "create table orders as select 1 id, 'open' status; alter table orders add primary key (id)",
    );
    await database.psql(await run(root, command, 'triggers', 'orders'));
    const client = await connect('--postgres', database.url, '--agent', '--live');
    const row = await callTool(client, 'read_resource', { uri: 'db://tables/orders/rows/1' });
    expect(JSON.parse(row)).toEqual({ id: 1, status: 'open' });
  });

  test('it searches documents, with each of its converters', async () => {
    const files = {
      'a.pdf': pdf(['Needle']),
      'b.docx': docx(['Needle']),
      'c.xlsx': xlsx({ Stock: [['Needle']] }),
      'd.html': '<p>Needle',
    };
    const client = await connect(makeFolder(files), '--no-cache');
    expect((await callTool(client, 'search_resources', { query: 'Needle' })).split('\n')).toEqual([
      'file:///a.pdf:2: [page 1] Needle',
      'file:///b.docx:1: Needle',
      'file:///c.xlsx:2: [sheet Stock] | Needle |',
      'file:///d.html:1: Needle',
    ]);
  });

  test('it answers SQL on a SQLite file', async () => {
    const file = new Database(join(root, 'shop.sqlite'));
    file.exec('create table orders as select 2 total union select 3');
    file.close();
    const client = await connect('shop.sqlite');
    const answer = await callTool(client, 'query_db', { sql: 'select sum(total) from orders' });
    expect(JSON.parse(answer).rows).toEqual([[5]]);
  });
}
