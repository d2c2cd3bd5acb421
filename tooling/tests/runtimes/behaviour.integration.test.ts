import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { RUNTIMES, serveOn } from './runtimes.fixture.ts';

const STAND_INS = [
  [/^vitest$/, 'vitest.fixture.ts'],
  [/^\.\/transports\.fixture\.ts$/, 'own-transport.fixture.ts'],
];

// Deno 2.9 does not notice a client leave before the answer has begun, if the body came after the headers.
const BEYOND_THE_RUNTIME = { deno: /a disconnect aborts that client's signals/ };

const bundling = (runtime: string) => ({
  conditions: runtime === 'workerd' ? ['workerd'] : [],
  external: ['node:*'],
  // The published schemas need `eval`, which workerd forbids, so messages are held to our own.
  define: { 'process.env.TEST_VECTORS': 'undefined', 'process.env.TEST_MATRIX': '"full"' },
  plugins: STAND_INS.map(([filter, file]) => ({
    name: file,
    setup: (build) =>
      build.onResolve({ filter }, () => ({ path: join(import.meta.dirname, file) })),
  })),
});

/** Passes a client's leaving on as a reset. workerd does not notice a polite one until it writes. */
async function behindRelay(origin: string) {
  const relay = createServer({ noDelay: true }, (client) => {
    const server = connect({
      port: Number(new URL(origin).port),
      host: '127.0.0.1',
      noDelay: true,
    });
    client.pipe(server, { end: false }).pipe(client);
    client.on('error', () => {}).on('close', () => server.resetAndDestroy());
    server.on('error', () => client.destroy());
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void relay.close());
  await once(relay, 'listening');
  return `http://127.0.0.1:${relay.address().port}`;
}

test.each(RUNTIMES)('the live behaviour suite passes on %s', async (runtime) => {
  const app = await serveOn(runtime, 'live-suite.fixture.ts', bundling(runtime), ['nodejs_compat']);
  onTestFinished(app.stop);
  const origin = await behindRelay(app.origin);
  const names = await app.visit('/');
  expect(names.length).toBeGreaterThan(150);
  const failures = [];
  for (const index of names.keys()) {
    if (BEYOND_THE_RUNTIME[runtime]?.test(names[index])) continue;
    failures.push(...(await (await fetch(`${origin}/run/${index}`)).json()));
  }
  expect(failures).toEqual([]);
});
