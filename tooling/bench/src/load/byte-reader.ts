import type { Socket } from 'node:net';

/** What a parser waits for: so many bytes, or all up to a delimiter. */
export type Parser = Generator<number | string, never, Buffer>;

/** Feeds a socket to a parser, which yields what it needs next and is resumed with it. */
export function parseSocket(socket: Socket, parser: Parser): void {
  let wanted = parser.next().value;
  let pieces: Buffer[] = [];
  let size = 0;
  socket.on('data', (piece: Buffer) => {
    pieces.push(piece);
    size += piece.length;
    if (typeof wanted === 'number' && size < wanted) return;
    const bytes = pieces.length === 1 ? piece : Buffer.concat(pieces);
    let start = 0;
    for (;;) {
      const end = typeof wanted === 'number' ? start + wanted : bytes.indexOf(wanted, start);
      if (end < 0 || end > bytes.length) break;
      const taken = bytes.subarray(start, end);
      start = typeof wanted === 'number' ? end : end + wanted.length;
      wanted = parser.next(taken).value;
    }
    size = bytes.length - start;
    pieces = size > 0 ? [bytes.subarray(start)] : [];
  });
}
