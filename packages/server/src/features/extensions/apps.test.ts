import { expect, test } from 'vitest';
import { ResourceServer, text } from '../../index.ts';
import { connectInMemory } from '../../testing.ts';

const ui = { csp: { connectDomains: ['https://api.example.com'] }, prefersBorder: true };
const mimeType = 'text/html;profile=mcp-app';
const html = '<!doctype html><title>Forecast</title><p>Sunny</p>';

function serve(uri, read) {
  const server = new ResourceServer({ name: 'weather', version: '1.0.0' })
    .extension('io.modelcontextprotocol/ui')
    .resource(uri, { name: 'Forecast', mimeType, _meta: { ui, other: 1 }, read })
    .tool('forecast', { _meta: { ui: { resourceUri: uri } }, call: () => 'Sunny' });
  const { request } = connectInMemory(server);
  return { request, read: async () => (await request('resources/read', { uri })).contents };
}

test('a host finds an MCP App through its tool, and its settings on the content', async () => {
  const uri = 'ui://weather/forecast';
  const { request, read } = serve(uri, () => html);
  const { capabilities } = await request('server/discover');
  expect(capabilities.extensions).toEqual({ 'io.modelcontextprotocol/ui': {} });
  expect((await request('tools/list')).tools[0]._meta).toEqual({ ui: { resourceUri: uri } });
  expect((await request('resources/list')).resources[0]._meta.ui).toEqual(ui);
  expect(await read()).toEqual([{ uri, mimeType, text: html, _meta: { ui, other: 1 } }]);
});

test('a key of the content’s own wins', async () => {
  const { read } = serve('ui://a', () => ({ ...text(html), _meta: { ui: {} } }));
  expect((await read())[0]._meta).toEqual({ ui: {}, other: 1 });
});

test('any other resource keeps its _meta to the list', async () => {
  expect((await serve('docs://a', () => html).read())[0]).not.toHaveProperty('_meta');
});
