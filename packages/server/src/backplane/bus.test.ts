import { expect, test } from 'vitest';
import { memoryBackplane } from '../backplane.ts';
import { serve } from '../server.fixture.ts';

const text = expect.any(String);

// Release one reports a message of any other format or type, or that lacks one of these fields.
// It skips fields that it does not know, and notes for a session that it does not have.
const RELEASE_ONE = {
  updated: { uri: text },
  matching: {
    template: text,
    terms: expect.toSatisfy((terms) => terms.every((term) => `${term}` === term)),
  },
  listChanged: {},
  session: { id: text, note: expect.any(Object) },
};

test('a replica of release one takes every message, and tells no fewer subscribers', async () => {
  const backplane = memoryBackplane();
  const sent = [];
  backplane.listen({ message: (message) => sent.push(JSON.parse(message)) });
  const { server } = serve({ backplane });
  const [acme, template] = [server.forTenant('acme'), 'db://orders{?status}'];
  await acme.notifyUpdated('db://orders');
  await acme.notifyMatching(template, { status: 'open' });
  await acme.notifyAffected(template, { status: 'open' });
  await acme.notifyListChanged();
  await server.disconnect({ subject: 'ann' });

  for (const message of sent)
    expect(message).toMatchObject({ format: 1, from: text, ...RELEASE_ONE[message.type] });
  expect(sent).toMatchObject([
    { type: 'updated', uri: 'db://orders' },
    { type: 'matching', template, terms: ['status="open"'] },
    { type: 'matching', template, terms: [] },
    { type: 'listChanged' },
    { type: 'session', id: '*' },
  ]);
});
