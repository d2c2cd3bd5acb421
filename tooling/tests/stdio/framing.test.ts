import { expect, test } from 'vitest';
import { _meta, read, request, startChild, textOf } from './child.fixture.ts';

const [a, b] = [read(1, 'echo://a'), read(2, 'echo://b')];

test.each([
  ['a byte order mark', `\uFEFF${a}\n${b}\n`],
  ['a byte order mark on each line', `\uFEFF${a}\n\uFEFF${b}\n`],
  ['CRLF', `${a}\r\n${b}\r\n`],
  ['blank lines', `\n\r\n${a}\n \t\n\n${b}\n\n`],
  ['a last line with no newline', `${a}\n${b}`],
])('serves input with %s', async (_name, input) => {
  const child = startChild();
  expect((await child.finish(input)).map(textOf)).toEqual(['a', 'b']);
  expect(await child.exited).toEqual({ code: 0, stderr: '' });
});

test('serves a message split at any byte', async () => {
  const child = startChild();
  const line = Buffer.from(`\uFEFF${read(1, 'echo://é€😀')}\r\n`);
  for (let cut = 1; cut < line.length - 1; cut++) {
    // The answer to the line before it shows that the first part has been read on its own.
    await child.write(Buffer.concat([Buffer.from(`${b}\n`), line.subarray(0, cut)]));
    expect(textOf(await child.next())).toBe('b');
    await child.write(line.subarray(cut));
    expect(textOf(await child.next())).toBe('é€😀');
  }
});

test.each([
  ['{"jsonrpc":', -32700],
  ['Content-Length: 52', -32700],
  [Buffer.from([0xff, 0xfe, 0x00]), -32700],
  ['42', -32600],
  ['null', -32600],
  ['{"hello":"world"}', -32600],
])('answers %s with %i and carries on', async (line, code) => {
  const child = startChild();
  await child.write(line);
  const [refusal, answer] = await child.finish(`\n${a}\n`);
  expect(refusal.error.code).toBe(code);
  expect(textOf(answer)).toBe('a');
});

test('names the cause for a line that is not UTF-8, and serves those around it', async () => {
  const replacement = read(3, 'echo://\uFFFD');
  const answers = await startChild().finish(
    Buffer.concat([
      Buffer.from(`${a}\n`),
      Buffer.from(`${read(2, 'echo://café')}\n`, 'latin1'),
      Buffer.from(`${replacement}\n€`).subarray(0, -1),
    ]),
  );
  const refusal = { code: -32700, message: expect.stringContaining('UTF-8') };
  expect(answers.map(({ id, error }) => id ?? error)).toEqual([1, refusal, 3, refusal]);
});

test('holds a line to the limit in bytes, not counting its framing', async () => {
  const sized = (bytes) => {
    const text = '€'.repeat(100);
    const missing = bytes - Buffer.byteLength(read(1, `echo://${text}`));
    return read(1, `echo://${text}${'x'.repeat(missing)}`);
  };
  const [fits, over] = await startChild().finish(`\uFEFF${sized(1000)}\r\n${sized(1001)}\n`);
  expect(textOf(fits)).toMatch(/^€/);
  expect(over.error).toEqual({ code: -32600, message: expect.stringContaining('1000 bytes') });
});

test('refuses an oversized line at once, keeps none of it, and serves the next', async () => {
  const child = startChild();
  await child.write(`${read(1, 'test://peak-memory')}\n`);
  const before = Number(textOf(await child.next()));

  const mebibyte = Buffer.alloc(2 ** 20, 'x');
  await child.write(mebibyte);
  expect((await child.next()).error.code).toBe(-32600);
  for (let sent = 0; sent < 400; sent++) await child.write(mebibyte);

  const answers = await child.finish(`\n${read(2, 'test://peak-memory')}\n`);
  expect(answers).toHaveLength(1);
  expect(Number(textOf(answers[0])) - before).toBeLessThan(150 * 2 ** 20);
});

test('serves a client that probes with server/discover and falls back to initialize', async () => {
  const child = startChild();
  await child.write(`${request(1, 'server/discover', { _meta })}\n`);
  expect((await child.next()).result.supportedVersions).toContain('2026-07-28');

  const clientInfo = { name: 'old', version: '1' };
  const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo };
  await child.write(`${request(2, 'initialize', hello)}\n`);
  expect((await child.next()).result.protocolVersion).toBe('2025-06-18');

  await child.write(`${request(undefined, 'notifications/initialized')}\n`);
  const answers = await child.finish(request(3, 'resources/read', { uri: 'echo://old' }));
  expect(answers.map(textOf)).toEqual(['old']);
});
