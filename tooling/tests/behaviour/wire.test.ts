import { expect, test } from 'vitest';
import { Wire } from './wire.fixture.ts';

function violations(revision: string, method: string, ...messages) {
  const wire = new Wire();
  wire.revision = revision;
  wire.send({ id: 1, method });
  for (const message of messages) wire.receive(JSON.stringify({ jsonrpc: '2.0', ...message }));
  return wire.violations;
}

const read = { id: 1, result: { contents: [{ uri: 'a://b', text: 'text' }] } };

test("the suite holds each result to its own method's type", () => {
  expect(violations('2025-11-25', 'resources/read', read)).toEqual([]);
  expect(violations('2025-11-25', 'resources/list', read)).toHaveLength(1);
});

test('the suite refuses a second answer, and a malformed notification', () => {
  expect(violations('2025-11-25', 'resources/read', read, read)).toHaveLength(1);
  expect(
    violations('2025-11-25', 'ping', { method: 'notifications/resources/updated', params: {} }),
  ).toHaveLength(1);
});

test.skipIf(!process.env.TEST_VECTORS)(
  'the suite knows what each revision lacks and demands',
  () => {
    const audio = {
      id: 1,
      result: { content: [{ type: 'audio', data: '', mimeType: 'audio/wav' }] },
    };
    expect(violations('2025-03-26', 'tools/call', audio)).toEqual([]);
    expect(violations('2024-11-05', 'tools/call', audio)).toHaveLength(1);
    expect(violations('2026-07-28', 'resources/read', read)).not.toEqual([]);
    expect(violations('2026-07-28', 'ping', { id: 2, method: 'roots/list' })).toHaveLength(1);
  },
);
