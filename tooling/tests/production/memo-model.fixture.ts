import { setImmediate } from 'node:timers/promises';
import { ResourceServer } from '@mcp-resources/server';
import { connectInMemory } from '@mcp-resources/server/testing';
import fc from 'fast-check';
import { expect } from 'vitest';
import { eventually } from '../behaviour/waiting.fixture.ts';

const CALLERS = [
  { subject: 'ann', scopes: [], org: 'acme' },
  { subject: 'ann', scopes: ['boss'], org: 'acme' },
  { subject: 'bob', scopes: [], org: 'acme' },
  { subject: 'ann', scopes: [], org: 'globex' },
  { subject: 'loner', scopes: [] },
  { subject: 'hermit', scopes: [] },
];

/** Whose a result is, by the `per` of its resource. */
const OWNERS = {
  caller: JSON.stringify,
  tenant: (auth) => auth.org ?? auth.subject,
  everyone: () => '',
};
const URIS = Object.keys(OWNERS).map((per) => `${per}://a`);

const WEIGHTS = { read: 8, finish: 4, write: 3, cancel: 1, cut: 1, mend: 1 };
const action = fc.constantFrom(
  ...Object.entries(WEIGHTS).flatMap(([name, n]) => Array(n).fill(name)),
);
const [side, pick, uri] = [fc.nat(1), fc.nat(59), fc.constantFrom(...URIS)];

export const plays = fc.array(fc.record({ action, side, pick, uri }), {
  minLength: 80,
  maxLength: 120,
});

/**
 * Plays steps on two replicas, each on a `line`: a backplane with `cut` and `mend`. A handler takes
 * the version as it starts, and returns when a step lets it. Gives the number of reads that were spared.
 */
export async function play(steps, lines): Promise<number> {
  const versions = Object.fromEntries(URIS.map((uri) => [uri, 0]));
  const [handlers, reads, open, faults] = [[], [], [], []];
  let writing: string | undefined;
  let [runs, fences, isOver] = [0, 0, false];

  const replicas = await Promise.all(
    lines.map(async (line) => {
      const { backplane } = line;
      const onError = (error) => /Redis/.test(error.message) || faults.push(error);
      const server = new ResourceServer({
        name: 'm',
        version: '1',
        backplane,
        onError,
        tenantOf: ({ org }) => org,
      });
      for (const [per, ownerOf] of Object.entries(OWNERS)) {
        server.resource(`${per}://{id}`, {
          name: per,
          memo: { ttlMs: 600_000, per },
          watch() {},
          read(_, { auth, uri, reserve }) {
            const text = JSON.stringify({ owner: ownerOf(auth), version: versions[uri] });
            reserve(text.length);
            runs++;
            return new Promise((resolve) => handlers.push(() => resolve(text)));
          },
        });
      }
      // The least version that a read here may give: that of the last change known to have arrived.
      const floors = { ...versions };
      const messages = [];
      backplane.listen({ message: (text) => messages.push(text), gap() {}, down() {}, error() {} });
      const replica = { server, line, floors, messages, isCut: false };

      // A subscriber reads as soon as it is told. One resource has none, and so only memo follows it.
      const subscriber = connectInMemory(server, { auth: CALLERS[0] });
      subscriber.onmessage = ({ params }) => {
        if (!params?.uri || isOver) return;
        // Outside an outage, a notification is of the latest write.
        if (!replicas.some(({ isCut }) => isCut) && params.uri === writing)
          floors[writing] = versions[writing];
        read(replica, CALLERS[0], params.uri);
      };
      const notifications = { resourceSubscriptions: URIS.slice(1) };
      subscriber.request('subscriptions/listen', { notifications }).catch(() => {});
      await eventually(() => expect(server.status().subscriptions).toBe(2));
      return replica;
    }),
  );

  function read({ server, floors }, auth, uri) {
    const [client, floor] = [connectInMemory(server, { auth }), floors[uri]];
    const check = ({ contents }) => {
      const { owner, version } = JSON.parse(contents[0].text);
      expect(owner).toBe(OWNERS[uri.split(':')[0]](auth));
      expect(version).toBeGreaterThanOrEqual(floor);
    };
    const reader = { client, hasLeft: false };
    const failed = (error) => reader.hasLeft || faults.push(error);
    const reading = client.request('resources/read', { uri }).then(check, failed);
    open.push(reader);
    reads.push(reading.catch((error) => faults.push(error)));
  }

  /** Messages keep their order, so once this one is heard, so is every change before it. */
  async function catchUp() {
    if (replicas.some(({ isCut }) => isCut)) return;
    for (const [from, to] of [replicas, replicas.toReversed()]) {
      const fence = `fence://${++fences}`;
      await from.server.forAll().notifyUpdated(fence);
      await eventually(() => expect(to.messages.join()).toContain(`"${fence}"`));
      to.messages.length = 0;
      Object.assign(to.floors, versions);
    }
  }

  async function mend(replica) {
    if (!replica.isCut) return;
    await replica.line.mend();
    replica.isCut = false;
    await catchUp();
  }

  try {
    for (const { action, side, pick, uri } of steps) {
      const replica = replicas[side];
      const { server, line, floors } = replica;
      if (action === 'read') read(replica, CALLERS[pick % CALLERS.length], uri);
      else if (action === 'finish')
        for (const finish of handlers.splice(pick % 3).reverse()) finish();
      else if (action === 'mend') await mend(replica);
      else if (action === 'cancel') {
        const [reader] = open.splice(-1 - (pick % 3), 1);
        if (reader) await Object.assign(reader, { hasLeft: true }).client.close();
      } else if (action === 'cut' && pick < 20) {
        replica.isCut = true;
        await line.cut();
      } else if (action === 'write') {
        floors[uri] = ++versions[uri];
        writing = uri;
        const notifier = pick % 2 ? server.forAll() : server.forTenant('acme');
        await (pick % 3
          ? notifier.notifyUpdated(uri)
          : notifier.notifyMatching(uri.replace('//a', '//{id}')));
        // One that knows itself to be cut off must not go by what it kept.
        for (const { isCut, floors } of replicas) if (isCut) floors[uri] = versions[uri];
        await catchUp();
      }
      await setImmediate();
      writing = undefined;
    }
    isOver = true;
    await eventually(() => {
      for (const finish of handlers.splice(0)) finish();
      expect(replicas.map(({ server }) => server.status().requestsInFlight)).toEqual([0, 0]);
    });
    await Promise.all(reads);
  } finally {
    await Promise.all(replicas.map(({ server }) => server.close()));
  }
  expect([faults, replicas.map(({ server }) => server.status().watches)]).toEqual([[], [0, 0]]);
  return reads.length - runs;
}
