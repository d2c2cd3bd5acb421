import { expect, test } from 'vitest';
import { z } from 'zod';
import { recordedWatch, resource, startLive } from './live.fixture.ts';
import { everywhere } from './suite.fixture.ts';
import { gate } from './waiting.fixture.ts';

const isAnn = ({ auth }) => auth.subject === 'ann';

everywhere((setting) => {
  /** Checks that a URI is, to this user, just what it is on a server with no resources. */
  async function expectAbsent(user, uris: string[]) {
    const stranger = await (await startLive(setting, { resourceTools: true })).join('bob');
    for (const uri of uris) {
      const requests = [
        ['resources/read', { uri }],
        ['tools/call', { name: 'read_resource', arguments: { uri } }],
        ...(setting.isModern ? [] : [['resources/subscribe', { uri }]]),
      ];
      for (const request of requests) {
        expect(await user.ask(...request), `${request[0]} ${uri}`).toEqual(
          await stranger.ask(...request),
        );
      }
    }
    if (setting.isModern) expect((await user.subscribe(...uris)).accepted).toEqual([]);
  }

  const listed = async ({ client }) =>
    (await client.listResources()).resources.map(({ uri }) => uri);
  const completed = async ({ client }, uri: string, name: string) =>
    (await client.complete({ ref: { type: 'ref/resource', uri }, argument: { name, value: '' } }))
      .completion;

  test("another user's instance is absent, and does not fall through to a wider template", async () => {
    const { server, join, observed } = await startLive(setting, { resourceTools: true });
    const { watch, log } = recordedWatch();
    server.resource('notes://{+anything}', resource()).resource(
      'notes://users/{owner}',
      resource({
        tool: 'get_notes',
        params: { owner: z.string().toLowerCase() },
        allowInstance: async ({ auth, params }) => params.owner === auth.subject,
        read: ({ owner }) => `Notes of ${owner}`,
        list: () => [{ params: { owner: 'ann' } }, { uri: 'notes://users/bob' }],
        complete: { owner: ['ann', 'bob'] },
        watch,
      }),
    );
    const bob = await join('bob');

    await expectAbsent(bob, ['notes://users/ann', 'notes://users/ANN', 'notes://users%2Fann']);
    expect([log, observed]).toEqual([[], []]);
    expect(await bob.read('notes://users/BOB')).toBe('Notes of bob');
    expect(await listed(bob)).toEqual(['notes://users/bob']);
    const completion = await completed(bob, 'notes://users/{owner}', 'owner');
    expect([completion.values, completion.total ?? 1]).toEqual([['bob'], 1]);
    expect(
      await bob.client.callTool({ name: 'get_notes', arguments: { owner: 'ann' } }),
    ).toMatchObject({
      isError: true,
      content: [
        { text: (await bob.ask('resources/read', { uri: 'notes://users/ann' })).error.message },
      ],
    });
  });

  test('a respelt URI cannot reach a wider template', async () => {
    const { server, join } = await startLive(setting, { resourceTools: true });
    server
      .resource('doc://secret/{name}', resource({ allow: isAnn }))
      .resource(
        'doc://{+path}',
        resource({
          list: () => [
            { params: { path: 'secret/a' } },
            { uri: 'doc://secret%2Fb' },
            { uri: 'doc://readme' },
          ],
          complete: { path: ['secret/a', 'readme'] },
        }),
      )
      .resource('db://orders/7', resource({ allow: isAnn }))
      .resource(
        'db://orders/{id}{?limit}',
        resource({
          params: { id: z.coerce.number(), limit: z.coerce.number().default(20) },
        }),
      );
    const [ann, bob] = [await join('ann'), await join('bob')];
    const respelt = [
      'doc://secret/a',
      'doc://secret%2Fa',
      'DOC://s%65cret%2fa',
      'db://orders/07',
      'db://orders/%37',
    ];

    await expectAbsent(bob, respelt);
    expect(await listed(bob)).toEqual(['doc://readme']);
    expect((await completed(bob, 'doc://{+path}', 'path')).values).toEqual(['readme']);
    expect(await bob.read('db://orders/08')).toBe('text');
    for (const uri of respelt) expect(await ann.read(uri)).toBe('text');
  });

  test.each([
    ['allow', (members) => ({ allow: ({ auth }) => members.has(auth.subject) })],
    [
      'an async allowInstance',
      (members) => ({ allowInstance: async ({ auth }) => members.has(auth.subject) }),
    ],
  ])('%s is asked again at delivery', async (_, rule) => {
    const { server, join } = await startLive(setting);
    const members = new Set(['ann', 'bob']);
    const { watch, running } = recordedWatch();
    server.resource('team://{page}', resource({ ...rule(members), watch }));
    const [ann, bob] = [await join('ann'), await join('bob')];
    await ann.subscribe('team://a');
    await bob.subscribe('team://a');

    members.delete('bob');
    const changes = [
      () => server.notifyUpdated('team://a'),
      () => server.notifyMatching('team://{page}'),
      () => running.get('team://a').notify(),
      () => server.removeResource('team://{page}'),
      () => server.resource('team://{page}', resource(rule(members))),
    ];
    for (const change of changes) {
      await change();
      expect([await ann.heard(), await bob.heard()], String(change)).toEqual([['team://a'], []]);
    }

    members.add('bob');
    await server.notifyUpdated('team://a');
    expect(await bob.heard()).toEqual(['team://a']);
  });

  test('a rule added later silences a subscription under another spelling', async () => {
    const { server, join } = await startLive(setting);
    server.resource('doc://{+path}', resource());
    const bob = await join('bob');
    await bob.subscribe('doc://secret%2Fa', 'doc://secret/b', 'doc://readme');

    server.resource('doc://secret/{name}', resource({ allow: isAnn }));
    await bob.heard();
    await server.notifyMatching('doc://{+path}');
    await server.notifyMatching('doc://secret/{name}');
    expect(await bob.heard()).toEqual(['doc://readme']);
  });

  test('a slow refusal of one change does not swallow a later one that is allowed', async () => {
    const { server, join } = await startLive(setting);
    let verdict: unknown = true;
    server.resource('team://{page}', resource({ allowInstance: () => verdict }));
    const ann = await join();
    await ann.subscribe('team://a');

    const slow = gate<boolean>();
    verdict = slow.opened;
    await server.notifyUpdated('team://a');
    verdict = true;
    await server.notifyUpdated('team://a');
    slow.open(false);
    expect(await ann.heard()).toEqual(['team://a']);
  });

  test('a rule that throws at delivery denies', async () => {
    const { server, join, takeErrors } = await startLive(setting);
    let verdict = () => true;
    server.resource('team://{page}', resource({ allowInstance: () => verdict() }));
    const ann = await join();
    await ann.subscribe('team://a');

    verdict = () => Promise.reject(new Error('The directory is down'));
    await server.notifyUpdated('team://a');
    expect(await ann.heard()).toEqual([]);
    expect(takeErrors()).toEqual(['The directory is down']);
  });
});
