import { expect, test } from 'vitest';
import { resource, startLive } from './live.fixture.ts';
import { everywhere } from './suite.fixture.ts';
import { aborted, eventually } from './waiting.fixture.ts';

const lists = true;

everywhere((setting) => {
  async function setUp() {
    const live = await startLive(setting);
    async function follow(name: string) {
      const user = await live.join(name);
      await user.followLists();
      // A session whose stream was slow to open is told that the lists may have changed.
      await user.heard();
      return user;
    }
    return { ...live, follow };
  }

  test('notifyListChanged reaches every client once', async () => {
    const { server, follow } = await setUp();
    const users = [await follow('ann'), await follow('bob')];
    await server.notifyListChanged();
    for (const user of users) expect(await user.heard({ lists })).toEqual(['resources']);
  });

  test('300 resources added in a loop announce themselves once, as does their removal', async () => {
    const { server, follow } = await setUp();
    const ann = await follow('ann');
    const uris = Array.from({ length: 300 }, (_, index) => `item://${index}`);

    for (const uri of uris) server.resource(uri, resource());
    await ann.untilListChanges();
    expect((await ann.client.listResources()).resources).toHaveLength(300);
    expect(await ann.heard({ lists })).toEqual(['resources']);

    for (const uri of uris) server.removeResource(uri);
    await ann.untilListChanges();
    expect((await ann.client.listResources()).resources).toEqual([]);
    expect(await ann.heard({ lists })).toEqual(['resources']);
  });

  test('tools and prompts announce their own lists', async () => {
    const { server, follow } = await setUp();
    server.tool('first', { call: () => 'done' }).prompt('first', { get: () => 'Hello' });
    const ann = await follow('ann');

    server.tool('second', { call: () => 'done' }).removeTool('first');
    await ann.untilListChanges('tools');
    expect(await ann.heard({ lists })).toEqual(['tools']);

    server.prompt('second', { get: () => 'Hello' }).removePrompt('first');
    await ann.untilListChanges('prompts');
    expect(await ann.heard({ lists })).toEqual(['prompts']);
  });

  test('a hidden resource is announced only to those who may see it', async () => {
    const { server, follow } = await setUp();
    const [ann, bob] = [await follow('ann'), await follow('bob')];
    server.resource(
      'secret://plan',
      resource({ allow: async ({ auth }) => auth.subject === 'ann' }),
    );
    await ann.untilListChanges();
    expect(await bob.heard({ lists })).toEqual([]);
  });

  test('watchList runs while anyone listens and its resource exists', async () => {
    const { server, follow } = await setUp();
    const running = new Set();
    const watchList = (context) => {
      running.add(context);
      return () => running.delete(context);
    };
    server.resource('live://{id}', resource({ watchList }));
    expect(running.size).toBe(0);

    const [ann, bob] = [await follow('ann'), await follow('bob')];
    expect(running.size).toBe(1);
    const [first] = running;
    await bob.vanish();
    first.notify();
    first.notify();
    await ann.untilListChanges();
    expect(await ann.heard({ lists })).toEqual(['resources']);

    server.removeResource('live://{id}');
    await aborted(first.signal);
    server.resource('live://{id}', resource({ watchList }));
    await eventually(() =>
      expect([...running].map(({ signal }) => signal.aborted)).toEqual([false]),
    );
    await ann.vanish();
    await eventually(() => expect(running.size).toBe(0));
  });

  test('a watchList that throws is reported, and the client is served without it', async () => {
    const { server, follow, takeErrors } = await setUp();
    server.resource(
      'live://{id}',
      resource({ watchList: () => Promise.reject(new Error('No watcher')) }),
    );
    const ann = await follow('ann');
    await server.notifyListChanged();
    expect(await ann.heard({ lists })).toEqual(['resources']);
    expect(takeErrors()).toContain('No watcher');
  });

  test('announcements can be turned off', async () => {
    const { server, join } = await startLive(setting, {
      capabilities: { resources: { listChanged: false } },
    });
    const ann = await join();
    await ann.followLists();
    await server.notifyListChanged();
    expect(ann.client.getServerCapabilities().resources.listChanged).toBeFalsy();
    expect(await ann.heard({ lists })).toEqual([]);
  });
});
