import { gate } from './waiting.fixture.ts';

export const headersOf = (token?: string) => (token ? { authorization: `Bearer ${token}` } : {});

/** The clients' end of an HTTP server. It needs nothing of Node, so other runtimes use it too. */
export function overHttp({ url, close }) {
  const dial = ({ wire, token, HttpTransport }) => {
    const stream = gate();
    const transport = new HttpTransport(new URL(url), {
      requestInit: { headers: headersOf(token) },
      async fetch(url, init) {
        const response = await fetch(url, init);
        if (init.method === 'GET') stream.open();
        return copyTo(wire, response, init.signal);
      },
    });
    // Closing drops the sockets, and sends no DELETE.
    return { transport, cut: () => transport.close(), sessionStream: stream.opened };
  };
  return { dial, close };
}

async function copyTo(wire, response: Response, signal?: AbortSignal) {
  if (!response.headers.get('content-type')?.startsWith('text/event-stream')) {
    const body = await response.text();
    if (body) wire.receive(body);
    return new Response(body || null, response);
  }
  const decoder = new TextDecoder();
  let unfinished = '';
  const copy = new TransformStream({
    transform(chunk, controller) {
      const lines = (unfinished + decoder.decode(chunk, { stream: true })).split('\n');
      unfinished = lines.pop();
      for (const line of lines) if (/^data: ?\S/.test(line)) wire.receive(line.slice(5));
      controller.enqueue(chunk);
    },
  });
  // Deno's `fetch` does not always hang up by itself when its signal aborts.
  return new Response(response.body.pipeThrough(copy, { signal }), response);
}
