import { describe, expect, test } from 'vitest';
import {
  ClientNotificationSchema,
  ClientRequestSchema,
  JSONRPCBatchRequestSchema,
  JSONRPCBatchResponseSchema,
  JSONRPCMessageSchema,
  MetaKey,
  ReadResourceRequestParamsSchema,
  RequestMetaObjectSchema,
  ServerNotificationSchema,
  ServerRequestSchema,
} from './index.ts';

const jsonrpc = '2.0';
const error = { code: -32700, message: 'Parse error' };
const uri = 'file:///notes.txt';

describe('a message', () => {
  test.for([
    { jsonrpc, id: 0, method: 'x' },
    { jsonrpc, id: '', method: 'x', params: { a: 1 } },
    { jsonrpc, method: 'x' },
    { jsonrpc, id: 1, result: {} },
    { jsonrpc, id: 1, error: { ...error, data: null } },
    { jsonrpc, id: null, error },
    { jsonrpc, error },
  ])('can be %j', (message) => {
    expect(JSONRPCMessageSchema.parse(message)).toStrictEqual(message);
  });

  test.for([
    { id: 1, method: 'x' },
    { jsonrpc: '1.0', id: 1, method: 'x' },
    { jsonrpc, id: null, method: 'x' },
    { jsonrpc, id: 1.5, method: 'x' },
    { jsonrpc, id: 2 ** 53, method: 'x' },
    { jsonrpc, id: 1, method: 'x', params: [] },
    { jsonrpc, id: 1 },
    { jsonrpc, result: {} },
    { jsonrpc, id: 1, result: [] },
    { jsonrpc, id: 1, result: {}, error },
    { jsonrpc, id: 1, error: { code: 1.5, message: '' } },
  ])('cannot be %j', (message) => {
    expect(JSONRPCMessageSchema.safeParse(message).success).toBe(false);
  });
});

test('a batch holds calls or responses, and is never empty', () => {
  const calls = [
    { jsonrpc, id: 1, method: 'ping' },
    { jsonrpc, method: 'x' },
  ];
  const responses = [
    { jsonrpc, id: 1, result: {} },
    { jsonrpc, error },
  ];
  expect(JSONRPCBatchRequestSchema.parse(calls)).toStrictEqual(calls);
  expect(JSONRPCBatchResponseSchema.parse(responses)).toStrictEqual(responses);
  expect(JSONRPCBatchRequestSchema.safeParse(responses).success).toBe(false);
  expect(JSONRPCBatchRequestSchema.safeParse([]).success).toBe(false);
  expect(JSONRPCBatchResponseSchema.safeParse([]).success).toBe(false);
});

describe('the unions by direction', () => {
  const clientInfo = { name: 'editor', version: '1' };

  test.for([
    ['server/discover', {}],
    [
      'initialize',
      { protocolVersion: '2024-11-05', capabilities: { roots: { listChanged: true } }, clientInfo },
    ],
    ['ping', undefined],
    ['resources/list', undefined],
    ['resources/read', { uri, requestState: 's', inputResponses: { a: { action: 'decline' } } }],
    ['resources/subscribe', { uri }],
    ['resources/unsubscribe', { uri }],
    ['subscriptions/listen', { notifications: { resourceSubscriptions: [uri] } }],
    ['logging/setLevel', { level: 'notice' }],
    ['tools/call', { name: 'sum', task: { ttl: 1000 } }],
  ])('take %s from a client', ([method, params]) => {
    const request = { jsonrpc, id: 1, method, ...(params && { params }) };
    expect(ClientRequestSchema.parse(request)).toStrictEqual(request);
  });

  test('point to the field that is wrong', () => {
    const { error } = ClientRequestSchema.safeParse({
      jsonrpc,
      id: 1,
      method: 'resources/read',
      params: { uri: 'notes.txt' },
    });
    expect(error.issues).toMatchObject([
      { path: ['params', 'uri'], message: expect.stringContaining('scheme') },
    ]);
  });

  test('refuse a message that travels the other way', () => {
    const updated = { jsonrpc, method: 'notifications/resources/updated', params: { uri } };
    expect(ServerNotificationSchema.safeParse(updated).success).toBe(true);
    expect(ClientNotificationSchema.safeParse(updated).success).toBe(false);
  });

  test("demand the JSON-RPC fields of a server's request", () => {
    expect(ServerRequestSchema.safeParse({ jsonrpc, id: 1, method: 'roots/list' }).success).toBe(
      true,
    );
    expect(ServerRequestSchema.safeParse({ method: 'roots/list' }).success).toBe(false);
  });
});

describe("a request's _meta", () => {
  const modern = { [MetaKey.ProtocolVersion]: '2026-07-28', [MetaKey.ClientCapabilities]: {} };
  const modernParams = ReadResourceRequestParamsSchema.extend({ _meta: RequestMetaObjectSchema });

  test.for([
    { _meta: modern, shared: true, demanded: true },
    { _meta: undefined, shared: true, demanded: false },
    { _meta: { progressToken: 7 }, shared: true, demanded: false },
    { _meta: { [MetaKey.ProtocolVersion]: '2026-07-28' }, shared: true, demanded: false },
    { _meta: { ...modern, [MetaKey.LogLevel]: 'loud' }, shared: false, demanded: false },
  ])('is optional unless demanded: %j', ({ _meta, shared, demanded }) => {
    expect(ReadResourceRequestParamsSchema.safeParse({ uri, _meta }).success).toBe(shared);
    expect(modernParams.safeParse({ uri, _meta }).success).toBe(demanded);
  });
});
