const HEX = '[\\da-f]';
const TAIL = `%[89ab]${HEX}`;

/** One escaped character in well-formed UTF-8 (RFC 3629, section 4), or else one escaped byte. */
const ESCAPE =
  `%(?:(?:c[2-9a-f]|d${HEX}|e0%[ab]${HEX}|ed%[89]${HEX}|e[1-9abcef]${TAIL}|` +
  `(?:f0%[9ab]${HEX}|f[1-3]${TAIL}|f4%8${HEX})${TAIL})${TAIL}|${HEX}${HEX})`;

const ESCAPE_OR_PERCENT = new RegExp(`${ESCAPE}|%`, 'gi');
const CHARACTER = new RegExp(`${ESCAPE}|.`, 'gisu');

export const SCHEME = /^[a-z][a-z\d+.-]*:/i;

/** Cuts text into characters, where an escaped character is one as well. */
export function charactersOf(text: string): string[] {
  return text.match(CHARACTER) ?? [];
}

/** Escapes every character. Like all the encoders here, it throws on half a surrogate pair. */
export function encodeAll(text: string): string {
  return encodeURIComponent(text).replace(/(?:%..){1,99}|./g, (found) =>
    found[1] ? found : `%${found.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}

/** Escapes all but unreserved characters. */
export function encodeComponent(text: string): string {
  return /[^\w.~-]/.test(text) ? encodeURIComponent(text).replace(/[!'()*]/g, encodeAll) : text;
}

/** Escapes what cannot stand in a URI, and keeps reserved characters and existing escapes. */
export function encodeReserved(text: string): string {
  return /[^\w!#$&-;=?@[\]~]/.test(text)
    ? text.replace(/%(?![\da-f]{2})|[^\w!#-;=?@[\]~]+/gi, encodeURIComponent)
    : text;
}

/** Decodes one character. A stray `%`, a lone byte or half a surrogate pair is not text. */
export function decodeCharacter(character: string): string | undefined {
  return /^%([89a-f].)?$|\p{Cs}/iu.test(character) ? undefined : decodeURIComponent(character);
}

/** Decodes `text`, or returns `undefined` if it has a stray `%` or is not UTF-8. */
export function tryDecode(text: string): string | undefined {
  try {
    return text.includes('%') ? decodeURIComponent(text) : text;
  } catch {
    return undefined;
  }
}

/** The inverse of `encodeReserved`: decodes just those escapes that it would write again. */
export function decodeReserved(text: string): string {
  return text.replace(ESCAPE_OR_PERCENT, (escaped, at: number) => {
    const character = decodeCharacter(escaped);
    // Decoded, the `%25` of `%2541` would pass for the start of an escape.
    const startsEscape = /%25[\da-f]{2}/i.test(text.slice(at, at + 5));
    return character && !startsEscape && encodeReserved(character) === escaped
      ? character
      : escaped;
  });
}

/**
 * One spelling for all that differ only in percent-encoding. It is decoded, except for control
 * characters and those that shape a URI, for which an escape means something else.
 */
export function normalizeEscapes(text: string): string {
  if (!text.includes('%')) return text;
  return text.replace(ESCAPE_OR_PERCENT, (escaped) => {
    const character = decodeCharacter(escaped);
    if (character && !/[/?#&=;%\p{Cc}]/u.test(character)) return character;
    // Doubled, a stray `%` cannot join the text after it to form an escape.
    return escaped[1] ? escaped.toUpperCase() : '%%';
  });
}

/** One spelling for all that differ only in percent-encoding or the scheme's case. */
export function normalize(uri: string): string {
  const text = normalizeEscapes(uri);
  return /^[^:A-Z]*:/.test(text) ? text : text.replace(SCHEME, (scheme) => scheme.toLowerCase());
}

/** Whether a URI is already normal, and has neither a query nor a fragment. Most are. */
export function isPlain(uri: string): boolean {
  return /^[a-z\d+.-]*(?![\w+.-])[^%?#\ud800-\udfff]*$/.test(uri);
}
