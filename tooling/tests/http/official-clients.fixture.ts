import { Client, type Transport } from '@modelcontextprotocol/client';
import { expect, onTestFinished } from 'vitest';
import { MODERN } from './messages.fixture.ts';

export const ERAS = ['modern', 'legacy'] as const;

export async function officialClient(era: (typeof ERAS)[number], transport: Transport) {
  const mode = era === 'modern' ? { pin: MODERN } : 'legacy';
  const client = new Client({ name: 'test', version: '1.0.0' }, { versionNegotiation: { mode } });
  await client.connect(transport);
  onTestFinished(() => client.close());
  return client;
}

/** Reads `echo://hello`, subscribes to `live://1`, and waits to hear of the change. */
export async function expectReadAndUpdate(
  era: (typeof ERAS)[number],
  transport: Transport,
  change: () => unknown,
) {
  const client = await officialClient(era, transport);
  const { contents } = await client.readResource({ uri: 'echo://hello' });
  expect(contents).toMatchObject([{ uri: 'echo://hello', text: 'hello' }]);

  const updated = new Promise((resolve) => {
    client.setNotificationHandler('notifications/resources/updated', resolve);
  });
  if (era === 'modern') await client.listen({ resourceSubscriptions: ['live://1'] });
  else await client.subscribeResource({ uri: 'live://1' });
  await change();
  expect(await updated).toMatchObject({ params: { uri: 'live://1' } });
}
