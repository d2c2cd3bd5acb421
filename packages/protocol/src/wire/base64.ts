// Small enough to pass as arguments, and a multiple of three so that only the last piece is padded.
const PIECE = 3 * 4096;

interface NodeBuffer {
  from(buffer: ArrayBufferLike, offset: number, length: number): { toString(as: 'base64'): string };
}

/** Bytes as base64, on any runtime. */
export function toBase64(bytes: Uint8Array): string {
  // `btoa` is all that every runtime has, but alone it doubles the cost of a binary read.
  const { Buffer } = globalThis as { Buffer?: NodeBuffer };
  if (Buffer) return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('base64');
  let base64 = '';
  for (let start = 0; start < bytes.length; start += PIECE) {
    base64 += btoa(Reflect.apply(String.fromCharCode, null, bytes.subarray(start, start + PIECE)));
  }
  return base64;
}

/** Throws on text that is not base64. */
export function fromBase64(base64: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
}

/** A JSON value as opaque text, for a client to hand back. */
export function pack(value: unknown): string {
  return toBase64(new TextEncoder().encode(JSON.stringify(value)));
}

/** The inverse of `pack`, or `undefined` for text that it did not make. */
export function unpack(text: string): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(fromBase64(text)));
  } catch {
    return undefined;
  }
}
