import { expect, test } from 'vitest';
import { ada, isAdmin, serve } from '../server.fixture.ts';

/** A session of Ada's, with its stream open. */
async function openSession(server) {
  const { sessions } = server.endpoint;
  const channel = (done) => ({
    send: () => true,
    reply: (json) => done(JSON.parse(json)),
    open: done,
    close: done,
  });
  const params = {
    protocolVersion: '2025-11-25',
    capabilities: {},
    clientInfo: { name: 'a', version: '1' },
  };
  const id = await new Promise((onSession) =>
    sessions.open(
      { jsonrpc: '2.0', id: 0, method: 'initialize', params },
      channel(() => {}),
      { auth: ada },
      onSession,
    ),
  );
  await new Promise((done) => sessions.stream(id, channel(done), { auth: ada }));
  return (message, auth = ada) =>
    new Promise((done) =>
      sessions.exchange(id, { jsonrpc: '2.0', ...message }, channel(done), { auth }),
    );
}

test("a subscribe is judged by its own token, whatever the stream's may do", async () => {
  const { server } = serve();
  const send = await openSession(
    server.resource('x://a', { name: 'A', allow: isAdmin, read: () => '' }),
  );
  const subscribe = { id: 1, method: 'resources/subscribe', params: { uri: 'x://a' } };
  expect(await send(subscribe, { ...ada, scopes: [] })).toMatchObject({ error: { code: -32002 } });
  expect(await send(subscribe)).toMatchObject({ result: {} });
});

test('a cancellation that is nested without end is dropped, not passed between replicas', async () => {
  const { server, errors } = serve();
  const send = await openSession(server);
  const reason = JSON.parse(`${'['.repeat(50_000)}${']'.repeat(50_000)}`);
  expect(await send({ method: 'notifications/cancelled', params: { requestId: 9, reason } })).toBe(
    'finished',
  );
  expect(errors).toEqual([]);
});
