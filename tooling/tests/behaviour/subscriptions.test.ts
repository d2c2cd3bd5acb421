import { expect, test } from 'vitest';
import { z } from 'zod';
import { resource, startLive } from './live.fixture.ts';
import { everywhere } from './suite.fixture.ts';
import { eventually } from './waiting.fixture.ts';

everywhere((setting) => {
  async function setUp(options?) {
    const live = await startLive(setting, options);
    live.server.resource('live://items/{id}', resource());
    return { ...live, ann: await live.join('ann') };
  }

  test('an update reaches the subscribers of its URI, once, and nobody else', async () => {
    const { server, ann, join } = await setUp();
    const [bob, cat] = [await join('bob'), await join('cat')];
    await ann.subscribe('live://items/a');
    await bob.subscribe('live://items/a', 'live://items/b');
    await cat.subscribe('live://items/ab', 'live://items/A');

    for (const id of ['a', 'b', 'c']) await server.notifyUpdated(`live://items/${id}`);
    await server.notifyUpdated('unknown://a');

    expect(await ann.heard()).toEqual(['live://items/a']);
    expect(await bob.heard()).toEqual(['live://items/a', 'live://items/b']);
    expect(await cat.heard()).toEqual([]);
  });

  test('the official client hands the update to its handler', async () => {
    const { server, ann } = await setUp();
    await ann.subscribe('live://items/a');
    const handled = new Promise((resolve) => {
      ann.client.fallbackNotificationHandler = async ({ params }) =>
        params?.uri && resolve(params.uri);
    });
    await server.notifyUpdated('live://items/a');
    expect(await handled).toBe('live://items/a');
  });

  test('spellings of one URI are one subscription, told as it was spelt', async () => {
    const { server, ann, join } = await setUp();
    server.resource('live://caf%C3%A9', resource());
    const bob = await join('bob');
    await ann.subscribe('LIVE://items/%61', 'live://items/a', 'live://caf%c3%a9');
    await bob.subscribe('live://items/a', 'Live://caf%C3%A9');

    await server.notifyUpdated('Live://%69tems/a');
    await server.notifyUpdated('live://caf%C3%A9');

    expect(await ann.heard()).toEqual(['LIVE://items/%61', 'live://caf%c3%a9']);
    expect(await bob.heard()).toEqual(['live://items/a', 'Live://caf%C3%A9']);
  });

  test('subscribing twice is subscribing once', async () => {
    const { server, ann, observed } = await setUp();
    const { unsubscribe } = await ann.subscribe('live://items/a', 'live://items/a');
    await server.notifyUpdated('live://items/a');
    expect(await ann.heard()).toEqual(['live://items/a']);

    await unsubscribe();
    await server.notifyUpdated('live://items/a');
    expect(await ann.heard()).toEqual([]);
    expect(observed).toEqual(['+ann live://items/a', '-ann live://items/a']);
  });

  test('unsubscribing touches no other URI, and no other client of the same user', async () => {
    const { server, ann, join } = await setUp();
    const twin = await join('ann');
    const { unsubscribe } = await ann.subscribe('live://items/a');
    await ann.subscribe('live://items/b');
    await twin.subscribe('live://items/a');

    await unsubscribe();
    await server.notifyUpdated('live://items/a');
    await server.notifyUpdated('live://items/b');

    expect(await ann.heard()).toEqual(['live://items/b']);
    expect(await twin.heard()).toEqual(['live://items/a']);
  });

  test('subscribing needs a route and valid values, and never reads', async () => {
    const { server, ann, observed } = await setUp();
    let reads = 0;
    server.resource(
      'later://{id}',
      resource({ params: { id: z.coerce.number() }, read: () => void reads++ }),
    );

    const { accepted } = await ann.subscribe(
      'later://1',
      'later://one',
      'unknown://1',
      'live://items/%2E%2E',
    );
    await server.notifyUpdated('later://1');

    expect(accepted).toEqual(['later://1']);
    expect(await ann.heard()).toEqual(['later://1']);
    expect(observed).toEqual(['+ann later://1']);
    expect(reads).toBe(0);
  });

  test('notifyMatching compares validated values, within one template', async () => {
    const { server, ann } = await setUp();
    const orders = 'db://orders/{id}{?limit}';
    const params = { id: z.coerce.number().int(), limit: z.coerce.number().default(20) };
    server.resource(orders, resource({ params }));
    const [plain, limited, padded, other] = ['42', '42?limit=5', '042', '420'].map(
      (end) => `db://orders/${end}`,
    );
    await ann.subscribe(plain, limited, padded, other, 'live://items/42');
    const reachedBy = async (values?) => {
      await server.notifyMatching(orders, values);
      return (await ann.heard()).sort();
    };

    expect(await reachedBy({ id: 42 })).toEqual([plain, limited, padded].sort());
    expect(await reachedBy({ id: 42, limit: 5 })).toEqual([limited]);
    expect(await reachedBy({ limit: 20 })).toEqual([plain, padded, other].sort());
    expect(await reachedBy({ id: 7 })).toEqual([]);
    expect(await reachedBy()).toEqual([plain, limited, padded, other].sort());
  });

  test('the URIs of a prefix resource are each their own', async () => {
    const { server, ann } = await setUp();
    server.resource('tree://{a}/x/{b}', resource({ match: 'prefix' }));
    await ann.subscribe('tree://one', 'tree://two');
    await server.notifyUpdated('tree://two');
    expect(await ann.heard()).toEqual(['tree://two']);
  });

  test('subscribers hear of a removal and a return, and stay subscribed', async () => {
    const { server, ann, observed } = await setUp();
    await ann.subscribe('live://items/a');

    server.removeResource('live://items/{id}');
    expect(await ann.heard()).toEqual(['live://items/a']);
    server.resource('live://items/{id}', resource());
    expect(await ann.heard()).toEqual(['live://items/a']);
    await server.notifyUpdated('live://items/a');
    expect(await ann.heard()).toEqual(['live://items/a']);
    expect(observed).toEqual(['+ann live://items/a']);
  });

  test('the observers see each subscription end, however it ends', async () => {
    const { server, ann, join, observed } = await setUp();
    const [bob, cat] = [await join('bob'), await join('cat')];
    const { unsubscribe } = await ann.subscribe('live://items/%61');
    await bob.subscribe('live://items/a');
    await cat.subscribe('live://items/a');
    expect(observed.splice(0)).toEqual([
      '+ann live://items/%61',
      '+bob live://items/a',
      '+cat live://items/a',
    ]);

    await unsubscribe();
    await bob.vanish();
    await eventually(() => expect(observed).toHaveLength(2));
    await server.close();
    expect(observed).toEqual([
      '-ann live://items/%61',
      '-bob live://items/a',
      '-cat live://items/a',
    ]);
  });

  test('an observer that fails is reported, and changes nothing', async () => {
    const onSubscribe = async ({ uri }) => {
      if (uri.startsWith('live:')) throw new Error('No metrics');
    };
    const { server, ann, takeErrors } = await setUp({ onSubscribe });
    await ann.subscribe('live://items/a');
    await server.notifyUpdated('live://items/a');
    expect(await ann.heard()).toEqual(['live://items/a']);
    expect(takeErrors()).toEqual(['No metrics']);
  });
});

everywhere((setting) => {
  test('a URI with no route is not found', async () => {
    const ann = await (await setting.start()).connect();
    expect(await ann.ask('resources/subscribe', { uri: 'unknown://a' })).toMatchObject({
      error: { code: -32002, data: { uri: 'unknown://a' } },
    });
  });

  test('unsubscribing takes any spelling, and is harmless without a subscription', async () => {
    const { server, join } = await startLive(setting);
    server.resource('live://{id}', resource());
    const [ann, bob] = [await join('ann'), await join('bob')];
    await ann.subscribe('live://a', 'live://b');

    await bob.client.unsubscribeResource({ uri: 'live://b' });
    await ann.client.unsubscribeResource({ uri: 'LIVE://%61' });
    await server.notifyMatching('live://{id}');

    expect(await ann.heard()).toEqual(['live://b']);
  });

  test('subscriptions can be turned off', async () => {
    const { server, connect } = await setting.start({
      capabilities: { resources: { subscribe: false } },
    });
    server.resource('live://a', resource());
    const ann = await connect();
    expect(ann.client.getServerCapabilities().resources.subscribe).toBeFalsy();
    expect((await ann.ask('resources/subscribe', { uri: 'live://a' })).error.code).toBe(-32601);
  });
}, 'legacy');
