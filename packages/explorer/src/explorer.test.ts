import { once } from 'node:events';
import { createServer } from 'node:http';
import { explorer } from '@mcp-resources/explorer';
import { expect, onTestFinished, test } from 'vitest';

// These use the built package, since the build is what puts the page into it.
async function serve(options?) {
  const server = createServer(explorer(options)).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  return (path, init?) => fetch(`http://127.0.0.1:${server.address().port}${path}`, init);
}

test('serves the page and each file that it names, under a strict policy', async () => {
  const get = await serve();
  const html = await (await get('/')).text();
  const names = new Set(html.match(/(?<=(src|href)=")[\w.]+(?=")/g));
  expect([...names]).toEqual(['icon.svg', 'style.css', 'main.js']);

  for (const name of ['', 'index.html', ...names]) {
    const { status, headers } = await get(`/${name}?v=1`);
    expect(status).toBe(200);
    expect(headers.get('content-security-policy')).toMatch(/^default-src 'none'.*types 'none'$/);
    expect(headers.get('x-content-type-options')).toBe('nosniff');
  }
});

test('serves nothing else', async () => {
  const get = await serve({ path: '/api' });
  expect((await get('/index.js')).status).toBe(404);
  const response = await get('/', { method: 'POST' });
  expect([response.status, await response.text()]).toEqual([404, expect.stringContaining('/api')]);
});

test('the path stays text in the page', async () => {
  const html = await (await (await serve({ path: '/"><b>$&' }))('/')).text();
  expect(html).toContain('content="%2F%22%3E%3Cb%3E%24%26"');
});

test.each(['mcp', '', '//example.com', '/\\example.com', '/\t/example.com', '/mcp?a'])(
  'refuses the path %j',
  (path) => expect(() => explorer({ path })).toThrow(/must start with one slash/),
);

test('refuses a misspelt option', () => {
  expect(() => explorer({ pth: '/mcp' })).toThrow(/pth/);
});
