import { readFileSync } from 'node:fs';
import { blob, ResourceServer } from '@mcp-resources/server';
import { connectInMemory } from '@mcp-resources/server/testing';
import { describe, expect, test } from 'vitest';
import { connect, LEGACY, LIST_CHANGED, MODERN, UPDATED } from './clients.fixture.ts';
import { SAMPLES, startDemo } from './demo.fixture.ts';

// What users of other resource servers expect to find, one test a feature. The demo shows each,
// except for options that would change it as a whole: those get a server of their own.

const identity = { name: 'test', version: '1.0.0' };
const COUNTER = 'mcp://status/counter';
const METRICS = 'mcp://status/metrics';

describe('registering', () => {
  test('a static resource maps a fixed URI to text', async () => {
    const demo = await connect(MODERN);
    expect(await demo.read('mcp://logs/system')).toEqual({
      uri: 'mcp://logs/system',
      mimeType: 'text/plain',
      text: 'System is running normally.',
    });
  });

  test('a resource is listed with its structured metadata', async () => {
    const demo = await connect(MODERN);
    expect(await demo.list()).toContainEqual({
      uri: 'mcp://images/logo',
      name: 'logo',
      title: 'Logo',
      description: "The shop's logo",
      mimeType: 'image/png',
      size: readFileSync(new URL('public/logo.png', SAMPLES)).length,
      annotations: { audience: ['user'], priority: 0.2 },
    });
  });

  test('a template is listed with its name, description and MIME type', async () => {
    const { client } = await connect(MODERN);
    expect((await client.listResourceTemplates()).resourceTemplates).toContainEqual({
      uriTemplate: 'mcp://logs/{node}',
      name: 'Log by node',
      description: 'The sample log lines of one machine',
      mimeType: 'text/plain',
    });
  });

  test('chained resources are listed in the order of registration', async () => {
    const demo = await connect(MODERN);
    expect((await demo.list()).slice(0, 5).map(({ uri }) => uri)).toEqual([
      'config:///app',
      'config:///db',
      COUNTER,
      METRICS,
      'mcp://logs/system',
    ]);
  });

  test('the resources capability is advertised, with subscriptions', async () => {
    const { client } = await connect(LEGACY);
    expect(client.getServerCapabilities().resources).toEqual({
      subscribe: true,
      listChanged: true,
    });
  });

  test('subscriptions can be turned off', async () => {
    const server = new ResourceServer({
      ...identity,
      capabilities: { resources: { subscribe: false } },
    });
    const { capabilities } = await connectInMemory(server).request('server/discover');
    expect(capabilities.resources.subscribe).toBeFalsy();
    expect(capabilities.resources.listChanged).toBe(true);
  });
});

describe('matching', () => {
  test('a template serves a family of URIs, and its handler gets the variables', async () => {
    const demo = await connect(MODERN);
    expect(await demo.text('log:///warning')).toBe(
      'Log level: warning\n09:31:15 store warning: Sencha is running low\n',
    );
    expect(await demo.text('log:///d%65bug')).toMatch(/^Log level: debug\n/);
    await expect(demo.text('log:///warn')).rejects.toThrow(/debug.*info.*warning.*error/);
  });

  test('a handler gets the full URI as it was requested', async () => {
    const demo = await connect(MODERN);
    expect(await demo.text('mcp://logs/t%69ll')).toMatch(
      /^Logs for till, read from mcp:\/\/logs\/t%69ll\n08:00/,
    );
  });

  test('a query expression of RFC 6570 is routed', async () => {
    const demo = await connect(MODERN);
    expect(await demo.json('db://orders?status=packed&limit=1')).toMatchObject([{ id: 29 }]);
  });

  test('a prefix template takes all that follows, and serves files', async () => {
    const demo = await connect(MODERN);
    expect(await demo.read('file:///public/index.html')).toMatchObject({
      mimeType: 'text/html',
      text: readFileSync(new URL('public/index.html', SAMPLES), 'utf8'),
    });
    await expect(demo.read('file:///../package.json')).rejects.toMatchObject({ code: -32602 });
  });

  test('a URI with no variable matches only itself', async () => {
    const demo = await connect(MODERN);
    await expect(demo.read('config:///app/more')).rejects.toThrow(/not found/i);
    await expect(demo.read('config:///application')).rejects.toThrow(/not found/i);
  });

  test('the first match can win, in the order of registration', async () => {
    const server = new ResourceServer({ ...identity, order: 'registration' })
      .resource('log:///{level}', { name: 'First', read: () => 'first' })
      .resource('log:///error', { name: 'Second', read: () => 'second' });
    expect(
      await connectInMemory(server).request('resources/read', { uri: 'log:///error' }),
    ).toMatchObject({
      contents: [{ text: 'first' }],
    });
  });
});

describe('content', () => {
  test('configuration is JSON, from the environment or else its defaults', async () => {
    const demo = await connect(MODERN, { env: { DEMO_SHOP: 'Leaf & "Pot"' } });
    const { mimeType, text } = await demo.read('config:///app');
    expect(mimeType).toBe('application/json');
    expect(JSON.parse(text)).toMatchObject({ shop: 'Leaf & "Pot"', logFormat: 'combined' });
  });

  test('metrics are text in the Prometheus format', async () => {
    const demo = await connect(MODERN);
    const lines = (await demo.text(METRICS)).trimEnd().split('\n');
    expect(lines[0]).toBe('# HELP mcp_requests_total Requests received.');
    for (const line of lines)
      expect(line).toMatch(/^(# (HELP|TYPE) \w+ .+|\w+(\{method="[\w/]+"\})? \d+)$/);
  });

  test('binary content goes out as a blob, and not as text', async () => {
    const demo = await connect(MODERN);
    const content = await demo.read('mcp://images/logo');
    expect(content).not.toHaveProperty('text');
    expect(Buffer.from(content.blob, 'base64').toString('latin1', 1, 4)).toBe('PNG');
  });

  test('a blob may be given in base64', async () => {
    const server = new ResourceServer(identity).resource('x://gif', {
      name: 'GIF',
      read: () => blob('R0lGODlh', 'image/gif'),
    });
    const { contents } = await connectInMemory(server).request('resources/read', {
      uri: 'x://gif',
    });
    expect(contents).toEqual([{ uri: 'x://gif', mimeType: 'image/gif', blob: 'R0lGODlh' }]);
  });

  test('the handler runs on every read', async () => {
    const demo = await connect(MODERN);
    expect(await demo.text(METRICS)).toContain('{method="resources/read"} 1\n');
    expect(await demo.text(METRICS)).toContain('{method="resources/read"} 2\n');
  });
});

describe('failing', () => {
  test('a handler can fail with a message for the client', async () => {
    const demo = await connect(MODERN);
    await expect(demo.read('mcp://errors/explained')).rejects.toThrow('closed for stocktaking');
  });

  test('any other exception is a JSON-RPC error, whose cause stays on the server', async () => {
    const server = await startDemo();
    const demo = await connect(MODERN, { url: server.http });
    await expect(demo.read('mcp://errors/unexpected')).rejects.toMatchObject({
      code: -32603,
      message: expect.not.stringContaining('1234'),
    });
    await server.printed('stderr', /The code 1234/);
  });
});

describe('changing', () => {
  test('a change to the list is announced', async () => {
    const demo = await connect(LEGACY);
    await demo.call('post_notice', { text: 'Closed on Sunday' });
    expect(await demo.hear(LIST_CHANGED)).toHaveLength(1);
  });

  test('subscribing and unsubscribing can be observed', async () => {
    const demo = await connect(LEGACY);
    const unsubscribe = await demo.subscribe('config:///app');
    expect(await demo.text(METRICS)).toContain('\nmcp_subscriptions 1\n');
    await unsubscribe();
    expect(await demo.text(METRICS)).toContain('\nmcp_subscriptions 0\n');
  });

  test('a polling loop runs only while someone is subscribed', async () => {
    const demo = await connect(LEGACY);
    const unsubscribe = await demo.subscribe(COUNTER);
    await demo.hear(UPDATED);
    await unsubscribe();
    const count = await demo.text(COUNTER);

    // The metrics change every two seconds, in which a running counter would tick.
    const ticks = (await demo.hear(UPDATED)).length;
    await demo.subscribe(METRICS);
    expect((await demo.hear(UPDATED, ticks + 1)).at(-1).uri).toBe(METRICS);

    expect(Number(count)).toBeGreaterThan(0);
    expect(await demo.text(COUNTER)).toBe(count);
  });

  test('one call reaches every session that subscribed to the URI, and no other', async () => {
    const { http: url } = await startDemo();
    const [modern, legacy, other] = await Promise.all(
      [MODERN, LEGACY, MODERN].map((kind) => connect(kind, { url })),
    );
    await modern.subscribe('db://orders/1');
    await legacy.subscribe('db://orders/1');
    await other.subscribe('db://orders/10');

    await other.call('set_order_status', { id: 1, status: 'packed' });
    await other.call('set_order_status', { id: 10, status: 'packed' });

    expect(await modern.hear(UPDATED)).toMatchObject([{ uri: 'db://orders/1' }]);
    expect((await legacy.hear(UPDATED))[0]).toMatchObject({ uri: 'db://orders/1' });
    expect(await other.hear(UPDATED)).toMatchObject([{ uri: 'db://orders/10' }]);
  });
});

describe("a handler's context", () => {
  test('a read can log', async () => {
    const demo = await connect(LEGACY);
    await demo.client.setLoggingLevel('info');
    await demo.read('mcp://reports/orders');
    expect(await demo.hear('notifications/message')).toEqual([
      { level: 'info', data: 'Weighing the orders in g' },
    ]);
  });

  test('a read can make a request of the client', async () => {
    const questions = [];
    const answer = ({ message }) => {
      questions.push(message);
      return { action: 'accept', content: { unit: 'kg' } };
    };
    const demo = await connect(LEGACY, { answer });
    expect(await demo.text('mcp://reports/orders')).toContain(' kg');
    expect(questions).toEqual(['Which unit should the report use?']);
  });

  test('a read can report progress', async () => {
    const demo = await connect(MODERN);
    await demo.read('mcp://reports/orders', { onprogress() {} });
    expect(demo.progress.map(({ message }) => message)).toEqual([
      'Weighed the new orders',
      'Weighed the packed orders',
      'Weighed the shipped orders',
    ]);
  });
});
