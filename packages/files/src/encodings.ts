import { TextDecoder } from 'node:util';

const BYTE_ORDER_MARKS = { 'utf-8': 'efbbbf', 'utf-16le': 'fffe', 'utf-16be': 'feff' };

/** The encoding that a byte order mark names, if the bytes start with one. */
export function markedEncoding(bytes: Buffer): string | undefined {
  const start = bytes.toString('hex', 0, 3);
  return Object.entries(BYTE_ORDER_MARKS).find(([, mark]) => start.startsWith(mark))?.[0];
}

/** The text that the bytes spell, if they do. No text holds a NUL, or another encoding's mark. */
export function decode(bytes: Buffer, encoding: string, keepsMark = false): string | undefined {
  if ((markedEncoding(bytes) ?? encoding) !== encoding) return undefined;
  try {
    // Node's fast path, which streaming avoids, mistakes this encoding for Latin-1 and loses `€`.
    const stream = encoding === 'windows-1252';
    const decoded = new TextDecoder(encoding, { fatal: true, ignoreBOM: keepsMark }).decode(bytes, {
      stream,
    });
    return decoded.includes('\0') ? undefined : decoded;
  } catch (error) {
    if (error instanceof TypeError) return undefined;
    throw error;
  }
}

/** Whether some bytes from any place in a file may be text: only UTF-16 has NULs. */
export function looksLikeText(bytes: Buffer, encoding: string): boolean {
  return !bytes.includes(0) || (markedEncoding(bytes) ?? encoding).startsWith('utf-16');
}
