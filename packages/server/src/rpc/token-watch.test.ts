import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { ada, modernMeta, serve } from '../server.fixture.ts';
import { createGate } from '../transport.ts';

const MINUTE = 60_000;

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A socket with a call that never ends. `provider.check` answers for its token. */
async function openSocket(timeouts = {}) {
  const provider = { check: (): unknown => ada };
  const { server, errors } = serve({ authenticate: () => provider.check(), timeouts });
  const signals = [];
  server.tool('wait', { call: (_, { signal }) => new Promise(() => signals.push(signal)) });
  const close = vi.fn();
  const caller = await createGate(server.endpoint).identify('Bearer t', 'localhost', '/');
  const params = { name: 'wait', _meta: modernMeta };
  server.endpoint
    .connect({ send: () => true, close }, caller)
    .receive(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }));
  return { provider, close, signals, errors };
}

test('a revoked token ends its socket within a minute, and its handlers learn why', async () => {
  const { provider, close, signals } = await openSocket();
  provider.check = () => undefined;
  await vi.advanceTimersByTimeAsync(MINUTE);
  expect(close).toHaveBeenCalledWith('expired');
  expect(signals[0].reason.cause).toMatchObject({ data: { reason: 'token-revoked' } });
});

test.each([
  ['throws', () => Promise.reject(new Error('Away'))],
  ['hangs', () => new Promise(() => {})],
])('a check that %s is tried again for five minutes, each time', async (_, failing) => {
  const { provider, close, errors } = await openSocket();
  for (const check of [failing, () => ada, failing]) {
    provider.check = check;
    await vi.advanceTimersByTimeAsync(4 * MINUTE);
  }
  expect(close).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(4 * MINUTE);
  expect(close).toHaveBeenCalledWith('expired');
  expect(errors).toHaveLength(2);
});

test('with reauthenticateMs: false, a token is checked only once', async () => {
  const { provider, close } = await openSocket({ reauthenticateMs: false });
  provider.check = () => undefined;
  await vi.advanceTimersByTimeAsync(60 * MINUTE);
  expect(close).not.toHaveBeenCalled();
});

test("a transport's own check that throws at once counts as an outage", async () => {
  const { server, errors } = serve();
  const close = vi.fn();
  const reauthenticate = () => {
    throw new Error('Away');
  };
  server.endpoint.connect({ send: () => true, close }, { auth: ada, reauthenticate });
  await vi.advanceTimersByTimeAsync(7 * MINUTE);
  expect(close).toHaveBeenCalledWith('expired');
  expect(errors).toHaveLength(1);
});
