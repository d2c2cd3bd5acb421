import { MetaKey, MODERN_REVISION, REVISIONS } from '@mcp-resources/protocol';
import { expect, test } from 'vitest';
import { mismatch } from '../behaviour/schemas.fixture.ts';
import { spawnDemo } from './demo.fixture.ts';

const clientInfo = { name: 'test', version: '1.0.0' };

const REQUESTS = {
  list: ['ListResourcesResult', 'resources/list'],
  templates: ['ListResourceTemplatesResult', 'resources/templates/list'],
  tools: ['ListToolsResult', 'tools/list'],
  prompts: ['ListPromptsResult', 'prompts/list'],
  fixed: ['ReadResourceResult', 'resources/read', { uri: 'mcp://logs/system' }],
  templated: ['ReadResourceResult', 'resources/read', { uri: 'db://orders/7' }],
  binary: ['ReadResourceResult', 'resources/read', { uri: 'mcp://images/logo' }],
  slow: ['ReadResourceResult', 'resources/read', { uri: 'mcp://reports/orders' }],
  call: [
    'CallToolResult',
    'tools/call',
    { name: 'set_order_status', arguments: { id: 1, status: 'new' } },
  ],
};

function script(revision) {
  const modern = revision === MODERN_REVISION;
  const _meta = modern
    ? { [MetaKey.ProtocolVersion]: revision, [MetaKey.ClientCapabilities]: {} }
    : undefined;
  const opening = modern
    ? [{ id: 'opening', method: 'server/discover', params: { _meta } }]
    : [
        {
          id: 'opening',
          method: 'initialize',
          params: { protocolVersion: revision, capabilities: {}, clientInfo },
        },
        { method: 'notifications/initialized' },
      ];
  return [
    ...opening,
    ...Object.entries(REQUESTS).map(([id, [, method, params]]) => ({
      id,
      method,
      params: { ...params, _meta },
    })),
    { id: 'missing', method: 'resources/read', params: { uri: 'db://orders/99', _meta } },
  ]
    .map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
    .join('');
}

test.each(REVISIONS)(
  'a raw exchange on %s is answered in full before the demo exits',
  async (revision) => {
    const demo = spawnDemo(['--stdio']);
    demo.child.stdin.end(script(revision));
    const { code, stdout, stderr } = await demo.exited;
    const messages = stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    const answers = Object.fromEntries(
      messages.map(({ id, result, error }) => [id, result ?? error]),
    );

    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    for (const [id, [type]] of Object.entries(REQUESTS)) {
      expect(mismatch(revision, type, answers[id]), id).toBeUndefined();
    }
    expect(answers.list.resources).toHaveLength(25);
    const modern = revision === MODERN_REVISION;
    expect(answers).toMatchObject({
      opening: modern
        ? { supportedVersions: expect.arrayContaining([revision]) }
        : { protocolVersion: revision },
      list: { nextCursor: expect.any(String) },
      fixed: { contents: [{ text: 'System is running normally.' }] },
      templated: { contents: [{ text: expect.stringContaining('Earl Grey') }] },
      binary: { contents: [{ blob: expect.stringMatching(/^iVBORw0KGgo/) }] },
      slow: { contents: [{ text: expect.stringContaining('shipped: 2550 g') }] },
      missing: { code: modern ? -32602 : -32002, data: { uri: 'db://orders/99' } },
    });
  },
);
