import { setImmediate as settled } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { connect, modernMeta, serve } from '../server.fixture.ts';

const padding = 'x'.repeat(10_000);

test.each([
  ['URIs that were refused', { uris: [`absent://${padding}`] }],
  ['fields that mean nothing', { meta: { padding } }],
  ['an id that each notification repeats', { idPrefix: 'x'.repeat(1000) }],
])('a listen request counts for what it holds in %s', async (_, { uris = [], meta, idPrefix }) => {
  const { server } = serve({ limits: { subscriptionBytes: 250_000 } });
  const peer = connect(server.resource('x://{n}', { name: 'A', read: () => '' }));
  const served = Array.from({ length: 10 }, (_, n) => `x://${n}`);
  const listen = async (name: string) => {
    peer.send({
      jsonrpc: '2.0',
      id: `${idPrefix}${name}`,
      method: 'subscriptions/listen',
      params: {
        _meta: { ...modernMeta, ...meta },
        notifications: { resourceSubscriptions: [...served, ...uris] },
      },
    });
    await settled();
    return peer.received.at(-1).error?.message ?? 'accepted';
  };
  expect([await listen('a'), await listen('b')]).toEqual(['accepted', 'accepted']);
  expect(await listen('c')).toContain('limits.subscriptionBytes');
  expect(server.status().subscriptions).toBe(20);

  const params = { requestId: `${idPrefix}a` };
  peer.send({ jsonrpc: '2.0', method: 'notifications/cancelled', params });
  expect(await listen('d')).toBe('accepted');
});

test.each([
  [['x://denied'], [['request', 'denied', 'x://denied', 'x://{name}']]],
  [['y://none'], [['request', 'not-found', 'y://none', undefined]]],
  [
    ['x://denied', 'x://denied2'],
    [
      ['nested', 'denied', 'x://denied', 'x://{name}'],
      ['nested', 'denied', 'x://denied2', 'x://{name}'],
      ['request', 'denied', undefined, undefined],
    ],
  ],
  [['x://open', 'x://denied'], [['nested', 'denied', 'x://denied', 'x://{name}']]],
])('a listen request for %j is observed with what was refused', async (uris, expected) => {
  const { server } = serve();
  const allowInstance = ({ params }) => params.name === 'open';
  server.resource('x://{name}', { name: 'A', read: () => '', allowInstance });
  const events = [];
  server.observe(({ type, outcome, uri, template }) => events.push([type, outcome, uri, template]));
  const params = { notifications: { resourceSubscriptions: uris }, _meta: modernMeta };
  connect(server).send({ jsonrpc: '2.0', id: 1, method: 'subscriptions/listen', params });
  await vi.waitFor(() => expect(events).toEqual(expected));
});
