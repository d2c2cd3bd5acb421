import type { HeaderMap, HttpIo } from './http-io.ts';

export const METHODS = 'POST, GET, DELETE, OPTIONS';

/** Lets a page on an allowed origin read the response. Tokens are explicit, so cookies stay out. */
export function corsHeaders(origin: string): HeaderMap {
  return {
    'access-control-allow-origin': origin,
    'access-control-expose-headers': 'Mcp-Session-Id, WWW-Authenticate, Retry-After',
    vary: 'Origin',
  };
}

/** Allows whichever headers the page asks for, since tools name their own (`Mcp-Param-*`). */
export function preflightHeaders(request: HttpIo): HeaderMap {
  return {
    allow: METHODS,
    'access-control-allow-methods': METHODS,
    'access-control-allow-headers': request.header('access-control-request-headers') ?? '',
    'access-control-max-age': '7200',
  };
}
