import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import * as protocol from './index.ts';

const schemas = new Map(Object.entries(protocol).filter(([name]) => name.endsWith('Schema')));
const accepts = (name, value) => schemas.get(`${name}Schema`).safeParse(value).success;

const uri = 'file:///notes.txt';
const text = { type: 'text', text: 'hi' };
const form = (field) => ({
  message: 'm',
  requestedSchema: { type: 'object', properties: { field } },
});

// A type, a valid value, and changes that each make it invalid.
const cases = [
  [
    'Resource',
    { uri, name: 'n', size: 0 },
    [{ name: undefined }, { size: -1 }, { size: 0.5 }, { title: null }, { _meta: [] }],
  ],
  [
    'Resource',
    { uri: 'file:///my café.txt', name: 'n' },
    [{ uri: '' }, { uri: '/a:b' }, { uri: ' file:///a' }],
  ],
  [
    'ResourceTemplate',
    { uriTemplate: 'log://{host}{/path*}', name: 'n' },
    [
      { uriTemplate: 'a:{b' },
      { uriTemplate: 'a:b}' },
      { uriTemplate: 'a:{}' },
      { uriTemplate: 'a:{{b}}' },
    ],
  ],
  [
    'Annotations',
    { audience: ['user'], priority: 1 },
    [{ priority: 1.01 }, { priority: -0.01 }, { audience: ['system'] }],
  ],
  [
    'Icon',
    { src: 'data:image/png;base64,AA==', theme: 'dark' },
    [{ src: 'icon.png' }, { theme: 'dim' }, { sizes: '48x48' }],
  ],
  [
    'BlobResourceContents',
    { uri, blob: '' },
    ['A', 'AA', 'A===', '=AAA', 'AA==AA==', 'AA-_', 'AAA\n', 'AAAé'].map((blob) => ({ blob })),
  ],
  [
    'ReadResourceResult',
    { contents: [{ uri, text: '' }] },
    [
      { contents: [{ uri }] },
      { ttlMs: -1 },
      { ttlMs: 0.5 },
      { cacheScope: 'shared' },
      { resultType: 1 },
    ],
  ],
  [
    'ReadResourceResultResponse',
    { jsonrpc: '2.0', id: 1, result: { resultType: 'input_required', requestState: '' } },
    [
      { result: {} },
      { result: { resultType: 'complete', contents: 1 } },
      { result: { resultType: 'input_required' } },
    ],
  ],
  [
    'CompleteResult',
    { completion: { values: Array(100).fill('v') } },
    [{ completion: { values: Array(101).fill('v') } }],
  ],
  ['ContentBlock', text, [{ type: 'video' }, { type: 'image' }, { text: 1 }]],
  [
    'Tool',
    { name: 'n', inputSchema: { type: 'object', oneOf: [] } },
    [{ inputSchema: { type: 'array' } }, { execution: { taskSupport: true } }],
  ],
  [
    'ClientCapabilities',
    { extensions: { 'a/b': { ratio: 0.5, none: null } } },
    [{ roots: { listChanged: 1 } }, { sampling: true }, { extensions: { a: [] } }],
  ],
  [
    'ElicitRequestParams',
    form({ type: 'array', items: { type: 'string', enum: ['a'] } }),
    [form({ type: 'object' }), { mode: 'url' }, { mode: 'voice' }],
  ],
  [
    'ElicitRequestParams',
    { mode: 'url', message: 'm', url: 'https://example.com' },
    [{ elicitationId: 1 }, { mode: undefined }],
  ],
  [
    'ElicitResult',
    { action: 'accept', content: { height: 1.8 } },
    [{ action: 'ok' }, { content: { a: {} } }],
  ],
  [
    'CreateMessageRequestParams',
    { messages: [{ role: 'user', content: [text] }], maxTokens: 9 },
    [{ maxTokens: 0.5 }, { modelPreferences: { costPriority: 2 } }],
  ],
  [
    'UnsupportedProtocolVersionError',
    {
      jsonrpc: '2.0',
      error: { code: -32022, message: 'm', data: { supported: [], requested: '1' } },
    },
    [{ error: { code: -32022, message: 'm' } }, { result: {} }],
  ],
];

test.for(cases)('%s keeps a valid value and refuses wrong ones (%#)', ([name, value, changes]) => {
  expect(schemas.get(`${name}Schema`).parse(value)).toStrictEqual(value);
  expect(changes.filter((change) => accepts(name, { ...value, ...change }))).toEqual([]);
});

describe('unknown fields', () => {
  test('survive at every depth', () => {
    const extra = { 'com.example/extra': [1, { two: null }] };
    const resource = {
      uri,
      name: 'n',
      annotations: extra,
      icons: [{ src: uri, ...extra }],
      ...extra,
    };
    const response = {
      jsonrpc: '2.0',
      id: 1,
      result: { resources: [resource], _meta: extra, ...extra },
      ...extra,
    };
    expect(protocol.ListResourcesResultResponseSchema.parse(response)).toStrictEqual(response);
  });

  test('are allowed by every object of every schema', () => {
    const closed = [];
    for (const [name, schema] of schemas) {
      z.toJSONSchema(schema, {
        override({ jsonSchema }) {
          if (jsonSchema.additionalProperties === false) closed.push(name);
        },
      });
    }
    expect(schemas.size).toBeGreaterThan(155);
    expect(closed).toEqual([]);
  });

  test('cannot set a prototype', () => {
    const parsed = protocol.AnnotationsSchema.parse(JSON.parse('{"__proto__":{"priority":9}}'));
    expect(parsed.priority).toBeUndefined();
  });
});

describe('a large value', () => {
  const tenMegabytes = 'QUJD'.repeat(2_500_000);

  test('is checked as base64 to its end', () => {
    expect(accepts('BlobResourceContents', { uri, blob: tenMegabytes })).toBe(true);
    expect(accepts('BlobResourceContents', { uri, blob: `${tenMegabytes}AAA!` })).toBe(false);
  });

  test('can be a URI or a template', () => {
    expect(accepts('Icon', { src: `data:image/png;base64,${tenMegabytes}` })).toBe(true);
    expect(accepts('Icon', { src: tenMegabytes })).toBe(false);
    expect(accepts('ResourceTemplate', { name: 'n', uriTemplate: `a:{${tenMegabytes}}` })).toBe(
      true,
    );
    expect(accepts('ResourceTemplate', { name: 'n', uriTemplate: '{a'.repeat(1_000_000) })).toBe(
      false,
    );
  });

  test('is checked as JSON however deep it is', () => {
    const nest = (core) => Array.from({ length: 100_000 }).reduce((inner) => ({ inner }), core);
    expect(accepts('ClientCapabilities', { experimental: { deep: nest(1) } })).toBe(true);
    expect(accepts('ClientCapabilities', { experimental: { deep: nest(1n) } })).toBe(false);
  });
});

test.for([undefined, Number.NaN, Number.POSITIVE_INFINITY, 1n, new Date(0), new Map(), () => {}])(
  '%s is not JSON',
  (value) => {
    expect(accepts('JSONValue', value)).toBe(false);
    expect(accepts('JSONArray', [{ value }])).toBe(false);
  },
);
