import { InsufficientScopeError } from '@mcp-resources/server';
import { memoryBackplane } from '@mcp-resources/server/backplane';
import { describe, expect, test } from 'vitest';
import { resource } from './live.fixture.ts';
import { ERAS } from './seam-peer.fixture.ts';
import { startOn } from './suite.fixture.ts';
import { authenticate } from './transports.fixture.ts';
import { aborted, eventually } from './waiting.fixture.ts';

const NETWORK = ['serveHttp', 'createFetchHandler', 'WebSocket'];
const cases = NETWORK.flatMap((transport) =>
  Object.entries(ERAS).map(([era, revision]) => ({ transport, era, revision })),
);

describe.each(cases)('$transport, $era', ({ transport, era, revision }) => {
  async function setUp(options, definition = {}) {
    const ended = [];
    const onUnsubscribe = ({ auth }) => ended.push(auth.subject);
    const stage = await startOn(transport, { onUnsubscribe, ...options });
    stage.server.resource('live://a', resource(definition)).resource('live://fence', resource());
    async function subscribed(user: string) {
      const peer = await stage.connectRaw(revision, user);
      const uris = ['live://a', 'live://fence'];
      if (era === 'legacy') {
        for (const uri of uris) await peer.ask('resources/subscribe', { uri });
      } else {
        peer.begin('subscriptions/listen', { notifications: { resourceSubscriptions: uris } });
        await peer.wire.until(
          () => peer.wire.paramsOf('notifications/subscriptions/acknowledged')[0],
        );
      }
      const heard = () =>
        peer.wire.paramsOf('notifications/resources/updated').map(({ uri }) => uri);
      /** All that it has heard, once a last update has arrived. */
      const heardByNow = async () => {
        await stage.server.notifyUpdated('live://fence');
        await peer.wire.until(() => heard().includes('live://fence'));
        return heard().slice(0, -1);
      };
      return { ...peer, heard, heardByNow };
    }
    return { ...stage, ended, subscribed };
  }

  test.each([
    ['refuses', () => undefined],
    ['names someone else', () => authenticate('eve')],
    ['finds too few scopes', () => Promise.reject(new InsufficientScopeError(['read']))],
  ])('a stream ends when authenticate, asked again, %s', async (_, revoked) => {
    let check = authenticate;
    const { server, ended, subscribed } = await setUp({
      authenticate: (token) => (token === 'ann' ? check : authenticate)(token),
      timeouts: { reauthenticateMs: 5 },
    });
    const [ann, bob] = [await subscribed('ann'), await subscribed('bob')];
    check = revoked;
    await eventually(() => expect(ended).toEqual(['ann', 'ann']));
    await server.notifyUpdated('live://a');
    expect([await bob.heardByNow(), ann.heard()]).toEqual([['live://a'], []]);
    await ann.vanish();
  });

  test('a stream outlives an outage of authenticate, which is reported once', async () => {
    let failures = 0;
    let check = authenticate;
    const { server, subscribed, takeErrors } = await setUp({
      authenticate: (token) => check(token),
      timeouts: { reauthenticateMs: 5 },
    });
    const ann = await subscribed('ann');
    check = () => ++failures && Promise.reject(new Error('Away'));
    await eventually(() => expect(failures).toBeGreaterThan(3));
    check = authenticate;
    await server.notifyUpdated('live://a');
    expect(await ann.heardByNow()).toEqual(['live://a']);
    expect(takeErrors()).toEqual(['Away']);
  });

  test('an open stream follows scopes that narrow', async () => {
    let scopes = ['read'];
    let checks = 0;
    const { server, subscribed } = await setUp(
      {
        authenticate: (subject) => ++checks && { subject, scopes },
        timeouts: { reauthenticateMs: 5 },
      },
      { allow: ({ auth }) => auth.scopes.includes('read') },
    );
    const ann = await subscribed('ann');
    scopes = [];
    checks = 0;
    await eventually(() => expect(checks).toBeGreaterThan(1));
    await server.notifyUpdated('live://a');
    expect(await ann.heardByNow()).toEqual([]);
  });

  test("disconnect, on another replica, ends one subject's streams and requests", async () => {
    const backplane = memoryBackplane();
    const other = await startOn('memory', { backplane });
    const signals = [];
    const read = (_, { signal }) => signals.push(signal) && aborted(signal);
    const { server, ended, subscribed } = await setUp({ backplane }, { read });
    const [ann, bob] = [await subscribed('ann'), await subscribed('bob')];
    ann.begin('resources/read', { uri: 'live://a' });
    await eventually(() => expect(signals).toHaveLength(1));

    await other.server.disconnect({ subject: 'ann' });
    await eventually(() => expect(ended.slice(0, 2)).toEqual(['ann', 'ann']));
    expect(signals[0].aborted).toBe(true);
    await server.notifyUpdated('live://a');
    expect(await bob.heardByNow()).toEqual(['live://a']);
    expect(ended).not.toContain('bob');
  });

  test('an update that waits on an async rule goes out before a graceful close', async () => {
    let verdict = () => true;
    const { server, subscribed } = await setUp({}, { allow: () => verdict() });
    const ann = await subscribed('ann');
    verdict = () => new Promise((resolve) => setImmediate(resolve, true));
    server.notifyUpdated('live://a');
    await server.close();
    await ann.wire.until(() => ann.heard()[0]);
    expect(ann.heard()).toEqual(['live://a']);
  });
});

test.each([[undefined], ['ann'], [{}], [{ subject: '' }]])(
  'disconnect(%j) names nobody, and throws',
  async (caller) => {
    const { server } = await startOn('memory');
    await expect(server.disconnect(caller)).rejects.toThrow('takes { subject }');
  },
);
