import type { IncomingMessage, ServerResponse } from 'node:http';
import { checkOptions } from '@mcp-resources/server/transport';

// The build fills these in from the folder `page`.
declare const PAGE_HTML: string;
declare const PAGE_SCRIPT: string;
declare const PAGE_STYLE: string;
declare const PAGE_ICON: string;

/** The options of `explorer`. */
export interface ExplorerOptions {
  /** The path of the MCP endpoint, as given to `serveHttp`. Default: `/mcp`. */
  readonly path?: string;
}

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

/**
 * Serves a page at `/` that lists, reads and searches a server's resources: give it to `serveHttp`
 * as `fallback`. The page holds nothing of the server's. It asks the endpoint, like any client.
 */
export function explorer(
  options: ExplorerOptions = {},
): (request: IncomingMessage, response: ServerResponse) => void {
  checkOptions(options, ['path']);
  const { path = '/mcp' } = options;
  // A browser takes `//host` and `/\host` for another site.
  if (!/^\/(?![/\\])[^?#\t\r\n]*$/.test(path)) {
    throw new TypeError(
      `path must start with one slash and have no query, like /mcp, not "${path}"`,
    );
  }

  const page = { type: 'text/html', body: PAGE_HTML.replace('%2Fmcp', encodeURIComponent(path)) };
  const files = new Map([
    ['/', page],
    // For a server whose endpoint has taken `/`.
    ['/index.html', page],
    ['/main.js', { type: 'text/javascript', body: PAGE_SCRIPT }],
    ['/style.css', { type: 'text/css', body: PAGE_STYLE }],
    ['/icon.svg', { type: 'image/svg+xml', body: PAGE_ICON }],
  ]);
  const notFound = {
    type: 'text/plain',
    body: `The explorer is at /, and looks for the MCP endpoint at ${path}.\n`,
  };

  return ({ method, url = '' }, response) => {
    const isRead = method === 'GET' || method === 'HEAD';
    const file = (isRead && files.get(url.replace(/\?.*/, ''))) || notFound;
    response.writeHead(file === notFound ? 404 : 200, {
      'content-type': `${file.type}; charset=utf-8`,
      'content-security-policy': POLICY,
      'x-content-type-options': 'nosniff',
      'cache-control': 'no-cache',
    });
    response.end(file.body);
  };
}
