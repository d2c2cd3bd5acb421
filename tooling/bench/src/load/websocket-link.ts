import { randomBytes } from 'node:crypto';
import { type Parser, parseSocket } from './byte-reader.ts';
import { type Link, openSocket, perTick, unexpected } from './link.ts';

const TEXT = 0x81;
const CONTINUATION = 0x80;
const FINAL = 0x80;
const PING = 0x89;
const PONG = 0x8a;
const MASKED = 0x80;
// Not zero, or the server could skip the unmasking that real clients cost it.
const MASK = Buffer.from([0x37, 0xfa, 0x21, 0x3d]);

/** A client's frame, of under 64 KiB. */
function frame(kind: number, payload: Buffer): Buffer {
  const { length } = payload;
  const size = length < 126 ? [MASKED | length] : [MASKED | 126, length >> 8, length & 0xff];
  for (let i = 0; i < length; i++) payload[i] = (payload[i] ?? 0) ^ (MASK[i & 3] ?? 0);
  return Buffer.concat([Buffer.from([kind, ...size]), MASK, payload]);
}

export async function webSocketLink(port: number): Promise<Link> {
  const socket = await openSocket(port);
  const write = perTick<Buffer>((frames) => socket.write(Buffer.concat(frames)));
  const link: Link = {
    onMessage: unexpected,
    send: (message) => write(frame(TEXT, Buffer.from(JSON.stringify(message)))),
    tell: async (message) => link.send(message),
    close: () => socket.resetAndDestroy(),
  };

  function* frames(onOpen: () => void): Parser {
    const head = (yield '\r\n\r\n').toString();
    if (!head.startsWith('HTTP/1.1 101')) unexpected(head);
    onOpen();
    for (let message = ''; ; ) {
      const start = yield 2;
      let size = start.readUInt8(1);
      if (size === 126) size = (yield 2).readUInt16BE();
      else if (size === 127) size = Number((yield 8).readBigUInt64BE());
      const payload = yield size;
      const kind = start.readUInt8(0) | FINAL;
      if (kind === PING) write(frame(PONG, payload));
      else if (kind !== TEXT && kind !== CONTINUATION)
        unexpected(`a frame of kind ${kind}: ${payload}`);
      // Our server cuts a large message between characters.
      else if (kind !== start[0]) message += payload;
      else {
        link.onMessage(message + payload);
        message = '';
      }
    }
  }

  const handshake = [
    'GET /mcp HTTP/1.1',
    `Host: 127.0.0.1:${port}`,
    'Connection: Upgrade',
    'Upgrade: websocket',
    'Sec-WebSocket-Version: 13',
    `Sec-WebSocket-Key: ${randomBytes(16).toString('base64')}`,
    'Sec-WebSocket-Protocol: mcp',
  ];
  socket.write(`${handshake.join('\r\n')}\r\n\r\n`);
  await new Promise<void>((resolve) => parseSocket(socket, frames(resolve)));
  return link;
}
