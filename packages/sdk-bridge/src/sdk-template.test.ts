import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/client';
import * as v1 from '@modelcontextprotocol/sdk/server/mcp.js';
import * as v2 from '@modelcontextprotocol/server';
import { describe, expect, onTestFinished, test } from 'vitest';
import { sdkTemplate } from './sdk-template.ts';

const ITEMS = 'shop://items{?size,colour}';

describe.each([
  ['1.x', v1],
  ['2.x', v2],
])('in SDK %s', (_, { McpServer, ResourceTemplate }) => {
  async function serve(template) {
    const server = new McpServer({ name: 'shop', version: '1' });
    const complete = { colour: (value) => ['red', 'blue'].filter((one) => one.startsWith(value)) };
    server.registerResource(
      'items',
      new ResourceTemplate(template, { list: undefined, complete }),
      {},
      (uri, variables) => ({ contents: [{ uri: uri.href, text: JSON.stringify(variables) }] }),
    );
    const [near, far] = v2.InMemoryTransport.createLinkedPair();
    const client = new Client({ name: 'test', version: '1' });
    await Promise.all([server.connect(far), client.connect(near)]);
    onTestFinished(() => client.close());
    const read = async (uri) => JSON.parse((await client.readResource({ uri })).contents[0].text);
    return { client, read };
  }

  test.each([
    ['shop://items', {}],
    ['shop://items?colour=red', { colour: 'red' }],
    ['shop://items?colour=red&size=9', { size: '9', colour: 'red' }],
    ['shop://items?colour=café au lait', { colour: 'café au lait' }],
  ])('%s matches, which it does not with the text alone', async (uri, variables) => {
    expect(await (await serve(sdkTemplate(ITEMS))).read(uri)).toEqual(variables);
    await expect((await serve(ITEMS)).read(uri)).rejects.toThrow(/not found/);
  });

  test('a parameter that the template lacks is no match', async () => {
    const { read } = await serve(sdkTemplate(ITEMS));
    await expect(read('shop://items?price=1')).rejects.toThrow(/not found/);
  });

  test('it is listed and completed under its text', async () => {
    const { client } = await serve(sdkTemplate(ITEMS));
    const { resourceTemplates } = await client.listResourceTemplates();
    expect(resourceTemplates).toEqual([{ name: 'items', uriTemplate: ITEMS }]);
    const { completion } = await client.complete({
      ref: { type: 'ref/resource', uri: ITEMS },
      argument: { name: 'colour', value: 'r' },
    });
    expect(completion.values).toEqual(['red']);
  });
});

test('it expands', () => {
  expect(sdkTemplate(ITEMS).expand({ colour: 'a b' })).toBe('shop://items?colour=a%20b');
});

test.each(['shop://{id', 'shop://{a}-{a}'])('%s is refused at once', (source) => {
  expect(() => sdkTemplate(source)).toThrow(expect.objectContaining({ name: 'UriTemplateError' }));
});

test('it loads neither the server nor an SDK', async () => {
  const script = `
    const session = new (require('node:inspector').Session)();
    const urls = [];
    session.connect();
    session.on('Debugger.scriptParsed', ({ params }) => urls.push(params.url));
    session.post('Debugger.enable');
    import('@mcp-resources/sdk-bridge').then(({ sdkTemplate }) => {
      sdkTemplate('a://{b}').match('a://c');
      console.log(JSON.stringify(urls.filter((url) => url.startsWith('file:'))));
    });`;
  const { stdout } = await promisify(execFile)(process.execPath, ['-e', script], {
    cwd: import.meta.dirname,
  });
  const folders = JSON.parse(stdout).map((url) => /([^/]+)\/dist\//.exec(url)?.[1] ?? url);
  expect(new Set(folders)).toEqual(new Set(['sdk-bridge', 'uri-template']));
});
