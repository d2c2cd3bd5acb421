import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, onTestFinished, test, vi } from 'vitest';
import { eventually, gate } from '../../../../tooling/tests/behaviour/waiting.fixture.ts';
import { ErrorCode } from '../index.ts';
import { legacy, modern, serve } from '../server.fixture.ts';
import { connectInMemory } from '../testing.ts';

const hang = () => gate().opened;

test('the clock stands still while the client is being asked', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  onTestFinished(() => vi.useRealTimers());
  const { server } = serve({ timeouts: { requestMs: 100 } });
  const sleep = () => new Promise((resolve) => setTimeout(resolve, 60));
  server.resource('ask://a', {
    name: 'Asks',
    read: (_, { roots }) => sleep().then(roots).then(hang),
  });
  const { send, received } = await legacy(server, undefined, { roots: {} });
  send({ jsonrpc: '2.0', id: 'read', method: 'resources/read', params: { uri: 'ask://a' } });
  await vi.advanceTimersByTimeAsync(60_000);
  await eventually(() => expect(received.at(-1).method).toBe('roots/list'));
  const question = received.at(-1);

  send({ jsonrpc: '2.0', id: question.id, result: { roots: [] } });
  await vi.advanceTimersByTimeAsync(39);
  expect(received.at(-1)).toBe(question);
  await vi.advanceTimersByTimeAsync(1);
  expect(received.at(-1)).toMatchObject({ id: 'read', error: { code: ErrorCode.Timeout } });
});

test("an embedded resource's deadline ends it alone, however many there are", async () => {
  const { server } = serve();
  const warn = vi.spyOn(process, 'emitWarning');
  const signals = [];
  const read = (_, { signal }) => hang(signals.push(signal));
  server.resource('slow://{id}', { name: 'Slow', timeoutMs: 1, read }).tool('all', {
    async call(_, { embed, signal }) {
      const reads = Array.from({ length: 20 }, (_, id) =>
        embed(`slow://${id}`).catch((e) => e.code),
      );
      return `${[...new Set(await Promise.all(reads))]} ${signal.aborted}`;
    },
  });
  const { content } = await modern(server)('tools/call', { name: 'all' });
  expect(content[0].text).toBe(`${ErrorCode.Timeout} false`);
  expect(signals.filter(({ aborted }) => aborted)).toHaveLength(20);
  expect(warn).not.toHaveBeenCalled();
});

test("read_resource has the resource's deadline, and not the server's", async () => {
  const { server } = serve({ resourceTools: true, timeouts: { requestMs: 1 } });
  server.resource('slow://a', { name: 'Slow', timeoutMs: 20, read: hang });
  // The tools load on first use, which may itself outlast this deadline.
  await vi.waitFor(() => modern(server)('tools/list'));
  const call = { name: 'read_resource', arguments: { uri: 'slow://a' } };
  await expect(modern(server)('tools/call', call)).rejects.toMatchObject({
    message: 'The request timed out after 20 ms (timeoutMs)',
  });
});

test('a read that hangs under memo does not hold up the next one', async () => {
  const { server } = serve();
  const read = vi.fn(() => 'Recovered').mockImplementationOnce(hang);
  server.resource('m://a', { name: 'M', timeoutMs: 300, memo: { ttlMs: 60_000 }, read });
  const ask = () => modern(server)('resources/read', { uri: 'm://a' });
  await expect(ask()).rejects.toMatchObject({ code: ErrorCode.Timeout });
  expect((await ask()).contents[0].text).toBe('Recovered');
});

test.each([
  ['with room for all', { answerBytes: 2 ** 40, clientAnswerBytes: 2 ** 40 }, 10_000],
  ['paced, so that some never start', {}, undefined],
])('ten thousand reads that hang leave nothing behind: %s', async (_, room, started) => {
  setFlagsFromString('--expose-gc');
  const collectGarbage = runInNewContext('gc');
  const { server, errors } = serve({ limits: { requestsInFlight: 10_000, ...room } });
  const signals = [];
  let aborts = 0;
  function read({ id }, { signal }) {
    if (id === 'quick') return 'Its size is now known, so the rest start at once';
    signals.push(new WeakRef(signal));
    signal.addEventListener('abort', () => aborts++);
    return hang();
  }
  const definition = { name: 'Slow', timeoutMs: 1, watch() {}, read };
  server
    .resource('plain://{id}', definition)
    .resource('memo://{id}', { ...definition, memo: { ttlMs: 1 } });
  const client = connectInMemory(server);
  const ask = (uri) => client.request('resources/read', { uri }).catch(({ code }) => code);
  for (const uri of ['plain://quick', 'memo://quick'])
    await eventually(async () => expect(await ask(uri)).toHaveProperty('contents'));
  await server.notifyUpdated('memo://quick');

  const timers = () => process.getActiveResourcesInfo().filter((kind) => kind === 'Timeout').length;
  const timersBefore = timers();
  const answers = Array.from({ length: 10_000 }, (_, n) =>
    ask(`${n % 2 ? 'memo' : 'plain'}://${n}`),
  );
  expect(server.status().requestsInFlight).toBe(10_000);
  expect(new Set(await Promise.all(answers))).toEqual(new Set([ErrorCode.Timeout]));

  await setImmediate();
  collectGarbage();
  expect(aborts).toBeGreaterThan(0);
  expect({ aborts, errors }).toEqual({ aborts: started ?? signals.length, errors: [] });
  expect(timers()).toBeLessThanOrEqual(timersBefore + 1); // The test runner has one now and then.
  expect(server.status()).toMatchObject({ requestsInFlight: 0, watches: 0 });
  expect(signals.filter((signal) => signal.deref()).length).toBe(0);
});

test.each([
  ['resources/read', { uri: 'slow://a' }],
  ['tools/call', { name: 'read_resource', arguments: { uri: 'slow://a' } }],
  ['tools/call', { name: 'slow' }],
  ['prompts/get', { name: 'slow' }],
])('a rule slower than timeoutMs still hides from %s of %j', async (method, params) => {
  const ask = (server) => modern(server)(method, params).catch(({ code }) => code);
  const [absent, denied] = [0, 1].map(() =>
    serve({ resourceTools: true }).server.prompt('other', { get: hang }),
  );
  const allow = () => new Promise((resolve) => setTimeout(resolve, 20, false));
  denied
    .resource('slow://a', { name: 'Slow', timeoutMs: 1, allow, read: hang })
    .tool('slow', { timeoutMs: 1, allow, call: hang })
    .prompt('slow', { timeoutMs: 1, allow, get: hang });
  expect(await ask(denied)).toEqual(await ask(absent));
});
