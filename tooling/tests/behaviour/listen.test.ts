import { expect, test } from 'vitest';
import { recordedWatch, resource } from './live.fixture.ts';
import { everywhere } from './suite.fixture.ts';
import { eventually } from './waiting.fixture.ts';
import { SUBSCRIPTION_ID } from './wire.fixture.ts';

const ACKNOWLEDGED = 'notifications/subscriptions/acknowledged';
const UPDATED = 'notifications/resources/updated';

everywhere(({ start }) => {
  async function setUp(options?) {
    const { server, connect } = await start(options);
    const watches = recordedWatch();
    server.resource('live://{id}', resource({ watch: watches.watch }));
    server.tool('first', { call: () => 'done' });
    const { client, wire } = await connect();

    async function listen(filter) {
      const opening = client.listen(filter);
      const { id } = wire.sent.at(-1);
      /** The method of each message that carries this subscription's id, and `result` for its end. */
      const methods = () =>
        wire.received
          .filter(({ params, result }) => (params ?? result)?._meta?.[SUBSCRIPTION_ID] === id)
          .map(({ method }) => method ?? 'result');
      const until = (method: string) => wire.until(() => methods().includes(method));
      return { ...(await opening), id, methods, until };
    }
    return { server, client, wire, listen, watches };
  }

  test('the acknowledgment comes first, even when a watch notifies as it starts', async () => {
    const { server, listen } = await setUp();
    server.resource('eager://a', resource({ watch: (_, { notify }) => notify() }));
    const stream = await listen({ resourceSubscriptions: ['eager://a'] });
    await stream.until(UPDATED);
    expect(stream.methods()).toEqual([ACKNOWLEDGED, UPDATED]);
  });

  test('the acknowledgment holds only what will be honoured', async () => {
    const { listen } = await setUp();
    const stream = await listen({
      resourceSubscriptions: ['live://a', 'unknown://a'],
      resourcesListChanged: false,
      toolsListChanged: true,
      promptsListChanged: true,
    });
    expect(stream.honoredFilter).toEqual({
      resourceSubscriptions: ['live://a'],
      toolsListChanged: true,
    });
  });

  test('several at once each get only the kinds that they asked for, and end gracefully', async () => {
    const { server, wire, listen } = await setUp();
    const first = await listen({ resourceSubscriptions: ['live://a'] });
    const second = await listen({ resourceSubscriptions: ['live://a'] });
    const resources = await listen({ resourcesListChanged: true });
    const tools = await listen({ toolsListChanged: true });

    await server.notifyUpdated('live://a');
    await server.notifyListChanged();
    server.tool('second', { call: () => 'done' });
    await tools.until('notifications/tools/list_changed');
    await server.close();

    const streams = [first, second, resources, tools];
    for (const { closed } of streams) expect(await closed).toBe('graceful');
    expect(streams.map(({ methods }) => methods())).toEqual([
      [ACKNOWLEDGED, UPDATED, 'result'],
      [ACKNOWLEDGED, UPDATED, 'result'],
      [ACKNOWLEDGED, 'notifications/resources/list_changed', 'result'],
      [ACKNOWLEDGED, 'notifications/tools/list_changed', 'result'],
    ]);
    expect(wire.received.filter(({ method }) => method)).toHaveLength(8);
    expect((await wire.answerTo(first.id)).result).toMatchObject({
      resultType: 'complete',
      _meta: { [SUBSCRIPTION_ID]: first.id },
    });
  });

  test('cancelling one leaves the other, and is not answered', async () => {
    const { server, listen, watches } = await setUp();
    const cancelled = await listen({ resourceSubscriptions: ['live://a', 'live://b'] });
    const kept = await listen({ resourceSubscriptions: ['live://a'] });

    await cancelled.close();
    await eventually(() => expect([...watches.running.keys()]).toEqual(['live://a']));
    await server.notifyUpdated('live://a');
    await server.close();
    await kept.closed;

    expect(cancelled.methods()).toEqual([ACKNOWLEDGED]);
    expect(kept.methods()).toEqual([ACKNOWLEDGED, UPDATED, 'result']);
  });

  test.each([
    ['asks for nothing', {}],
    ['names only unknown URIs', { resourceSubscriptions: ['unknown://a'] }],
    ['wants a list that the server lacks', { promptsListChanged: true }],
    [
      'wants what is turned off',
      { resourceSubscriptions: ['live://a'], resourcesListChanged: true },
      { capabilities: { resources: { subscribe: false, listChanged: false } } },
    ],
  ])('one that %s ends at once', async (_, filter, options = {}) => {
    const { listen } = await setUp(options);
    const stream = await listen(filter);
    expect(stream.honoredFilter).toEqual({});
    expect(await stream.closed).toBe('graceful');
    expect(stream.methods()).toEqual([ACKNOWLEDGED, 'result']);
  });

  test('a client that has not asked hears nothing', async () => {
    const { server, client, wire } = await setUp();
    await server.notifyUpdated('live://a');
    await server.notifyListChanged();
    await client.readResource({ uri: 'live://a' });
    expect(wire.received.filter(({ method }) => method)).toEqual([]);
  });
}, 'modern');
