const BYTE_ORDER_MARKS = [
  ['utf-8', [0xef, 0xbb, 0xbf]],
  ['utf-16le', [0xff, 0xfe]],
  ['utf-16be', [0xfe, 0xff]],
] as const;

const TEXT_TYPE = /^text\/|[/+](?:json|xml|yaml|toml|sql)\b/i;
/** A PDF, for one, may be written all in ASCII. */
const BINARY_TYPE = /^(?:image\/(?!svg)|audio\/|video\/mp4|application\/(?:pdf|zip|gzip)\b)/i;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what tells bytes from text.
const CONTROL = /[\x01-\x06\x0e-\x19\x1c-\x1f]/;

/** Enough to tell text from other bytes. */
export const SAMPLE_BYTES = 16 * 1024;

/** The encoding that the bytes' own mark names, or else the one that is served. */
export function encodingOf(bytes: Uint8Array, served = 'utf-8'): string {
  const marked = BYTE_ORDER_MARKS.find(([, mark]) => mark.every((byte, at) => bytes[at] === byte));
  return marked?.[0] ?? new TextDecoder(served).encoding;
}

export function isBinaryType(mimeType = ''): boolean {
  return BINARY_TYPE.test(mimeType);
}

/** Whether bytes start as a text does. That may hold stray bytes, and the run of NULs that a crash leaves. */
export function isText(bytes: Uint8Array, encoding: string, mimeType = ''): boolean {
  const start = new TextDecoder(encoding).decode(bytes.subarray(0, SAMPLE_BYTES), { stream: true });
  const sample = start.replace(/\0{4,}/g, '');
  if (isBinaryType(mimeType) || sample.includes('\0') || (sample === '' && start !== ''))
    return false;
  return !CONTROL.test(sample) || (TEXT_TYPE.test(mimeType) && !sample.includes('\uFFFD'));
}
