const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** The text, or `undefined` for bytes that are not UTF-8. */
export function decodeUtf8(bytes: Uint8Array): string | undefined {
  try {
    return utf8.decode(bytes);
  } catch {
    return undefined;
  }
}

/** The value, or `undefined` for a body that is not JSON. Some editors put a byte-order mark first. */
export function parseJson(body: string | Uint8Array): unknown {
  const text = typeof body === 'string' ? body : (decodeUtf8(body) ?? '');
  try {
    return JSON.parse(text.startsWith('\uFEFF') ? text.slice(1) : text);
  } catch {
    return undefined;
  }
}

export function isJsonType(contentType = ''): boolean {
  return contentType === 'application/json' || /^application\/json\s*(?:;|$)/i.test(contentType);
}

/** Whether an `Accept` header leaves room for an event stream. */
export function acceptsStream(accept: string | undefined): boolean {
  return !accept || /text\/event-stream|(?:text|\*)\/\*/i.test(accept);
}
