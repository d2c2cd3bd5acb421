import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { memoryBackplane } from '../backplane.ts';
import { connect, serve } from '../server.fixture.ts';

const tenantOf = ({ org }) => org;

/** A server with a subscriber of each organisation, and who of them has been told. */
async function setUp(options, orgs) {
  const { server, errors } = serve(options);
  server.resource('db://orders{?status}', { name: 'Orders', read: () => '' });
  const peers = orgs.map((org) => connect(server, { subject: 'ann', scopes: [], org }));
  for (const { request } of peers) {
    const clientInfo = { name: 'test', version: '1' };
    await request('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo });
    await request('resources/subscribe', { uri: 'db://orders' });
  }
  const told = () =>
    orgs.filter((_, n) => peers[n].received.splice(0).some(({ params }) => params?.uri));
  return { server, errors, told };
}

test.each([undefined, null, '', 42])('%j is no tenant, and never means everyone', (name) => {
  expect(() => serve({ tenantOf }).server.forTenant(name)).toThrow('a string that is not empty');
});

test("a tenant's notifications stay its own on another replica, even from a mere publisher", async () => {
  const backplane = memoryBackplane();
  const { told } = await setUp({ backplane, tenantOf }, ['acme', 'globex', undefined]);
  const publisher = serve({ backplane });
  const acme = publisher.server.forTenant('acme');
  await acme.notifyUpdated('db://orders');
  expect(told()).toEqual(['acme']);
  await acme.notifyAffected('db://orders{?status}', { status: 'open' });
  expect(told()).toEqual(['acme']);
  await acme.notifyMatching('db://orders{?status}', { status: 'open' });
  expect([told(), publisher.errors]).toEqual([[], []]);
});

test.each([
  ['is missing', undefined, 'has no tenantOf'],
  ['is async', async () => 'acme', 'cannot be async'],
  ['throws', ({ claims }) => claims.org, 'org'],
])('where tenantOf %s, nobody is told, and that is reported', async (_, tenantOf, hint) => {
  const { server, errors, told } = await setUp({ tenantOf, backplane: memoryBackplane() }, [
    'acme',
  ]);
  await server.forTenant('acme').notifyUpdated('db://orders');
  expect(told()).toEqual([]);
  expect(errors).toMatchObject([{ message: expect.stringContaining(hint) }]);
});

test('with neither tenantOf nor a backplane, forTenant rejects and forAll works', async () => {
  const { server, told } = await setUp({}, ['acme']);
  await expect(server.forTenant('acme').notifyUpdated('db://orders')).rejects.toThrow('tenantOf');
  expect(told()).toEqual([]);
  await server.forAll().notifyUpdated('db://orders');
  expect(told()).toEqual(['acme']);
});

test.each([
  ['notifyUpdated', 'db://orders'],
  ['notifyMatching', 'db://orders{?status}'],
  ['notifyAffected', 'db://orders{?status}'],
  ['notifyListChanged', undefined],
])('with tenantOf, %s tells nobody, on the server and in a module', async (name, what) => {
  const { server, errors, told } = await setUp({ tenantOf }, ['acme', 'globex']);
  await expect(server[name](what)).rejects.toThrow(/forTenant.*forAll/);
  // Not awaited: an unhandled rejection would fail this run.
  server.mount((scope) => void scope[name](what));
  await setImmediate();
  expect([told(), errors.length]).toEqual([[], 2]);
  await server.forAll()[name](what);
  expect(told()).toEqual(what ? ['acme', 'globex'] : []);
});
