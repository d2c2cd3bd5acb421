import * as protocol from '@mcp-resources/protocol';
import { expect, test } from 'vitest';
import { connect, legacy, modernMeta, serve } from '../server.fixture.ts';

const clientInfo = { name: 'a', version: '1' };

const REQUESTS = [
  [protocol.ReadResourceRequestSchema, 'resources/read', { uri: 'x://a', requestState: undefined }],
  [protocol.ListResourcesRequestSchema, 'resources/list', { cursor: '' }],
  [protocol.CallToolRequestSchema, 'tools/call', { name: 't', arguments: {} }],
  [protocol.GetPromptRequestSchema, 'prompts/get', { name: 'p', arguments: { a: 'b' } }],
  [protocol.SubscribeRequestSchema, 'resources/subscribe', { uri: 'x://a' }],
  [protocol.SetLevelRequestSchema, 'logging/setLevel', { level: 'info' }],
  [
    protocol.InitializeRequestSchema,
    'initialize',
    { protocolVersion: '2025-11-25', capabilities: {}, clientInfo },
  ],
  [
    protocol.CompleteRequestSchema,
    'completion/complete',
    {
      ref: { type: 'ref/prompt', name: 'p' },
      argument: { name: 'a', value: '' },
      context: { arguments: { b: 'c' } },
    },
  ],
  [
    protocol.SubscriptionsListenRequestSchema,
    'subscriptions/listen',
    {
      notifications: { toolsListChanged: false, resourceSubscriptions: ['y://none'] },
      _meta: modernMeta,
    },
  ],
];

/** The value with each of its parts in turn left out, or replaced by one of another type. */
function* mutations(value) {
  for (const [key, part] of Object.entries(value)) {
    if (key === '_meta' || part === undefined) continue;
    const replace = (other) =>
      Array.isArray(value) ? value.with(Number(key), other) : { ...value, [key]: other };
    yield* [undefined, 1.5, false, [1]].map(replace);
    if (typeof part === 'object') for (const other of mutations(part)) yield replace(other);
  }
}

test.each(REQUESTS.map(([schema, method, params]) => ({ schema, method, params })))(
  "$method refuses just what the protocol's schema refuses",
  async ({ schema, method, params }) => {
    const { server } = serve();
    server
      .resource('x://a', { name: 'A', read: () => '' })
      .tool('t', { call: () => '' })
      .prompt('p', { get: () => '' });
    const peer = params._meta ? connect(server) : await legacy(server);

    for (const mutated of [params, ...mutations(params)]) {
      const message = JSON.parse(
        JSON.stringify({ jsonrpc: '2.0', id: 'a', method, params: mutated }),
      );
      const { error } = await peer.exchange(message);
      expect(error?.code, JSON.stringify(mutated)).toBe(
        schema.safeParse(message).success ? undefined : -32602,
      );
    }
  },
);
