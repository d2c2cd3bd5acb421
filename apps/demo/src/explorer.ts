import { readFile } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';

const FILES = new Map([
  ['/', { name: 'index.html', type: 'text/html' }],
  ['/main.js', { name: 'main.js', type: 'text/javascript' }],
  ['/style.css', { name: 'style.css', type: 'text/css' }],
  ['/icon.svg', { name: 'icon.svg', type: 'image/svg+xml' }],
]);

// With no Trusted Types policy allowed, the browser refuses to turn any string into markup.
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join('; ');

/** Serves the explorer page, which the build puts in `dist/explorer`. */
export async function serveExplorer(
  { method, url = '' }: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const file = FILES.get(url.replace(/\?.*/, ''));
  if (!file || (method !== 'GET' && method !== 'HEAD')) {
    response.writeHead(404, { 'content-type': 'text/plain' });
    response.end('The explorer is at /, and the MCP endpoint at /mcp.\n');
    return;
  }
  const body = await readFile(new URL(`explorer/${file.name}`, import.meta.url));
  response.writeHead(200, {
    'content-type': `${file.type}; charset=utf-8`,
    'content-security-policy': POLICY,
    'x-content-type-options': 'nosniff',
    'cache-control': 'no-cache',
  });
  response.end(body);
}
