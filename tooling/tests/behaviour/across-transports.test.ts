import { memoryBackplane } from '@mcp-resources/server/backplane';
import { expect, test } from 'vitest';
import { CLIENTS } from './clients.fixture.ts';
import { recordedWatch, resource, startLive } from './live.fixture.ts';
import { startOn } from './suite.fixture.ts';
import { TRANSPORTS } from './transports.fixture.ts';

const lists = true;

test('one call reaches every client on every transport and replica, and a watch only its own', async () => {
  const backplane = memoryBackplane();
  const replicas = [];
  for (const transport of Object.keys(TRANSPORTS)) {
    for (const kind of Object.values(CLIENTS)) {
      const start = (options) => startOn(transport, options, kind);
      const { server, join } = await startLive(
        { start, isModern: kind.era === 'modern' },
        { backplane },
      );
      const { watch, running } = recordedWatch();
      server.resource('live://{id}', resource({ watch }));
      const user = await join();
      await user.subscribe('live://a');
      await user.followLists();
      await user.heard();
      replicas.push({ server, running, user });
    }
  }
  const [first, ...others] = replicas;

  await first.server.notifyUpdated('live://a');
  await first.server.notifyMatching('live://{id}', { id: 'a' });
  await first.server.notifyListChanged();
  for (const { user } of replicas) {
    expect((await user.heard({ lists })).sort()).toEqual(['live://a', 'live://a', 'resources']);
  }

  first.running.get('live://a').notify();
  expect(await first.user.heard()).toEqual(['live://a']);
  for (const { user } of others) expect(await user.heard()).toEqual([]);
});
