import type { RequestListener, ServerResponse } from 'node:http';

/** Answers beside the endpoint. Anyone may ask, so nothing here tells of what is served. */
export async function pages(
  hasExplorer: boolean,
  isClosing: () => boolean,
): Promise<RequestListener> {
  const otherwise: RequestListener = hasExplorer
    ? (await import('@mcp-resources/explorer')).explorer()
    : (_request, response) => answer(response, 404, 'The MCP endpoint is /mcp');

  return (request, response) => {
    if (!/^\/health\/?(?:\?|$)/.test(request.url ?? '')) otherwise(request, response);
    else if (isClosing()) answer(response, 503, 'closing');
    else answer(response, 200, 'ok');
  };
}

function answer(response: ServerResponse, status: number, text: string): void {
  response
    .writeHead(status, { 'content-type': 'text/plain; charset=utf-8', 'cache-control': 'no-store' })
    .end(`${text}\n`);
}
