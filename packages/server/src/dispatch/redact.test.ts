import { expect, test } from 'vitest';
import { z } from 'zod';
import { blob } from '../index.ts';
import { modern, serve } from '../server.fixture.ts';

const redact = (text) => text.replaceAll('José', '[name]');
const plain = { name: 'Plain', read: () => 'José' };
const hidden = { ...plain, redact };

const reader = (server) => (uri) =>
  modern(server)('resources/read', { uri }).then(
    ({ contents }) => contents[0].text,
    ({ message }) => message,
  );

test.each(['docs:////hr/a', 'docs:///hr%5Ca', 'docs:///hr%2Fa', 'docs:///link', 'db://people/07'])(
  'a wider template is no way round redact, as at %s',
  async (uri) => {
    const { server } = serve();
    const realParams = ({ path }) => (path === 'link' ? { path: 'hr/a' } : undefined);
    server
      .resource('docs:///{+path}', { ...plain, realParams })
      .resource('docs:///hr/{+path}', hidden)
      .resource('db://people/{id}', { ...plain, params: { id: z.coerce.number() } })
      .resource('db://people/7', hidden);
    const read = reader(server);
    expect(await read(uri)).toMatch(/^\[name\]$|^Resource not found/);
    const others = ['docs:///hr/a', 'db://people/7', 'docs:///a', 'db://people/08'];
    expect(await Promise.all(others.map(read))).toEqual(['[name]', '[name]', 'José', 'José']);
  },
);

test('nor is one that was registered first', async () => {
  const { server } = serve({ order: 'registration' });
  server.resource('docs:///{+path}', plain).resource('docs:///hr/{+path}', hidden);
  expect(await reader(server)('docs:///hr/a')).toMatch(/^Resource not found/);
});

test("nor is a delegate, which may tidy a URI up and take it for an entry's", async () => {
  const { server } = serve();
  const handle = ({ params: { uri } }) => ({ contents: [{ uri, text: 'José' }] });
  server.resource('docs://hr/a', hidden).mount((scope) => scope.delegate({ find() {}, handle }));
  expect(await reader(server)('docs://hr/b/../a')).toMatch(/^Resource not found/);
  expect(await reader(server)('docs://hr/b')).toBe('José');
});

test.each([
  ['iso-8859-1', 'latin1', '[name]'],
  ['"UTF-16LE"', 'utf16le', '[name]'],
  ['x-unknown', 'latin1', 'x://a is not text, so it cannot be redacted, and is not shown.'],
])('bytes are decoded in the charset that their type names: %s', async (charset, as, shown) => {
  const { server } = serve();
  const read = () => blob(Buffer.from('José', as), `text/plain; charset=${charset}`);
  server.resource('x://a', { ...hidden, read });
  expect(await reader(server)('x://a')).toBe(shown);
});

test('nor is a wider template that hides something else', async () => {
  const { server } = serve();
  server.resource('docs:///{+path}', { ...plain, redact: (text) => text.replace('é', 'e') });
  server.resource('docs:///hr/{+path}', hidden);
  expect(await reader(server)('docs:////hr/a')).toMatch(/^Resource not found/);
  expect(await reader(server)('docs:////it/a')).toBe('Jose');
});

test('a number is redacted in structured content as in its text', async () => {
  const { server } = serve();
  const call = () => ({ structuredContent: { phone: 5550100, calls: 3 } });
  server.mount((scope) => scope.tool('who', { call }), {
    redact: (text) => text.replace(/\d{7}/, '[phone]'),
  });
  const { structuredContent } = await modern(server)('tools/call', { name: 'who' });
  expect(structuredContent).toEqual({ phone: '[phone]', calls: 3 });
});
