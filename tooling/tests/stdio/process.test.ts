import { once } from 'node:events';
import { expect, test } from 'vitest';
import { listen, read, startChild, textOf } from './child.fixture.ts';

const QUIET_EXIT = { code: 0, stderr: '' };

test('exits by itself when the input is empty', async () => {
  const child = startChild();
  expect(await child.finish()).toEqual([]);
  expect(await child.exited).toEqual(QUIET_EXIT);
});

test('writes the replies that it owes at the end of input', async () => {
  const child = startChild();
  expect((await child.finish(`${read(1, 'test://after-input')}\n`)).map(textOf)).toEqual(['late']);
  expect(await child.exited).toEqual(QUIET_EXIT);
});

test('stops a watch at the end of input, and exits', async () => {
  const child = startChild();
  await child.write(`${listen(1, 'test://clock')}\n`);
  expect((await child.next()).method).toBe('notifications/subscriptions/acknowledged');
  expect((await child.next()).method).toBe('notifications/resources/updated');
  await child.finish();
  expect(await child.exited).toEqual(QUIET_EXIT);
});

test('exits quietly when its output is closed, though its input stays open', async () => {
  const child = startChild();
  child.process.stdout.destroy();
  await child.write(`${listen(1, 'test://clock')}\n`);
  expect(await child.exited).toEqual(QUIET_EXIT);
});

test('exits when its output is closed during a large answer, though its input stays open', async () => {
  const child = startChild();
  await child.write(`${read(1, 'test://huge')}\n`);
  await once(child.process.stdout, 'readable');
  child.process.stdout.destroy();
  expect(await child.exited).toEqual(QUIET_EXIT);
});

test('exits when the server closes, though its input stays open', async () => {
  const child = startChild();
  await child.write(`${read(1, 'test://shutdown')}\n`);
  expect(textOf(await child.next())).toBe('bye');
  expect(await child.exited).toEqual(QUIET_EXIT);
});

test('stops between lines for a client that does not read, and then loses nothing', async () => {
  const child = startChild();
  const ids = Array.from({ length: 200 }, (_, id) => id);
  child.process.stdin.end(ids.map((id) => `${read(id, 'test://big')}\n`).join(''));

  // All 200 requests are in one chunk, and only a few answers fit in the pipe.
  const [, served] = await child.logged(/served (\d+)\n/);
  expect(Number(served)).toBeLessThan(20);

  for (const id of ids) expect((await child.next()).id).toBe(id);
  expect((await child.exited).code).toBe(0);
});

test('sends whatever a handler prints to standard error', async () => {
  const child = startChild();
  expect((await child.finish(read(1, 'test://noisy'))).map(textOf)).toEqual(['quiet']);
  expect((await child.exited).stderr).toMatch(
    /from log.*from info.*from table.*from an early reference.*from write/s,
  );
});

test('survives printing when standard error is closed', async () => {
  const child = startChild();
  child.process.stderr.destroy();
  await child.write(`${read(1, 'test://noisy')}\n`);
  expect(textOf(await child.next())).toBe('quiet');
  expect((await child.finish(read(2, 'test://noisy'))).map(textOf)).toEqual(['quiet']);
  expect((await child.exited).code).toBe(0);
});
