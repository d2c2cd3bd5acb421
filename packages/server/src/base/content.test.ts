import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { blob, json, text } from '../index.ts';
import { modern, serve } from '../server.fixture.ts';

async function contentsOf(result, mimeType?: string) {
  const { server } = serve();
  server.resource('x://a', { name: 'A', mimeType, read: () => result });
  return (await modern(server)('resources/read', { uri: 'x://a' })).contents;
}

const bytes = new Uint8Array([0, 255, 16]);

describe('what read returns', () => {
  test.each([
    ['a string', 'hi', { mimeType: 'text/plain', text: 'hi' }],
    ['an empty string', '', { mimeType: 'text/plain', text: '' }],
    ['bytes', bytes, { mimeType: 'application/octet-stream', blob: 'AP8Q' }],
    ['no bytes', new Uint8Array(), { mimeType: 'application/octet-stream', blob: '' }],
    [
      'a view of a larger buffer',
      bytes.subarray(1),
      { mimeType: 'application/octet-stream', blob: '/xA=' },
    ],
    ['an ArrayBuffer', bytes.buffer, { mimeType: 'application/octet-stream', blob: 'AP8Q' }],
    ['text()', text('# A', 'text/markdown'), { mimeType: 'text/markdown', text: '# A' }],
    ['json()', json({ a: [1] }), { mimeType: 'application/json', text: '{"a":[1]}' }],
    ['blob()', blob(bytes, 'image/png'), { mimeType: 'image/png', blob: 'AP8Q' }],
    [
      'base64 in lines',
      blob('AP8Q\r\n/xA\n', 'image/png'),
      { mimeType: 'image/png', blob: 'AP8Q/xA=' },
    ],
  ])('%s', async (_, result, expected) => {
    expect(await contentsOf(result)).toEqual([{ uri: 'x://a', ...expected }]);
  });

  test("the MIME type is the content's, else the resource's", async () => {
    const contents = await contentsOf(['a', bytes, text('b'), text('c', 'text/html')], 'text/csv');
    expect(contents.map((part) => part.mimeType)).toEqual([
      'text/csv',
      'text/csv',
      'text/csv',
      'text/html',
    ]);
  });

  test('a part may name its own URI and _meta', async () => {
    const contents = await contentsOf(['a', { ...text('b'), uri: 'x://a/b', _meta: { n: 1 } }]);
    expect(contents).toMatchObject([{ uri: 'x://a' }, { uri: 'x://a/b', _meta: { n: 1 } }]);
  });

  test.each([
    [{ port: 1 }],
    [[]],
    [42],
    [false],
    [[null]],
    [[['a']]],
    [{ text: 'row', id: 1 }],
    [text(1 as never)],
  ])('%j is an error that says what to return', async (result) => {
    await expect(contentsOf(result)).rejects.toMatchObject({
      code: -32603,
      message: expect.stringContaining('must return a string, bytes, text(), json(), blob()'),
    });
  });

  test.each(['not base64!', 'A', 'AA=A'])('blob(%j) is refused', async (value) => {
    await expect(contentsOf(blob(value))).rejects.toMatchObject({
      message: expect.stringContaining('base64'),
    });
  });

  test('any bytes come back whole', async () => {
    const lengths = fc.oneof(fc.nat(64), fc.integer({ min: 12_280, max: 12_300 }), fc.nat(100_000));
    const property = fc.asyncProperty(lengths, async (length) => {
      const data = Buffer.from(Array.from({ length }, (_, index) => (index * 31 + length) % 256));
      expect((await contentsOf(data))[0].blob).toBe(data.toString('base64'));
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });
});

describe('json()', () => {
  test.each([
    ['{"a":1}', '"{\\"a\\":1}"'],
    [null, 'null'],
    [undefined, 'null'],
    [-12345678901234567890123n, '-12345678901234567890123'],
    [
      { id: 2n ** 64n, tags: [1n, '1'], at: new Date(0) },
      '{"id":18446744073709551616,"tags":[1,"1"],"at":"1970-01-01T00:00:00.000Z"}',
    ],
  ])('serialises %o', (value, expected) => {
    expect(json(value)).toEqual({ mimeType: 'application/json', text: expected });
  });

  test.each([
    [Promise.resolve({ id: 1 }), /Await it/],
    [{ rows: [Promise.resolve(1)] }, /Await it/],
    [new Map([['a', 1]]), /Map or a Set/],
    [{ id: 1n, tags: new Set(['a']) }, /Map or a Set/],
  ])('throws for %o, which would be written as {}', (value, message) => {
    expect(() => json(value)).toThrow(message);
  });

  test('takes empty objects, and a Map that says how to write it', () => {
    const map = Object.assign(new Map([['a', 1]]), { toJSON: () => ({ a: 1 }) });
    expect(json({ empty: {}, none: null, map }).text).toBe(
      '{"empty":{},"none":null,"map":{"a":1}}',
    );
  });

  test('throws for a cycle', () => {
    const loop: { self?: unknown } = {};
    loop.self = loop;
    expect(() => json(loop)).toThrow(/circular/);
  });
});
