import { memoryBackplane } from '@mcp-resources/server/backplane';
import { generateWebhookSecret } from '@modelcontextprotocol/client/ext/events';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { eventually } from '../behaviour/waiting.fixture.ts';
import { NEVER, named, rawClient, serverWith } from './harness.fixture.ts';
import { startReceiver, TO_LOOPBACK } from './receiver.fixture.ts';

const URI = 'note://a';
const secret = generateWebhookSecret();
const replica = fc.constantFrom(0, 1);
// Few texts, so that the note often returns to what it was.
const text = fc.constantFrom('one', 'two', 'three', undefined);
const step = fc.oneof(
  fc.record({ do: fc.constant('change'), team: fc.constantFrom('own', 'other'), text, replica }),
  fc.record({ do: fc.constantFrom('restart', 'move'), replica }),
  fc.record({ do: fc.constant('check') }),
);

/** Two replicas that serve each team its own text at one URI, and tell everyone of any change. */
class World {
  texts = { own: 'one', other: 'one' };
  backplane = memoryBackplane();
  servers = [this.start(), this.start()];

  start() {
    const server = serverWith({ ...NEVER, webhooks: TO_LOOPBACK }, { backplane: this.backplane });
    const read = async (_, { auth }) => this.texts[auth.subject];
    return server.resource(URI, { name: 'Note', read, watch: () => {} });
  }

  client(at: number) {
    return rawClient(this.servers[at], { auth: { subject: 'own', scopes: [] } });
  }
}

/** Each connects with a cursor, and gives a function that takes the events that have come since. */
const MODES = {
  async poll(client, cursor) {
    const first = await client.poll(URI, cursor);
    cursor ??= first.cursor;
    const take = async () => {
      const result = await client.poll(URI, cursor);
      cursor = result.cursor;
      return result.events.map((event) => ({ ...event, cursor }));
    };
    return { cursor, take };
  },
  async push(client, cursor) {
    const stream = await client.stream(URI, { cursor });
    const take = () => stream.all().flatMap(({ params }) => (params?.eventId ? params : []));
    return { cursor: stream.first.params.cursor, take };
  },
  async webhook(client, cursor, receiver) {
    const delivery = { mode: 'webhook', url: receiver.url, secret };
    const granted = await client.request('events/subscribe', { ...named(URI), cursor, delivery });
    return { cursor: granted.cursor, take: () => receiver.bodies };
  },
};

async function play(mode, steps) {
  const world = new World();
  const receiver = await startReceiver();
  let at = 0;
  let client = world.client(at);
  let link = await MODES[mode](client, null, receiver);
  let { cursor } = link;
  const seen = new Set();
  let visibleChanges = 0;
  let hasMoved = false;
  let refreshedWith = cursor;

  // Like the official client, it skips an id that it has seen.
  const listen = async () => {
    for (const event of await link.take()) {
      if (!seen.has(event.eventId)) cursor = event.cursor;
      seen.add(event.eventId);
    }
    expect(seen.size, 'told of a change that it may not see').toBeLessThanOrEqual(visibleChanges);
  };
  const reconnect = async () => {
    await client.close();
    await listen();
    client = world.client(at);
    link = await MODES[mode](client, cursor, receiver);
    [hasMoved, refreshedWith] = [true, cursor];
  };
  const refresh = async () => {
    refreshedWith = cursor;
    ({ cursor } = await MODES.webhook(client, cursor, receiver));
  };
  // Its cursor moves only with an event, so it is up to date only if it was told of the last change.
  const check = async () => {
    await eventually(async () => {
      await listen();
      // The replica that it left may deliver late. The next refresh tells the new one of that cursor.
      if (mode === 'webhook' && hasMoved && cursor !== refreshedWith) await refresh();
      expect((await world.client(1 - at).poll(URI, cursor)).events).toEqual([]);
    });
  };

  for (const { do: action, team, text, replica } of steps) {
    if (action === 'change') {
      if (team === 'own' && text !== world.texts.own) visibleChanges++;
      world.texts[team] = text;
      await world.servers[replica].notifyUpdated(URI);
    } else if (action === 'restart') {
      await listen();
      await world.servers[replica].close();
      world.servers[replica] = world.start();
      if (replica === at) {
        if (mode === 'poll') link = { take: () => [] };
        // A change while no server has the subscription.
        world.texts.own = `away ${++visibleChanges}`;
        await world.servers[1 - at].notifyUpdated(URI);
        await reconnect();
      }
    } else if (action === 'move') {
      at = replica;
      if (mode === 'poll') link = { take: () => [] };
      await reconnect();
    } else await check();
  }
  await check();
  for (const server of world.servers) {
    await server.close();
    expect(server.errors).toEqual([]);
  }
}

test.each(Object.keys(MODES))(
  'by %s, a client ends up told of the last change, and never of one that it may not see',
  (mode) => {
    const steps = fc.array(step, { minLength: 5, maxLength: 25, size: 'max' });
    const property = fc.asyncProperty(steps, (each) => play(mode, each));
    return fc.assert(property, { seed: 3415, numRuns: 40, endOnFailure: true });
  },
  120_000,
);
