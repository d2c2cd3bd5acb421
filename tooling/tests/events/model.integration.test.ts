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
  fc.record({ do: fc.constant('restart'), replica }),
  fc.record({ do: fc.constant('move'), replica, text, isUndone: fc.boolean() }),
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

/** A client that reads the note at each new event. Like the official one, it keeps the cursor that came last. */
class Agent {
  cursor = null;
  seen = new Set();

  constructor(world) {
    this.world = world;
    this.text = world.texts.own;
  }

  hear({ eventId, cursor }) {
    this.cursor = cursor;
    if (eventId === undefined || this.seen.has(eventId)) return;
    this.seen.add(eventId);
    this.text = this.world.texts.own;
  }
}

/** Each connects with the agent's cursor, and gives a function that hands it what has come since. */
const MODES = {
  async poll(client, agent) {
    const listen = async () => {
      const { events, cursor } = await client.poll(URI, agent.cursor);
      agent.hear({ ...events[0], cursor });
    };
    await listen();
    return listen;
  },
  async push(client, agent) {
    const stream = await client.stream(URI, { cursor: agent.cursor });
    let heard = 0;
    const listen = () => {
      for (const { params } of stream.all().slice(heard)) if (params) agent.hear(params);
      heard = stream.all().length;
    };
    listen();
    return listen;
  },
  async webhook(client, agent, { url }) {
    const params = { ...named(URI), cursor: agent.cursor, delivery: { url, secret } };
    agent.hear(await client.request('events/subscribe', params));
    return () => {};
  },
};

async function play(mode, steps) {
  const world = new World();
  const agent = new Agent(world);
  const receiver = await startReceiver();
  let duringChallenge: (() => Promise<void>) | undefined;
  receiver.handle = async (request) => {
    const body = await request.json();
    if (body.challenge) await duringChallenge?.();
    else agent.hear(body);
    return Response.json(body);
  };
  let at = 0;
  let client = world.client(at);
  let listen = await MODES[mode](client, agent, receiver);
  let mostEvents = 0;

  const change = (team, text, replica) => {
    if (team === 'own' && text !== world.texts.own) mostEvents++;
    world.texts[team] = text;
    return world.servers[replica].notifyUpdated(URI);
  };
  const reconnect = async () => {
    await client.close();
    client = world.client(at);
    listen = await MODES[mode](client, agent, receiver);
  };
  // It never refreshes a webhook, so only what the servers send by themselves can pass it.
  const check = async () => {
    await eventually(async () => {
      await listen();
      expect(agent.text, 'not told of the last change').toBe(world.texts.own);
    });
    expect(agent.seen.size, 'told of a change that it may not see').toBeLessThanOrEqual(mostEvents);
  };

  for (const { do: action, team, text, replica, isUndone } of steps) {
    if (action === 'change') await change(team, text, replica);
    else if (action === 'restart') {
      await listen();
      await world.servers[replica].close();
      world.servers[replica] = world.start();
      if (replica !== at) continue;
      // A change while no server has the subscription.
      await change('own', `away ${mostEvents}`, 1 - at);
      await reconnect();
    } else if (action === 'move') {
      // The old replica delivers changes that the refresh's cursor leaves out.
      const meanwhile = isUndone ? [text, world.texts.own] : [text];
      duringChallenge = async () => {
        for (const text of meanwhile) await change('own', text, replica).then(check);
      };
      const isHandedOver = mode === 'webhook' && at !== replica;
      at = replica;
      await reconnect();
      duringChallenge = undefined;
      // The new replica makes up for those with one event.
      if (isHandedOver && mostEvents > 0) mostEvents++;
      // The same change again must not come under an id that the old replica used.
      if (isUndone) await change('own', text, replica).then(check);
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
