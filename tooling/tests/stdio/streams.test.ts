import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { PassThrough, Writable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { ResourceServer } from '@mcp-resources/server';
import { serveStdio } from '@mcp-resources/transport-stdio';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listen, messagesOf, read, textOf } from './child.fixture.ts';

function setUp(output: Writable = new PassThrough(), options = {}) {
  const errors = [];
  const server = new ResourceServer({
    name: 'streams',
    version: '1',
    onError: (error) => errors.push(error),
  })
    .resource('echo://{text}', { name: 'Echo', read: ({ text }) => text })
    .resource('later://{text}', { name: 'Later', read: async ({ text }) => text })
    .resource('test://big', { name: 'Big', read: () => 'x'.repeat(100_000) });
  onTestFinished(() => server.close());
  const input = new PassThrough();
  const handle = serveStdio(server, { input, output, ...options });
  return { server, errors, input, output, handle, ...messagesOf(output) };
}

test.each([{ stdin: new PassThrough() }, { closeTimeoutMs: -1 }])(
  'names the option that it cannot use (%#)',
  (options) => {
    expect(() => setUp(undefined, options)).toThrow(Object.keys(options)[0]);
  },
);

test('serves each client of a socket server, and leaves the console alone', async () => {
  const { write } = process.stdout;
  const { server } = setUp();
  const listener = createServer({ allowHalfOpen: true }, (socket) => {
    serveStdio(server, { input: socket, output: socket });
  }).listen(0, '127.0.0.1');
  await once(listener, 'listening');

  for (const text of ['first', 'second']) {
    const socket = connect(listener.address().port, '127.0.0.1');
    socket.end(read(1, `later://${text}`));
    expect((await messagesOf(socket).rest()).map(textOf)).toEqual([text]);
  }
  expect(process.stdout.write).toBe(write);
  await once(listener.close(), 'close');
});

test('takes an input that is paused and already decoded', async () => {
  const { server } = setUp();
  const [input, output] = [new PassThrough({ encoding: 'utf8' }).pause(), new PassThrough()];
  input.end(read(1, 'echo://é'));
  serveStdio(server, { input, output });
  expect((await messagesOf(output).rest()).map(textOf)).toEqual(['é']);
});

test('escapes the separators at which some readers end a line', async () => {
  const { server } = setUp();
  const [input, output] = [new PassThrough(), new PassThrough({ encoding: 'utf8' })];
  const text = 'a\u2028b\\\u2029c\u0085';
  input.end(read(1, `echo://${encodeURIComponent(text)}`));
  serveStdio(server, { input, output });
  const written = (await output.toArray()).join('');
  expect(written).not.toMatch(/[\u0085\u2028\u2029]/);
  expect(textOf(JSON.parse(written))).toBe(text);
});

test.each(['echo', 'later'])('writes the answers of one tick together (%s)', async (scheme) => {
  const writes = [];
  const { input, handle } = setUp(
    new Writable({
      write(chunk, _encoding, done) {
        writes.push(String(chunk));
        done();
      },
    }),
  );
  input.end(Array.from({ length: 64 }, (_, id) => `${read(id, `${scheme}://a`)}\n`).join(''));
  await handle.closed;
  expect(writes.map((text) => text.trimEnd().split('\n').length)).toEqual([64]);
});

test('stops taking input while the output is full', async () => {
  const { input, output, next } = setUp();
  input.write(`${read(1, 'test://big')}\n`);
  await nextTurn();
  input.write(`${read(2, 'test://big')}\n`);
  await nextTurn();
  expect(input.readableLength).toBeGreaterThan(0);
  expect(output.writableLength).toBeLessThan(150_000);
  expect([(await next()).id, (await next()).id]).toEqual([1, 2]);
});

test('merges updates for a client that does not read, and tells it of the last', async () => {
  const { server, input, next, rest, handle } = setUp();
  input.write(`${listen(1, 'echo://a')}\n`);
  await nextTurn();
  input.write(`${read(2, 'test://big')}\n`);
  await nextTurn();
  for (let change = 0; change < 1000; change++) await server.notifyUpdated('echo://a');

  await next();
  expect((await next()).id).toBe(2);
  expect((await next()).params.uri).toBe('echo://a');
  await handle.close();
  expect((await rest()).filter(({ params }) => params?.uri)).toEqual([]);
});

test('close() ends the output and leaves the server open', async () => {
  const { server, handle, rest } = setUp();
  await handle.close();
  expect(await rest()).toEqual([]);

  const [input, output] = [new PassThrough().end(read(1, 'echo://again')), new PassThrough()];
  serveStdio(server, { input, output });
  expect((await messagesOf(output).rest()).map(textOf)).toEqual(['again']);
});

test('a client that never reads cannot hold up the closing of the server', async () => {
  const { server, input, output, handle } = setUp(undefined, { closeTimeoutMs: 20 });
  input.write(`${read(1, 'test://big')}\n`);
  await nextTurn();
  await server.close();
  await handle.closed;
  expect(output.destroyed).toBe(true);
});

test('close() aborts a read that outlasts the deadline, but the end of input waits', async () => {
  const { server, input, handle } = setUp(undefined, { closeTimeoutMs: 0 });
  const reading = new Promise<AbortSignal>((resolve) => {
    server.resource('test://never', {
      name: 'Never',
      read: (_, { signal }) => new Promise(() => resolve(signal)),
    });
  });
  input.end(read(1, 'test://never'));
  const signal = await reading;
  // Another connection's deadline passes meanwhile.
  const other = setUp(undefined, { closeTimeoutMs: 1 });
  other.input.write(`${read(1, 'test://big')}\n`);
  await nextTurn();
  await other.handle.close();
  expect(signal.aborted).toBe(false);
  await handle.close();
  expect(signal.aborted).toBe(true);
});

test('close() gives a client that is behind until the deadline', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const { input, handle, rest } = setUp();
  input.write(`${read(1, 'test://big')}\n`);
  await nextTurn();
  const closed = handle.close();
  vi.advanceTimersByTime(4999);
  expect((await rest()).map(({ id }) => id)).toEqual([1]);
  await closed;
});

test.each([
  ['is idle', 0, 600_000],
  ['does not read', 1000, 20],
])('close() frees the socket of a client that %s', async (_name, reads, closeTimeoutMs) => {
  const { server } = setUp();
  const listener = createServer({ allowHalfOpen: true }).listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const client = connect({ port: listener.address().port, host: '127.0.0.1', allowHalfOpen: true });
  onTestFinished(() => void client.destroy());
  client.on('error', () => {}).write(`\n${`${read(1, 'test://big')}\n`.repeat(reads)}`);
  const [socket] = await once(listener, 'connection');
  const handle = serveStdio(server, { input: socket, output: socket, closeTimeoutMs });
  await once(socket, 'data');
  await handle.close();
  await once(listener.close(), 'close');
  expect(socket.destroyed).toBe(true);
});

test.each([-1, Number.NaN, '5'])('refuses %o as closeTimeoutMs', (closeTimeoutMs) => {
  expect(() => setUp(undefined, { closeTimeoutMs })).toThrow('closeTimeoutMs');
});

test('ends at once on a server that is closed', async () => {
  const { server } = setUp();
  await server.close();
  const output = new PassThrough();
  await serveStdio(server, { input: new PassThrough(), output }).closed;
  expect(output.writableEnded).toBe(true);
});

test.each(['input', 'output'])('reports a fault of the %s, and closes', async (side) => {
  const streams = setUp();
  const fault = new Error('The device is on fire');
  streams[side].destroy(fault);
  await streams.handle.closed;
  expect(streams.errors).toEqual([fault]);
});

test('refuses to serve twice on one output', () => {
  const { server, input, output } = setUp();
  expect(() => serveStdio(server, { input, output })).toThrow(/already being served/);
});
