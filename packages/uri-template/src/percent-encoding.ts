const HEX = '[\\da-f]';
const TAIL = `%[89ab]${HEX}`;

/** One escaped character in well-formed UTF-8 (RFC 3629, section 4), or else one escaped byte. */
export const ESCAPE =
  `%(?:(?:c[2-9a-f]|d${HEX}|e0%[ab]${HEX}|ed%[89]${HEX}|e[1-9abcef]${TAIL}|` +
  `(?:f0%[9ab]${HEX}|f[1-3]${TAIL}|f4%8${HEX})${TAIL})${TAIL}|${HEX}${HEX})`;

const ESCAPES = new RegExp(ESCAPE, 'gi');
const ESCAPES_OR_PERCENT = new RegExp(`${ESCAPE}|%`, 'gi');
const NOT_UNRESERVED = /[^\w.~-]/;
const NOT_IN_A_URI = /[^\w!#$&-/:;=?@[\]~]/;
const SCHEME = /^[a-z][a-z\d+.-]*:/i;

/** Characters that shape a URI, so that an escaped one never stands for the plain one. */
export const DELIMITERS = '/?#&=%';

/** Escapes every character of `text`. Like all encoders here, throws on half a surrogate pair. */
export function encodeAll(text: string): string {
  return encodeURIComponent(text).replace(/%..|./g, (found) =>
    found.length > 1 ? found : `%${found.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}

/** Escapes all but unreserved characters. */
export function encodeComponent(text: string): string {
  return NOT_UNRESERVED.test(text) ? encodeURIComponent(text).replace(/[!'()*]/g, encodeAll) : text;
}

/** Escapes what cannot stand in a URI, and keeps reserved characters and existing escapes. */
export function encodeReserved(text: string): string {
  return NOT_IN_A_URI.test(text)
    ? text.replace(/%(?![\da-f]{2})|[^\w!#-/:;=?@[\]~]+/gi, encodeURIComponent)
    : text;
}

/** The character that one `ESCAPE` stands for, or `undefined` for a byte that is not text. */
export function decodeEscape(escaped: string): string | undefined {
  return escaped.length === 3 && escaped >= '%8' ? undefined : decodeURIComponent(escaped);
}

/** Decodes `text`, or returns `undefined` if it has a stray `%` or is not UTF-8. */
export function tryDecode(text: string): string | undefined {
  try {
    return decodeURIComponent(text);
  } catch {
    return undefined;
  }
}

/** The inverse of `encodeReserved`: decodes just those escapes that it would write again. */
export function decodeReserved(text: string): string {
  return text.replace(ESCAPES, (escaped, at: number) => {
    const character = decodeEscape(escaped);
    // Decoded, the `%25` of `%2541` would pass for the start of an escape.
    const startsEscape = /^%25[\da-f]{2}/i.test(text.slice(at, at + 5));
    return character && !startsEscape && encodeReserved(character) === escaped
      ? character
      : escaped;
  });
}

/** One spelling for all that differ only in percent-encoding: decoded, except for delimiters. */
export function normalizeEscapes(text: string): string {
  if (!text.includes('%')) return text;
  return text.replace(ESCAPES_OR_PERCENT, (escaped) => {
    // Doubled, a stray `%` cannot join the text after it to form an escape.
    if (escaped === '%') return '%%';
    const character = decodeEscape(escaped);
    return character && !DELIMITERS.includes(character) ? character : escaped.toUpperCase();
  });
}

/** The length of the scheme and colon that `uri` starts with, or 0. */
export function schemeLength(uri: string): number {
  return SCHEME.exec(uri)?.[0].length ?? 0;
}

/** One spelling for all that differ only in percent-encoding or the scheme's case. */
export function normalize(uri: string): string {
  const text = normalizeEscapes(uri);
  return /^[a-z\d+.-]*[A-Z]/.test(text) ? text.replace(SCHEME, (s) => s.toLowerCase()) : text;
}
