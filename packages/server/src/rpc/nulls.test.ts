import { MetaKey } from '@mcp-resources/protocol/constants';
import { expect, test } from 'vitest';
import { legacy, modern, modernMeta, serve } from '../server.fixture.ts';

const completing = { ref: { type: 'ref/prompt', name: 'p' }, argument: { name: 'a', value: '' } };
const nullMeta = { progressToken: null, [MetaKey.ClientInfo]: null, [MetaKey.LogLevel]: null };

function echoing() {
  const { server } = serve();
  const seen = [];
  server.tool('t', { call: () => '' }).prompt('p', {
    arguments: [{ name: 'a' }],
    complete: { a: ['b'] },
    get: () => '',
  });
  server.use(({ params }, next) => {
    seen.push(JSON.stringify(params));
    return next();
  });
  return { server, seen };
}

test.each([
  ['tools/call', { name: 't', arguments: null, inputResponses: null, requestState: null }],
  ['tools/call', { name: 't', _meta: { ...modernMeta, ...nullMeta } }],
  ['prompts/get', { name: 'p', arguments: { a: null } }],
  ['completion/complete', { ...completing, context: null }],
  ['completion/complete', { ...completing, context: { arguments: null } }],
  [
    'subscriptions/listen',
    { notifications: { resourceSubscriptions: null, toolsListChanged: null } },
  ],
])('in %s, null is absent: %j', async (method, params) => {
  const { server, seen } = echoing();
  await modern(server)(method, params);
  expect(seen).toEqual([expect.not.stringContaining('null')]);
});

test("null stays in a tool's arguments, and is no value for what is required", async () => {
  const { server, seen } = echoing();
  const { request } = await legacy(server);
  await request('tools/call', { name: 't', arguments: { a: null }, _meta: null });
  expect(seen.at(-1)).toBe('{"name":"t","arguments":{"a":null}}');
  await expect(request('tools/call', { name: null })).rejects.toMatchObject({ code: -32602 });
});

test("null is absent in a client's answer", async () => {
  const { server } = serve();
  const question = { message: 'Sure?', requestedSchema: { type: 'object', properties: {} } };
  server.tool('t', { call: async (_, { elicit }) => JSON.stringify(await elicit('q', question)) });
  const _meta = { ...modernMeta, [MetaKey.ClientCapabilities]: { elicitation: {} } };
  const call = (more?) => modern(server)('tools/call', { name: 't', _meta, ...more });
  const { requestState } = await call();
  const inputResponses = { q: { action: 'decline', content: null, _meta: null } };
  const { content } = await call({ requestState, inputResponses });
  expect(content[0].text).toBe('{"action":"decline"}');
});
