import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { memoryBackplane } from './backplane.ts';
import { ResourceServer } from './index.ts';
import { isAdmin, legacy, modern, serve } from './server.fixture.ts';

const plain = { name: 'Plain', read: () => '' };

describe('a mistake is refused at once, with its cause', () => {
  test.each([
    [{ name: '' }, /name must be/],
    [{ version: undefined }, /version must be/],
    [{ authentication: () => undefined }, /Unknown option authentication. Use .*authenticate/],
    [{ capabilities: { subscribe: false } }, /Unknown option capabilities.subscribe/],
    [{ capabilities: { resources: { subscribed: false } } }, /capabilities.resources.subscribed/],
    [{ cache: { ttl: 5 } }, /Unknown option cache.ttl/],
    [{ cache: 5 }, /cache must be an object/],
    [{ pageSize: 0 }, /pageSize/],
    [{ limits: { uriLenght: 5 } }, /Unknown option limits.uriLenght/],
    [{ limits: { sessions: Number.NaN } }, /limits.sessions/],
    [{ timeouts: { answerMs: -1 } }, /timeouts.answerMs/],
    [{ cache: { ttlMs: 0.5 } }, /cache.ttlMs/],
    [{ stateSecret: [undefined] }, /stateSecret/],
    [{ order: 'first' }, /order/],
    [{ backplane: Promise.resolve() }, /await/],
  ])('in the options %o', (options, message) => {
    expect(() => new ResourceServer({ name: 'a', version: '1', ...options })).toThrow(message);
  });

  test.each([
    ['x://{a', {}, /position/],
    ['readme.md', {}, /scheme/],
    ['x://a', { name: undefined }, /name must be/],
    ['x://a', { read: 'text' }, /read must be a function/],
    ['x://a', { alow: isAdmin }, /no option alow/],
    ['x://a', { mimetype: 'text/csv' }, /no option mimetype. Write it as mimeType/],
    ['x://a', { mime_type: 'text/csv' }, /no option mime_type. Write it as mimeType/],
    ['x://a', { allow: false }, /allow must be a function/],
    ['x://a', { annotations: { priority: 2 } }, /priority from 0 to 1/],
    ['x://a', { list: () => [] }, /no variables/],
    ['x://a', { match: 'exact' }, /match must be/],
    ['x://a', { allow: isAdmin, cache: { scope: 'public' } }, /cannot be 'public'/],
    ['x://{a}', { allowInstance: isAdmin, cache: { scope: 'public' } }, /cannot be 'public'/],
    ['x://{a}', { params: { b: z.string() } }, /no variable "b"/],
    ['x://{a}', { params: { a: Number } }, /Standard Schema/],
    ['x://{a}', { params: z.object({ a: z.string() }) }, /a schema for each variable/],
    ['x://{a}', { complete: { b: [] } }, /no variable "b"/],
    ['x://{a}/b', { match: 'prefix', params: { a: z.string() } }, /ends in its only variable/],
    ['x://{a}', { tool: 'no spaces' }, /a name has/],
    ['x://{a}-{a}', {}, /linear|repeat/],
  ])('in the resource %s with %o, and leaves nothing behind', (template, definition, message) => {
    const { server } = serve();
    expect(() => server.resource(template, { ...plain, ...definition })).toThrow(message);
    expect(server.removeResource(template)).toBe(false);
  });

  test('in a name that is taken', () => {
    const { server } = serve();
    server
      .resource('x://a', plain)
      .tool('t', { call: () => '' })
      .prompt('p', { get: () => '' });
    expect(() => server.resource('x://a', plain)).toThrow(/already/);
    expect(() => server.tool('t', { call: () => '' })).toThrow(/taken/);
    expect(() => server.prompt('p', { get: () => '' })).toThrow(/taken/);
  });

  test('in a template given to notifyUpdated', async () => {
    const server = serve().server.resource('x://{id}', plain);
    await expect(server.notifyUpdated('x://{id}')).rejects.toThrow(/notifyMatching/);
  });

  test('in the values for notifyMatching', async () => {
    const server = serve().server.resource('x://{id}', plain);
    await expect(server.notifyMatching('x://{id}', { ID: 1 })).rejects.toThrow(/no variable "ID"/);
  });
});

test.each(['notifyMatching', 'notifyAffected'])('%s rejects an unknown template', async (name) => {
  const { server, errors } = serve();
  await expect(server[name]('x://{id}', {})).rejects.toThrow(
    'No resource is registered as x://{id}',
  );
  expect(errors).toHaveLength(1);
});

test('with a backplane, it only reports one that is the start of a registered template', async () => {
  const { server, errors } = serve({ backplane: memoryBackplane() });
  server.resource('x://orders/{id}{?limit}', plain).resource('y://{+path}', plain);
  await server.notifyMatching('x://orders/{id}{?limit}', { id: 1 });
  await server.notifyMatching('y://elsewhere/{id}', { id: 1 });
  expect(errors).toEqual([]);

  await server.notifyMatching('x://orders/{id}', { id: 1 });
  expect(errors).toMatchObject([{ message: expect.stringContaining('x://orders/{id}{?limit}') }]);
});

describe('capabilities', () => {
  const capabilitiesOf = async (server) => (await modern(server)('server/discover')).capabilities;
  const always = { resources: { subscribe: true, listChanged: true }, logging: {} };

  test('follow from what is registered', async () => {
    const { server } = serve();
    expect(await capabilitiesOf(server)).toEqual(always);
    await expect(modern(server)('tools/list')).rejects.toMatchObject({ code: -32601 });

    server
      .resource('x://{a}', { ...plain, complete: { a: [] }, tool: 't' })
      .prompt('p', { get: () => '' });
    const changing = { listChanged: true };
    expect(await capabilitiesOf(server)).toEqual({
      ...always,
      tools: changing,
      prompts: changing,
      completions: {},
    });

    server.removeResource('x://{a}');
    server.removePrompt('p');
    expect(await capabilitiesOf(server)).toEqual(always);
    expect((await modern(server)('tools/list')).tools).toEqual([]);
  });

  test('that are turned off are neither advertised nor served', async () => {
    const resources = { subscribe: false, listChanged: false };
    const { server } = serve({ capabilities: { resources } });
    const client = await legacy(server.resource('x://a', plain));
    expect(client.initialized.capabilities.resources).toEqual(resources);
    await expect(client.request('resources/subscribe', { uri: 'x://a' })).rejects.toMatchObject({
      code: -32601,
    });
    await server.notifyListChanged();
    expect(client.received.filter((message) => message.method)).toEqual([]);
  });
});

test('the server describes itself in both eras', async () => {
  const serverInfo = {
    name: 'shop',
    version: '2.0.0',
    title: 'Shop',
    websiteUrl: 'https://example.com',
  };
  const { server } = serve({ ...serverInfo, instructions: 'Read first' });
  expect((await legacy(server)).initialized).toMatchObject({
    serverInfo,
    instructions: 'Read first',
  });
  expect(await modern(server)('server/discover')).toMatchObject({
    supportedVersions: ['2026-07-28', '2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'],
    instructions: 'Read first',
    _meta: { 'io.modelcontextprotocol/serverInfo': serverInfo },
  });
});

test('closing aborts a read, answers it, and waits for transports', async () => {
  const { server } = serve();
  const events = [];
  server.resource('x://slow', {
    name: 'Slow',
    read: (_, { signal }) =>
      new Promise(() => signal.addEventListener('abort', () => events.push('aborted'))),
  });
  server.endpoint.onClose(() => Promise.resolve().then(() => events.push('transport')));
  const read = modern(server)('resources/read', { uri: 'x://slow' }).catch((error) => error);
  await server.close();
  expect(events).toEqual(['aborted', 'transport']);
  expect(await read).toEqual({ code: -31002, message: 'The server is shutting down' });
});
