import type { Readable, Writable } from 'node:stream';
import { type Link, perTick, splitLines, unexpected } from './link.ts';

export function stdioLink(input: Writable, output: Readable): Link {
  const write = perTick<string>((lines) => input.write(`${lines.join('\n')}\n`));
  const link: Link = {
    onMessage: unexpected,
    send: (message) => write(JSON.stringify(message)),
    tell: async (message) => link.send(message),
    close: () => input.end(),
  };
  const receive = splitLines((line) => link.onMessage(line));
  output.setEncoding('utf8').on('data', receive);
  return link;
}
