import { EventEmitter, once } from 'node:events';
import { expect, test } from 'vitest';
import { listen, read, textOf } from '../http/messages.fixture.ts';
import { connect, refusal, setUp } from './client.fixture.ts';

test('close ends subscriptions, lets a read finish, and takes nobody new', async () => {
  const { url, close, next } = await setUp({ closeTimeoutMs: 600_000 });
  const { ask, send, receive, closed } = await connect(url);
  await ask(listen('live://1'));
  const reading = next('reading');
  send(read('slow://read', {}, 2));
  const finish = await reading;

  const closing = close();
  expect(await receive()).toMatchObject({ id: 1, result: { resultType: 'complete' } });
  await expect(connect(url)).rejects.toThrow('ECONNREFUSED');
  finish('in time');
  expect(textOf(await receive())).toBe('in time');
  expect(await closed).toBe(1001);
  await closing;
});

test('close aborts what outlasts the deadline', async () => {
  const { url, close, next } = await setUp({ closeTimeoutMs: 20 });
  const { send, closed } = await connect(url);
  const [reading, aborted] = [next('reading'), next('aborted')];
  send(read('slow://read'));
  await reading;
  await Promise.all([close(), close(), aborted]);
  expect(await closed).toBe(1006);
});

test('close does not wait for a token that is being checked', async () => {
  const events = new EventEmitter();
  const authenticate = () => new Promise(() => events.emit('asked'));
  const { url, close } = await setUp({ closeTimeoutMs: 600_000 }, { authenticate });
  const refused = refusal(url, ['mcp', 'bearer.alice']);
  await once(events, 'asked');
  await close();
  expect((await refused).status).toBe(503);
});

test("the server's close closes the listener", async () => {
  const { url, server } = await setUp();
  const { closed } = await connect(url);
  await server.close();
  expect(await closed).toBe(1001);
  await expect(connect(url)).rejects.toThrow('ECONNREFUSED');
});
