import { LEGACY, MODERN } from '../workload.ts';
import { type Parser, parseSocket } from './byte-reader.ts';
import { type Link, type Message, openSocket, splitLines, unexpected } from './link.ts';

/** One keep-alive connection, with one request at a time. The benchmark's text is all ASCII. */
export async function httpLink(port: number): Promise<Link> {
  const socket = await openSocket(port);
  const common = `/mcp HTTP/1.1\r\nHost: 127.0.0.1:${port}\r\nAccept: application/json, text/event-stream\r\n`;
  let session = '';
  let isEndless = false;
  let onHead: (() => void) | undefined;

  const nextHead = () =>
    new Promise<void>((resolve) => {
      onHead = resolve;
    });

  function headersFor({ method, params }: Message): string {
    if (method === 'initialize') return '';
    if (!params?._meta) return `MCP-Protocol-Version: ${LEGACY}\r\n${session}`;
    const named = method === 'events/stream' ? params.name : params.uri;
    const name = named ? `Mcp-Name: ${named}\r\n` : '';
    return `MCP-Protocol-Version: ${MODERN}\r\nMcp-Method: ${method}\r\n${name}`;
  }

  const link: Link = {
    onMessage: unexpected,
    send(message) {
      const body = JSON.stringify(message);
      isEndless = message.method === 'subscriptions/listen' || message.method === 'events/stream';
      socket.write(
        `POST ${common}${headersFor(message)}Content-Type: application/json\r\nContent-Length: ${body.length}\r\n\r\n${body}`,
      );
    },
    tell(message) {
      link.send(message);
      return nextHead();
    },
    openStream() {
      isEndless = true;
      socket.write(`GET ${common}MCP-Protocol-Version: ${LEGACY}\r\n${session}\r\n`);
      return nextHead();
    },
    close: () => socket.resetAndDestroy(),
  };

  const receiveEvents = splitLines((line) => {
    if (line.startsWith('data: {')) link.onMessage(line.slice('data: '.length));
  });

  function* responses(): Parser {
    for (;;) {
      const head = (yield '\r\n\r\n').toString();
      const sessionHeader = /^mcp-session-id: .+/im.exec(head);
      if (sessionHeader) session = `${sessionHeader[0]}\r\n`;
      const isOk = head.startsWith('HTTP/1.1 20');
      const isStream = /^content-type: text\/event-stream/im.test(head);
      if (isOk) onHead?.();
      onHead = undefined;

      let body = '';
      if (/^transfer-encoding: chunked/im.test(head)) {
        for (let size = -1; size !== 0; ) {
          size = Number.parseInt((yield '\r\n').toString(), 16);
          const text = (yield size + '\r\n'.length).toString('utf8', 0, size);
          // An answer is held until its response ends, or the next request would be pipelined.
          if (isStream && isEndless) receiveEvents(text);
          else body += text;
        }
      } else {
        body = (yield Number(/^content-length: (\d+)/im.exec(head)?.[1] ?? 0)).toString();
      }

      if (!isOk) unexpected(`${head}\n\n${body}`);
      if (isStream) receiveEvents(body);
      else if (body) link.onMessage(body);
    }
  }

  parseSocket(socket, responses());
  return link;
}
