import { ResourceServer } from '@mcp-resources/server';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { resource } from './live.fixture.ts';
import { CLIENTS, Model, SPELLINGS, TEMPLATES, URIS } from './model.fixture.ts';
import { MODERN } from './schemas.fixture.ts';
import { connectAtSeam, settled } from './seam-peer.fixture.ts';
import { SUBSCRIPTION_ID } from './wire.fixture.ts';

/** A real server and its clients, with the model that they must agree with. */
function createWorld(isAsync: boolean) {
  const model = new Model();
  const watches = new Set();
  const errors = [];
  let observed = 0;
  const server = new ResourceServer({
    name: 'model',
    version: '1.0.0',
    onError: (error) => errors.push(error),
    onSubscribe: () => observed++,
    onUnsubscribe: () => observed--,
  });

  const timed = (action) =>
    isAsync ? (...given) => Promise.resolve().then(() => action(...given)) : action;
  function register(template: string) {
    const watch = timed(({ id = 'a' }, { notify }) => {
      const running = { name: `${template} ${template.slice(0, 7)}${id}`, notify };
      watches.add(running);
      return timed(() => watches.delete(running));
    });
    const allow = timed(({ auth }) => model.members.has(Number(auth.subject)));
    server.resource(template, resource({ watch, ...(template.startsWith('team') && { allow }) }));
  }
  Object.keys(TEMPLATES).forEach(register);

  const connect = (client: number) =>
    connectAtSeam(server, CLIENTS[client], { subject: String(client), scopes: [] });
  const peers = CLIENTS.map((_, client) => connect(client));

  const steps = {
    async subscribe({ client, uri, spelt }) {
      const { wire, subscribe } = peers[client];
      const [id] = subscribe(spelt);
      const isModern = CLIENTS[client] === MODERN;
      const acknowledgment = () =>
        wire
          .paramsOf('notifications/subscriptions/acknowledged')
          .find(({ _meta }) => _meta[SUBSCRIPTION_ID] === id);
      const isAccepted = isModern
        ? 'resourceSubscriptions' in (await wire.until(acknowledgment)).notifications
        : 'result' in (await wire.answerTo(id));
      expect(isAccepted).toBe(model.subscribe(client, isModern ? id : undefined, uri, spelt));
    },
    unsubscribe({ client, uri, spelt }) {
      const mine = model.subscriptions.find((each) => each.client === client && each.uri === uri);
      if (CLIENTS[client] === MODERN) peers[client].cancel(mine?.stream ?? 'unknown');
      else peers[client].begin('resources/unsubscribe', { uri: spelt });
      model.drop((each) => each === mine);
    },
    disconnect({ client }) {
      const gone = peers[client];
      gone.vanish();
      expect(gone.wire.violations).toEqual([]);
      gone.channel.send = (json) => errors.push(`Sent after the disconnect: ${json}`);
      peers[client] = connect(client);
      model.drop((each) => each.client === client);
      model.stalled.delete(client);
    },
    async notify({ uri, spelt }) {
      await server.notifyUpdated(spelt);
      model.change((each) => each === uri && model.ownerOf(uri) !== undefined);
    },
    async notifyMatching({ template }) {
      if (!model.registered.has(template)) return;
      await server.notifyMatching(template);
      model.change((uri) => model.ownerOf(uri) === template);
    },
    notifyFromWatch({ uri }) {
      const name = `${model.ownerOf(uri)} ${uri}`;
      [...watches].find((each) => each.name === name)?.notify();
      model.change((each) => each === uri && model.watches.includes(name));
    },
    removeOrAdd({ template }) {
      if (!server.removeResource(template)) register(template);
      model.toggle(template);
    },
    replace(step) {
      if (!model.registered.has(step.template)) return;
      steps.removeOrAdd(step);
      steps.removeOrAdd(step);
    },
    revokeOrGrant({ client }) {
      // Which permission counts for a removal that waits in a stalled channel is left open.
      if (model.stalled.has(client)) return;
      if (!model.members.delete(client)) model.members.add(client);
    },
    async stallOrResume({ client }) {
      const peer = peers[client];
      if (model.stalled.delete(client)) return peer.makeRoom(Number.POSITIVE_INFINITY);
      peer.makeRoom(1);
      await peer.wire.answerTo(peer.begin('resources/templates/list'));
      model.stalled.add(client);
    },
  };

  async function check() {
    await settled();
    const delivered = peers.flatMap((peer, client) =>
      peer
        .news()
        .filter(({ method }) => method === 'notifications/resources/updated')
        .map(({ params }) => `${client} ${params._meta?.[SUBSCRIPTION_ID]} ${params.uri}`),
    );
    expect({
      delivered: delivered.sort(),
      watches: [...watches].map(({ name }) => name).sort(),
      observed,
      errors,
    }).toEqual({
      delivered: model.deliver().sort(),
      watches: model.watches.sort(),
      observed: model.subscriptions.length,
      errors: [],
    });
  }
  return { server, steps, check };
}

const WEIGHTS = {
  subscribe: 8,
  unsubscribe: 3,
  disconnect: 1,
  notify: 4,
  notifyMatching: 2,
  notifyFromWatch: 2,
  removeOrAdd: 3,
  replace: 1,
  revokeOrGrant: 2,
  stallOrResume: 2,
};

const step = fc.record({
  action: fc.oneof(
    ...Object.entries(WEIGHTS).map(([name, weight]) => ({ arbitrary: fc.constant(name), weight })),
  ),
  client: fc.nat(CLIENTS.length - 1),
  uri: fc.constantFrom(...URIS),
  spelling: fc.nat(SPELLINGS.length - 1),
  template: fc.constantFrom(...Object.keys(TEMPLATES)),
});

test.each([
  ['synchronous', false],
  ['asynchronous', true],
])(
  'random steps lose, misdeliver and leak nothing, with %s watches and rules',
  async (_, isAsync) => {
    const agreesWithModel = fc.asyncProperty(
      fc.array(step, { maxLength: 120, size: 'max' }),
      async (script) => {
        const { server, steps, check } = createWorld(isAsync);
        try {
          for (const each of script) {
            await steps[each.action]({ ...each, spelt: SPELLINGS[each.spelling](each.uri) });
            await check();
          }
          for (const client of CLIENTS.keys()) steps.disconnect({ client });
          await check();
        } finally {
          await server.close();
        }
      },
    );
    await fc.assert(agreesWithModel, { seed: 20260728, numRuns: 100, includeErrorInReport: true });
  },
);
