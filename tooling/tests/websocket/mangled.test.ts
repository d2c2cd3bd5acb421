import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { rawSocket } from '../http/client.fixture.ts';
import { mangledMessage, mishap, SEED, suffer } from '../http/mangling.fixture.ts';
import { read, textOf } from '../http/messages.fixture.ts';
import { authenticate } from '../http/server.fixture.ts';
import { connect, setUp } from './client.fixture.ts';

const HANDSHAKE = [
  'GET /mcp HTTP/1.1',
  'Host: localhost',
  'Connection: Upgrade',
  'Upgrade: websocket',
  'Sec-WebSocket-Version: 13',
  `Sec-WebSocket-Key: ${Buffer.alloc(16).toString('base64')}`,
  'Sec-WebSocket-Protocol: mcp, bearer.alice',
  '\r\n',
].join('\r\n');

/** A text frame whose mask is all zeros. */
function frame({ json }) {
  const payload = Buffer.from(json.padEnd(126));
  const header = Buffer.from([0x81, 0xfe, payload.length >> 8, payload.length, 0, 0, 0, 0]);
  return Buffer.concat([header, payload]);
}

// Vitest fails the run on any uncaught exception or unhandled rejection.
test('survives mangled handshakes and frames, and cut connections', async () => {
  const { url, server, errors, counts, close } = await setUp(
    { closeTimeoutMs: 600_000 },
    { authenticate },
  );
  const visit = fc.tuple(fc.boolean(), fc.array(mangledMessage, { minLength: 1 }), mishap);

  for (const [upgraded, messages, mishap] of fc.sample(visit, { seed: SEED, numRuns: 800 })) {
    const { socket, until } = await rawSocket(url);
    if (upgraded) {
      socket.write(HANDSHAKE);
      await until('101 Switching Protocols');
    }
    const bytes = Buffer.concat([Buffer.from(upgraded ? '' : HANDSHAKE), ...messages.map(frame)]);
    await Promise.all([suffer(socket, bytes, mishap), server.notifyUpdated('live://1')]);
  }

  const { ask } = await connect(url, ['mcp', 'bearer.alice']);
  expect(textOf(await ask(read('echo://alive')))).toBe('alive');
  await vi.waitFor(() => expect(counts.watches).toBe(0), 20_000);
  await close();
  expect(errors).toEqual([]);
});
