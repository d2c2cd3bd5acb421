import { expect, test } from 'vitest';
import { resource, startLive } from './live.fixture.ts';
import { everywhere } from './suite.fixture.ts';

everywhere((setting) => {
  test('a respelt URI is read, judged by middleware as it is served, and answered as it was sent', async () => {
    const { server, connect } = await setting.start();
    const seen = [];
    server.resource('res://DailyNote/{name}', resource({ read: ({ name }) => name }));
    server.use(({ method, params, template }, next) => {
      if (method === 'resources/read') seen.push([params.uri, template]);
      return next();
    });
    const uri = 'res://dailynote/9%%20off.md/';

    const { client, wire } = await connect();
    expect((await client.readResource({ uri })).contents).toMatchObject([
      { uri, text: '9% off.md' },
    ]);
    expect(seen).toEqual([['res://DailyNote/9%25%20off.md', 'res://DailyNote/{name}']]);
    // Neither the request nor its echo holds a valid URI.
    wire.violations.length = 0;
  });

  test('equivalent spellings are one subscription, told in the first', async () => {
    const { server, join } = await startLive(setting);
    server.resource('res://Note', resource());
    const [ann, bob] = [await join('ann'), await join('bob')];
    const anns = await ann.subscribe('res://note/', 'res://Note', 'res://NOTE');
    await bob.subscribe('res://Note', 'res://note');

    for (const uri of ['res://Note', 'res://nOtE/']) {
      await server.notifyUpdated(uri);
      expect([await ann.heard(), await bob.heard()]).toEqual([['res://note/'], ['res://Note']]);
    }
    await anns.unsubscribe();
    await server.notifyUpdated('res://Note');
    expect(await ann.heard()).toEqual([]);
  });

  test('middleware that refuses a subscription refuses its other spellings', async () => {
    const { server, join } = await startLive(setting);
    server.resource('res://Secret', resource()).resource('res://Open', resource());
    server.use((request, next) => {
      const { uri, notifications } = request.params;
      if (uri === 'res://Secret') request.params = { uri: 'res://none' };
      if (notifications) {
        const uris = notifications.resourceSubscriptions.filter((each) => each !== 'res://Secret');
        request.params = { notifications: { resourceSubscriptions: uris } };
      }
      return next();
    });
    const { accepted } = await (await join()).subscribe('res://secret/', 'res://open/');
    expect(accepted).toEqual(['res://open/']);
  });
});

everywhere((setting) => {
  test.each([
    ['res://note/', 'res://Note'],
    ['res://Note', 'res://note/'],
    ['res://note/', 'res://NOTE'],
  ])('a subscription to %s ends with %s', async (first, second) => {
    const { server, join } = await startLive(setting);
    server.resource('res://Note', resource());
    const ann = await join();
    await ann.subscribe(first);
    await ann.client.unsubscribeResource({ uri: second });
    await server.notifyUpdated('res://Note');
    expect(await ann.heard()).toEqual([]);
  });
}, 'legacy');
