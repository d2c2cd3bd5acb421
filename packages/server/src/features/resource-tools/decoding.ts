const BYTE_ORDER_MARKS = [
  ['utf-8', [0xef, 0xbb, 0xbf]],
  ['utf-16le', [0xff, 0xfe]],
  ['utf-16be', [0xfe, 0xff]],
] as const;

/** The encoding that the bytes' own mark names, or else the one that is served. */
export function encodingOf(bytes: Uint8Array, served = 'utf-8'): string {
  const marked = BYTE_ORDER_MARKS.find(([, mark]) => mark.every((byte, at) => bytes[at] === byte));
  return marked?.[0] ?? (served === 'utf-8' ? served : new TextDecoder(served).encoding);
}

/** The text that the bytes spell, if they do, without a last character that is only half there. */
export function decode(bytes: Uint8Array, encoding: string): string | undefined {
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes, { stream: true });
    return text.includes('\0') ? undefined : text;
  } catch (error) {
    if (error instanceof TypeError) return undefined;
    throw error;
  }
}

/** In Latin-1, `café` ends as if half of a character were written. A lone accent after a letter is not that. */
export function endsAsLatin1(bytes: Uint8Array, text: string): boolean {
  return (
    bytes.length === text.length + 1 && (bytes.at(-1) ?? 0) >= 0xe0 && /[a-z]/i.test(text.slice(-1))
  );
}
