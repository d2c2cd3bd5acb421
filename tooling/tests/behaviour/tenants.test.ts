import type { Scope } from '@mcp-resources/server';
import { expect, test } from 'vitest';
import { recordedWatch, resource, startLive } from './live.fixture.ts';
import { everywhere } from './suite.fixture.ts';

const ORDERS = 'db://orders{?status,region}';
const tenantOf = ({ subject }) => ({ ann: 'acme', bob: 'globex' })[subject];

everywhere((kit) => {
  test("a tenant's notifications reach its own subscribers alone", async () => {
    const { server, join } = await startLive(kit, { tenantOf });
    const { watch, running } = recordedWatch();
    const watchList = (context) => void running.set('list', context);
    let scope: Scope;
    server.mount((own) => {
      scope = own.resource(ORDERS, resource({ watch, watchList }));
    });
    const users = await Promise.all(['ann', 'bob', 'loner'].map(join));
    for (const user of users) {
      await user.subscribe('db://orders');
      await user.followLists();
    }
    // This also announces the registrations that are still held back.
    await server.forAll().notifyListChanged();
    const heard = () => Promise.all(users.map((user) => user.heard({ lists: true })));
    await heard();

    const acme = server.forTenant('acme');
    for (const notify of [
      () => acme.notifyUpdated('db://orders'),
      () => acme.notifyMatching(ORDERS),
      () => acme.notifyAffected(ORDERS, { status: 'open' }),
      () => scope.forTenant('acme').notifyUpdated('db://orders'),
      running.get('db://orders').forTenant('acme').notify,
    ]) {
      await notify();
      expect(await heard()).toEqual([['db://orders'], [], []]);
    }

    await acme.notifyListChanged();
    expect(await heard()).toEqual([['resources'], [], []]);
    running.get('list').forTenant('globex').notify();
    await users[1].untilListChanges();
    expect(await heard()).toEqual([[], ['resources'], []]);
    await server.forAll().notifyUpdated('db://orders');
    expect(await heard()).toEqual(users.map(() => ['db://orders']));
  });

  test('notifyAffected tells the lists that a row may be in', async () => {
    const { server, join } = await startLive(kit);
    server.resource(ORDERS, resource());
    const affected = ['', '?region=eu', '?status=open', '?status=open&region=eu'];
    const others = ['?status=shut', '?status=', '?region=us', '?status=open&region=us'];
    const uris = (queries) => queries.map((query) => `db://orders${query}`);
    const ann = await join();
    await ann.subscribe(...uris([...affected, ...others]));
    await server.notifyAffected(ORDERS, { status: 'open', region: 'eu' });
    expect((await ann.heard()).sort()).toEqual(uris(affected));
  });
});
