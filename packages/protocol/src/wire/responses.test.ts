import fc from 'fast-check';
import { expect, test } from 'vitest';
import { blobContents, legacyResponse, toWire } from '../wire.ts';

const respond = (id, result) => legacyResponse(id, 'resources/read', result, '2025-11-25');

const awkward = fc.constantFrom(...'a"\\\n\0\x1f\x7fé😀\u2028', '\ud83d', '\ude00', '\\ud83d');
const text = fc.string({ unit: awkward, maxLength: 4 });
const made = fc
  .tuple(fc.oneof(text, fc.uint8Array()), text, text)
  .map(([body, uri, mimeType]) =>
    typeof body === 'string' ? { uri, mimeType, text: body } : blobContents(uri, mimeType, body),
  );

/** What middleware may do to a part or a result. */
const changes = fc.dictionary(
  fc.constantFrom('uri', 'mimeType', 'text', 'blob', '_meta'),
  fc.oneof(text, fc.constantFrom(undefined, null, 7, {})),
  { maxKeys: 2 },
);

test('a result is written as JSON.stringify would, whatever middleware has done to it', () => {
  const part = fc.tuple(made, changes).map(([part, change]) => Object.assign(part, change));
  fc.assert(
    fc.property(fc.array(part, { maxLength: 2 }), changes, (contents, change) => {
      const result = { contents, ...change };
      expect(respond(1, result)).toBe(toWire({ jsonrpc: '2.0', id: 1, result }));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test.each([0, -3, 'a"b', '\ud83d'])('the id %j comes back as it was sent', (id) => {
  expect(JSON.parse(respond(id, {}))).toEqual({ jsonrpc: '2.0', id, result: {} });
});
