import fc from 'fast-check';
import { INITIALIZED, initialize, legacy, listen, modern, read } from './messages.fixture.ts';

export const SEED = 20260728;

/** Sound messages of both eras, which between them start every kind of work. */
const soundMessage = fc.constantFrom(
  read('echo://a'),
  read('slow://read'),
  read('progress://read', { progressToken: 1 }),
  listen('live://1', 'live://2'),
  modern('server/discover'),
  initialize(),
  INITIALIZED,
  legacy('resources/subscribe', { uri: 'live://3' }),
  legacy('resources/read', { uri: 'ask://name' }, 2),
  legacy('resources/read', { uri: 'slow://read' }, 3),
  { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 3 } },
  [legacy('ping'), INITIALIZED],
);

/** Replaces a part of a value, found by taking the nth key at each level. */
function replaceAt(value, [step, ...rest]: number[], replacement) {
  const keys = typeof value === 'object' ? Object.keys(value) : [];
  if (step === undefined || keys.length === 0) return replacement;
  const key = keys[step % keys.length];
  return Object.assign(structuredClone(value), { [key]: replaceAt(value[key], rest, replacement) });
}

/** A sound message, and its JSON with perhaps one part replaced by any value. */
export const mangledMessage = fc
  .tuple(
    soundMessage,
    fc.option(fc.array(fc.nat(5), { maxLength: 4 }), { freq: 2 }),
    fc.jsonValue({ maxDepth: 2 }),
  )
  .map(([message, path, junk]) => ({
    message,
    json: JSON.stringify(path ? replaceAt(message, path, junk) : message),
  }));

/** What may happen to bytes on their way: a few are changed, and the connection is cut. */
export const mishap = fc.record({
  changes: fc.oneof(fc.constant([]), fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 3 })),
  cutAt: fc.option(fc.nat(), { freq: 2 }),
  ticks: fc.nat(6),
  ending: fc.constantFrom('destroy', 'resetAndDestroy', 'end'),
});

/** Writes `bytes` as the mishap has it, and waits until the connection is gone. */
export async function suffer(socket, bytes: Buffer, { changes, cutAt, ticks, ending }) {
  const closed = socket.closed || new Promise((resolve) => socket.on('close', resolve));
  for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
  socket.write(cutAt === null ? bytes : bytes.subarray(0, cutAt % bytes.length));
  for (let tick = 0; tick < ticks; tick++) await new Promise(setImmediate);
  if (!socket.destroyed) socket[socket.writableEnded ? 'destroy' : ending]();
  await closed;
}
