import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLIENTS, connect, LIST_CHANGED, MODERN, UPDATED } from './clients.fixture.ts';
import { copyDemo, SAMPLES } from './demo.fixture.ts';

describe.each(CLIENTS)('%s, with the demo as its child process', (kind) => {
  test('lists every resource once, across pages, and can read each', async () => {
    const demo = await connect(kind);
    const uris = (await demo.list()).map(({ uri }) => uri);

    expect(uris.filter((uri) => uri.startsWith('db:'))).toEqual(
      Array.from({ length: 30 }, (_, index) => `db://orders/${index + 1}`),
    );
    expect(uris).toEqual(
      expect.arrayContaining([
        'config:///app',
        'file:///welcome.md',
        'skill://late-order/SKILL.md',
      ]),
    );
    expect(new Set(uris).size).toBe(uris.length);
    for (const uri of uris) expect(await demo.read(uri)).toMatchObject({ uri });
  });

  test('reads static, templated and binary resources', async () => {
    const demo = await connect(kind);
    const { resourceTemplates } = await demo.client.listResourceTemplates();

    expect(resourceTemplates.map(({ uriTemplate }) => uriTemplate)).toEqual([
      'log:///{level}',
      'mcp://logs/{node}',
      'user://{name}',
      'file:///{path}',
      'db://orders/{id}',
      'db://orders{?status,limit}',
      'mcp://errors/{kind}',
      'skill://{+path}',
      'shop://tables/{table}',
      'shop://tables/{table}/rows/{key*}{?select}',
      'shop://tables/{table}/rows{?select,order,limit,filters*}',
    ]);
    expect(await demo.json('config:///db')).toEqual({ engine: 'SQLite', tables: ['orders'] });
    expect(await demo.text('log:///error')).toContain('The printer has no paper');
    expect(await demo.read('mcp://images/logo')).toEqual({
      uri: 'mcp://images/logo',
      mimeType: 'image/png',
      blob: readFileSync(new URL('public/logo.png', SAMPLES), 'base64'),
    });
  });

  test('reads and completes records, and is told what was wrong', async () => {
    const demo = await connect(kind);
    const complete = async (value) => {
      const ref = { type: 'ref/resource', uri: 'db://orders/{id}' };
      return (await demo.client.complete({ ref, argument: { name: 'id', value } })).completion;
    };

    expect(await demo.json('db://orders/2')).toEqual({
      id: 2,
      tea: 'Sencha',
      grams: 250,
      status: 'packed',
    });
    expect(await demo.json('db://orders?limit=2&status=new')).toMatchObject([
      { id: 28 },
      { id: 25 },
    ]);
    expect(await demo.json('db://orders')).toHaveLength(5);
    expect((await complete('3')).values).toEqual(['3', '30']);
    expect((await complete('')).values).toHaveLength(30);
    expect((await complete("%' OR 1=1 --")).values).toEqual([]);

    await expect(demo.read('db://orders/99')).rejects.toThrow(/not found/i);
    await expect(demo.read('db://orders/1%20OR%201=1')).rejects.toMatchObject({
      code: -32602,
      message: expect.stringMatching(/\bid\b/),
    });
  });

  test('hears that a tool changed a row', async () => {
    const demo = await connect(kind);
    const uris = ['db://orders/1', 'db://orders/2', 'db://orders?status=new'];
    for (const uri of uris) await demo.subscribe(uri);

    const { content } = await demo.call('set_order_status', { id: 1, status: 'shipped' });

    expect(content).toMatchObject([
      { text: 'Order 1 is now shipped.' },
      { type: 'resource_link', uri: 'db://orders/1' },
    ]);
    expect(await demo.hear(UPDATED, 2)).toMatchObject([{ uri: uris[0] }, { uri: uris[2] }]);
    expect(await demo.json('db://orders/1')).toMatchObject({ status: 'shipped' });
    expect(await demo.call('set_order_status', { id: 99, status: 'new' })).toMatchObject({
      isError: true,
      content: [{ text: 'There is no order 99' }],
    });
  });

  test('hears the counter tick', async () => {
    const demo = await connect(kind);
    expect(await demo.text('mcp://status/counter')).toBe('0');

    await demo.subscribe('mcp://status/counter');
    await demo.hear(UPDATED);

    expect(Number(await demo.text('mcp://status/counter'))).toBeGreaterThan(0);
  });

  test('sees a resource come and go', async () => {
    const demo = await connect(kind);
    const isListed = async () => (await demo.list()).some(({ name }) => name === 'Notice');
    await demo.followList();

    await demo.call('post_notice', { text: 'Back at noon' });
    await demo.hear(LIST_CHANGED);
    expect(await isListed()).toBe(true);
    expect(await demo.text('mcp://status/notice')).toBe('Back at noon');

    await demo.call('remove_notice');
    await demo.hear(LIST_CHANGED, 2);
    expect(await isListed()).toBe(false);
    await expect(demo.read('mcp://status/notice')).rejects.toThrow(/not found/i);
  });

  test('answers the question of a read, and follows its progress', async () => {
    const answers = [{ action: 'accept', content: { unit: 'kg' } }, { action: 'decline' }];
    const demo = await connect(kind, { answer: () => answers.shift() });

    const report = await demo.text('mcp://reports/orders', { onprogress() {} });

    expect(report).toBe('new: 1.95 kg\npacked: 2.15 kg\nshipped: 2.55 kg');
    expect(demo.progress).toMatchObject([1, 2, 3].map((progress) => ({ progress, total: 3 })));
    expect(await demo.text('mcp://reports/orders')).toMatch(/^new: 1950 g\n/);
  });

  test('reaches resources through tools and a prompt', async () => {
    const demo = await connect(kind);
    const { messages } = await demo.client.getPrompt({
      name: 'write_to_customer',
      arguments: { id: '3' },
    });

    expect(messages[0].content).toMatchObject({
      type: 'resource',
      resource: { uri: 'db://orders/3' },
    });
    expect(JSON.stringify(await demo.call('get_order', { id: 3 }))).toContain('Oolong');
    expect(JSON.stringify(await demo.call('read_resource', { uri: 'db://orders/2' }))).toContain(
      'Sencha',
    );
  });

  test('is a guest, with a profile of its own', async () => {
    const demo = await connect(kind);

    expect(await demo.json('user://guest')).toEqual({ name: 'guest', scopes: [] });
    await expect(demo.read('user://manager')).rejects.toThrow(/not found/i);
    await expect(demo.read('mcp://staff/payroll')).rejects.toThrow(/not found/i);
  });
});

test('a modern client is told how long it may cache', async () => {
  const { client } = await connect(MODERN);

  expect(await client.readResource({ uri: 'config:///db' })).toMatchObject({
    ttlMs: 60_000,
    cacheScope: 'public',
  });
});

test('an edit to a sample file is heard, and so is a new file', async () => {
  const folder = await copyDemo();
  const demo = await connect(MODERN, { main: join(folder, 'dist/main.js') });
  await demo.followList();
  // As the explorer expands the template.
  const uri = 'file:///notes%2Fopening-hours.txt';
  await demo.subscribe(uri);

  await writeFile(join(folder, 'samples/notes/opening-hours.txt'), 'Always open');
  expect((await demo.hear(UPDATED))[0]).toMatchObject({ uri });
  expect(await demo.text(uri)).toBe('Always open');

  await writeFile(join(folder, 'samples/menu.txt'), 'Tea');
  await demo.hear(LIST_CHANGED);
  expect(await demo.list()).toContainEqual(expect.objectContaining({ uri: 'file:///menu.txt' }));
});
