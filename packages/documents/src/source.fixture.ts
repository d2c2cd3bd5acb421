import { vi } from 'vitest';

/** A document as the server hands it over. */
export function source(uri: string, content: Uint8Array | string, more = {}) {
  const bytes = Buffer.from(content);
  return { uri, size: bytes.length, read: vi.fn(async () => bytes), ...more };
}
