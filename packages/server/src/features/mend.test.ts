import { expect, test } from 'vitest';
import { legacy, modern, pages, serve } from '../server.fixture.ts';

async function listed(...rows) {
  const { server, errors } = serve();
  server.resource('x://a/{id}', { name: 'A', read: () => '', list: () => rows });
  const [{ resources }] = await pages(modern(server));
  return { resources, reported: errors.map(({ message }) => message) };
}

test.each([
  ['2026-03-02T09:30:00.123456+01:00', '2026-03-02T09:30:00.123456+01:00'],
  ['2026-03-02', '2026-03-02T00:00:00Z'],
  ['2026-03-02T09:30:00', '2026-03-02T09:30:00Z'],
  ['2026-03-02t09:30z', '2026-03-02T09:30:00Z'],
  ['2026-03-02 09:30:00.5+01', '2026-03-02T09:30:00.5+01:00'],
  ['2026-03-02 09:30:00 -0530', '2026-03-02T09:30:00-05:30'],
  ['Mon, 02 Mar 2026 09:30:00 GMT', '2026-03-02T09:30:00.000Z'],
  [new Date(0), '1970-01-01T00:00:00.000Z'],
  ['2026-02-30', undefined],
  ['02/03/2026', undefined],
  ['Invalid Date', undefined],
  ['', undefined],
])('a lastModified of %j is sent as %s', async (lastModified, sent) => {
  const { resources, reported } = await listed({ uri: 'x://a/1', annotations: { lastModified } });
  expect(resources[0].annotations).toEqual({ lastModified: sent });
  expect(reported).toHaveLength(sent ? 0 : 1);
});

test.each([
  ['x://a/[id]?b[]=1', 'x://a/%5Bid%5D?b%5B%5D=1'],
  ['http://[::1]:80/[a]', 'http://[::1]:80/%5Ba%5D'],
  ['x://a/é 100%|%20', 'x://a/%C3%A9%20100%25%7C%20'],
  ['x://a/b#c#d', 'x://a/b#c%23d'],
  ['x://a/\ud83d', 'x://a/%EF%BF%BD'],
])('%j is listed as %s', async (uri, sent) => {
  expect(await listed({ uri })).toMatchObject({ resources: [{ uri: sent }], reported: [] });
});

test('what has no valid form is left out, with one report for the answer', async () => {
  const icons = Object.freeze([Object.freeze({ src: 'x://i', theme: 'blue', sizes: '1x1 2x2' })]);
  const { resources, reported } = await listed({ uri: 'a.md' }, { uri: 'x://a/1', icons });
  expect(resources).toEqual([
    { uri: 'x://a/1', name: 'A', icons: [{ src: 'x://i', sizes: ['1x1', '2x2'] }] },
  ]);
  expect(reported).toEqual([expect.stringMatching(/a\.md: .*scheme.*\(and 1 more\)/)]);
});

test('half a character is replaced in results, errors and notifications, and its escape is not', async () => {
  const { server } = serve();
  const [given, sent] = ['😀\ud83d \\ud83d \\\ude00', '😀\ufffd \\ud83d \\\ufffd'];
  const read = (_, { log }) => {
    log('info', given);
    return given;
  };
  server.resource('x://a', { name: 'A', read });
  const peer = await legacy(server);
  for (const request of [peer.request, modern(server)]) {
    expect((await request('resources/read', { uri: 'x://a' })).contents[0].text).toBe(sent);
    await expect(request('resources/read', { uri: given })).rejects.toMatchObject({
      data: { uri: sent },
    });
  }
  expect(peer.received.find(({ method }) => method === 'notifications/message').params.data).toBe(
    sent,
  );
});
