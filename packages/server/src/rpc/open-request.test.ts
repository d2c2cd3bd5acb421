import { expect, test, vi } from 'vitest';
import { ResourceError } from '../index.ts';
import { modern, serve } from '../server.fixture.ts';

/** A server whose one handler runs until `finish`, and the signals that it was given. */
function withSlowHandler(middleware) {
  const { server } = serve();
  const slow = { server, signals: [], finish() {} };
  const read = (_, { signal }) =>
    new Promise((resolve) => {
      slow.signals.push(signal);
      slow.finish = () => resolve('fresh');
    });
  server.use(middleware).resource('x://a', { name: 'A', read });
  return Object.assign(slow, { read: () => modern(server)('resources/read', { uri: 'x://a' }) });
}

test('a handler that is still running is aborted when middleware answers with an error', async () => {
  const slow = withSlowHandler((_, next) =>
    Promise.race([next(), Promise.reject(new ResourceError('Too slow'))]),
  );
  await expect(slow.read()).rejects.toMatchObject({ message: 'Too slow' });
  expect(slow.signals[0].reason).toMatchObject({ name: 'AbortError', message: 'Too slow' });
});

test('a handler does not start after an error has been sent', async () => {
  let proceed: () => Promise<unknown>;
  const slow = withSlowHandler((_, next) => {
    proceed = next;
    throw new ResourceError('Too slow');
  });
  await expect(slow.read()).rejects.toBeDefined();
  await expect(proceed()).rejects.toMatchObject({ name: 'AbortError' });
  expect(slow.signals).toEqual([]);
});

test("a running handler is aborted when its module's middleware gives a result", async () => {
  const { server } = serve();
  const signals = [];
  const call = (_, { signal }) => new Promise(() => signals.push(signal));
  const impatient = async (_, next) => {
    next();
    await vi.waitUntil(() => signals[0]);
    return { content: [] };
  };
  server.mount((scope) => void scope.use(impatient).tool('a', { call }));
  await modern(server)('tools/call', { name: 'a' });
  expect(signals[0].aborted).toBe(true);
});

test("a handler's own error does not abort what it has started", async () => {
  const { server } = serve();
  const read = vi.fn(async (_params, _context) => null);
  server.use((_, next) => next()).resource('x://a', { name: 'A', read });
  await expect(modern(server)('resources/read', { uri: 'x://a' })).rejects.toBeDefined();
  expect(read.mock.calls[0][1].signal.aborted).toBe(false);
});

test('spreading and rest patterns keep every part of a context and of a request', async () => {
  const { server } = serve();
  const copies = [];
  server.use((request, next) => copies.push({ ...request }) && next());
  server.resource('x://a', { name: 'A', read: () => 'inner' });
  server.resource('y://{id}', {
    name: 'B',
    async read(_, { uri, ...context }) {
      copies.push(context);
      context.log('info', uri);
      return `${context.uriFor({ id: 2 })} ${(await context.embed('x://a'))[0].resource.text}`;
    },
  });
  const { contents } = await modern(server)('resources/read', { uri: 'y://1' });
  expect(contents[0].text).toBe('y://2 inner');
  expect(copies[0]).toMatchObject({ signal: expect.any(AbortSignal), template: 'y://{id}' });
  expect(copies[1].signal).toBe(copies[0].signal);
  expect(Object.keys(copies[1])).toEqual(
    expect.arrayContaining(['auth', 'client', 'progress', 'elicit', 'sample', 'roots', 'link']),
  );
});
