import { expect, test, vi } from 'vitest';
import { createView } from '../features/view/view.ts';
import { ResourceError } from '../index.ts';
import { ada, isAdmin, modern, serve } from '../server.fixture.ts';

vi.mock('../features/view/view.ts', { spy: true });

const bob = { subject: 'bob', scopes: [] };
const plain = { name: 'Plain', read: () => '' };

function setUp(options = {}) {
  const { server, errors } = serve({ resourceTools: true, ...options });
  /** The view of a request that has ended. */
  const viewOf = async (auth) => {
    await modern(server, auth)('tools/call', { name: 'list_resources' });
    return createView.mock.results.at(-1).value;
  };
  return { server, errors, viewOf };
}

test("it shares a subscription's watch and tenant filter, until it is stopped", async () => {
  const { server, viewOf } = setUp({ tenantOf: ({ subject }) => subject });
  const watch = vi.fn();
  server.resource('x://{id}', { ...plain, watch }).resource('x://still', plain);
  const heard = [];
  const follow = async (auth, uri) =>
    (await viewOf(auth)).follow(uri, () => heard.push(auth.subject));
  const followings = [await follow(ada, 'x://1'), await follow(bob, 'x://%31')];
  const still = await follow(bob, 'x://still');
  expect([followings[0].isWatched, still.isWatched]).toEqual([true, false]);

  const [[, context], ...others] = watch.mock.calls;
  context.notify();
  await server.forTenant('bob').notifyUpdated('x://1');
  expect([heard.splice(0), others]).toEqual([['ada', 'bob', 'bob'], []]);

  for (const following of [...followings, still]) following.stop();
  await server.forAll().notifyUpdated('x://1');
  expect([heard, server.status()]).toMatchObject([[], { subscriptions: 0, watches: 0 }]);
});

test('the rules are asked at the start, at each change, and by mayFollow', async () => {
  const { server, viewOf } = setUp();
  let rule = () => true;
  server.resource('x://{id}', { ...plain, allow: isAdmin, allowSubscription: () => rule() });
  const [adas, bobs] = [await viewOf(ada), await viewOf(bob)];
  await expect(bobs.follow('x://1', vi.fn())).rejects.toThrow('Resource not found');
  const verdicts = [adas.mayFollow('x://1'), bobs.mayFollow('x://1'), adas.mayFollow('y://1')];
  expect(await Promise.all(verdicts)).toEqual([true, false, false]);

  const onChange = vi.fn();
  await adas.follow('x://1', onChange);
  rule = () => false;
  await server.notifyUpdated('x://1');
  expect([onChange.mock.calls, await adas.mayFollow('x://1')]).toEqual([[], false]);
  rule = () => Promise.reject(new ResourceError('Away'));
  await expect(adas.mayFollow('x://1')).rejects.toThrow('Away');
});

test('a connection has at most limits.subscriptions', async () => {
  const { server, viewOf } = setUp({ limits: { subscriptions: 1 } });
  server.resource('x://{id}', plain);
  const view = await viewOf(ada);
  const first = await view.follow('x://1', vi.fn());
  await expect(view.follow('x://2', vi.fn())).rejects.toThrow('limits.subscriptions');
  first.stop();
  first.stop();
  await view.follow('x://2', vi.fn());
  await expect(view.follow('x://3', vi.fn())).rejects.toThrow('limits.subscriptions');
});

test("it hears a delegate's notifications for its own caller", async () => {
  const { server, viewOf } = setUp();
  const callers = [];
  server.mount((scope) =>
    scope.delegate({
      find: (_list, uri) => (uri === 'far://a' ? { uri } : undefined),
      handle() {},
      watch: (_uri, { caller }) => void callers.push(caller),
    }),
  );
  const [adas, bobs] = [await viewOf(ada), await viewOf(bob)];
  const heard = [];
  const following = await adas.follow('far://a', () => heard.push('ada'));
  await bobs.follow('far://a', () => heard.push('bob'));
  callers[0].notify('notifications/resources/updated', { uri: 'far://a' });
  expect([heard, following.isWatched]).toEqual([['ada'], true]);
  expect([await adas.mayFollow('far://a'), await adas.mayFollow('far://b')]).toEqual([true, false]);
});
