import { memoryBackplane } from '@mcp-resources/server/backplane';
import { serveHttp } from '@mcp-resources/transport-http/node';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { describe, expect, onTestFinished, test } from 'vitest';
import { CLIENTS } from '../behaviour/clients.fixture.ts';
import { eventually, gate } from '../behaviour/waiting.fixture.ts';
import { connectAlone, follow, told } from './comparing.fixture.ts';
import { mount, SDKS, say, use } from './mounting.fixture.ts';

function define(mcp) {
  mcp.registerResource('a', 'n://a', {}, () => ({ contents: [{ uri: 'n://a', text: 'A' }] }));
  mcp.registerTool('touch', {}, async () => {
    await mcp.server.sendResourceUpdated({ uri: 'n://a' });
    await mcp.server.sendToolListChanged();
    return say('touched');
  });
}

describe.each(SDKS)('SDK %s', (_, sdk) => {
  /** Two replicas. Tools run on the second, and all else on the first. */
  async function start(era, streamMayOpen?) {
    const backplane = memoryBackplane();
    const replicas = [
      await mount(sdk, define, { backplane }),
      await mount(sdk, define, { backplane }),
    ];
    const hosts = await Promise.all(replicas.map(({ server }) => serveHttp(server, { port: 0 })));
    onTestFinished(() => Promise.all(hosts.map((host) => host.close())));

    async function connect(user) {
      const transport = new StreamableHTTPClientTransport(new URL(hosts[0].url), {
        requestInit: { headers: { authorization: `Bearer ${user}` } },
        async fetch(_, init) {
          if (init.method === 'GET') await streamMayOpen;
          return fetch(hosts[Number(String(init.body).includes('tools/call'))].url, init);
        },
      });
      const end = await connectAlone(CLIENTS[`client 2.x, ${era}`], transport);
      onTestFinished(() => end.client.close());
      return end;
    }
    return { replicas, connect };
  }

  test.each(['legacy', 'modern'])(
    "a %s caller, and no other, hears of its instance's changes on another replica",
    async (era) => {
      const { connect } = await start(era);
      const [ann, bob] = [await connect('ann'), await connect('bob')];
      for (const end of [ann, bob]) await follow(end, era === 'modern', ['n://a']);
      const counts = (end) =>
        ['resources/updated', 'tools/list_changed'].map((kind) => told(end, kind).length);
      await use(ann, 'touch');
      await eventually(() => expect(counts(ann)).toEqual([1, 1]));
      await use(bob, 'touch');
      await eventually(() =>
        expect([ann, bob].map(counts)).toEqual([
          [1, 1],
          [1, 1],
        ]),
      );
    },
  );

  test('a session hears of a list that changed before its stream opened, and its end closes every instance', async () => {
    const stream = gate();
    const { replicas, connect } = await start('legacy', stream.opened);
    const ann = await connect('ann');
    await ann.client.listTools();
    await follow(ann, false, ['n://a']);
    // Past its grace, the session is no subscriber anywhere.
    await eventually(() => expect(replicas[0].server.status().subscriptions).toBe(0));
    await use(ann, 'touch');
    stream.open();
    await eventually(() => expect(told(ann, 'tools/list_changed')).toHaveLength(1));

    expect(replicas.map(({ open }) => open.size)).toEqual([1, 1]);
    await ann.client.transport.terminateSession();
    await eventually(() => expect(replicas.map(({ open }) => open.size)).toEqual([0, 0]));
  });
});
