const SCHEME = /^[a-z][a-z\d+.-]*:/i;
const ESCAPES = /(?:%[\da-f]{2})+/gi;
const DELIMITERS = '%/?#&=,;';
const RESERVED = /[%/?#&=,;:@!$'()*+[\]]/g;
const OTHER_RESERVED = /[:@!$'()*+[\]]/g;
const ESCAPES_BEYOND_ASCII = /(?:%[89a-f][\da-f])+/gi;

/**
 * One spelling for all URIs that differ only in percent-encoding, the scheme's case or the order of
 * the query. An escape stays where it may tell two resources apart: that of a delimiter, as in `a%2Fb`
 * and `a/b`, and that of a character which also stands bare, as in `x%40y@z` and `x@y%40z`.
 */
export function uriKey(uri: string): string {
  const [scheme = ''] = SCHEME.exec(uri) ?? [];
  const rest = uri.slice(scheme.length);
  const kept = new Set(DELIMITERS + (rest.match(OTHER_RESERVED) ?? []).join(''));
  const keep = (character: string) =>
    kept.has(character) ? `%${character.charCodeAt(0).toString(16).toUpperCase()}` : character;
  const decoded = rest.replace(
    ESCAPES,
    (run) => decode(run)?.replace(RESERVED, keep) ?? run.toUpperCase(),
  );
  const key = scheme.toLowerCase() + decoded.replace(/(?<=\?)[^#]*/, sortQuery);
  // Keys are kept by the thousand, so the usual one shares the URI's memory.
  return key === uri ? uri : key;
}

/** Parameters of one name keep their order, which is that of a list. */
function sortQuery(query: string): string {
  const named = query
    .split('&')
    .map((parameter) => ({ name: parameter.replace(/=.*/s, ''), parameter }));
  named.sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name));
  return named.map(({ parameter }) => parameter).join('&');
}

/** The text with every escape that is valid UTF-8 decoded, once. */
export function decodeEscapes(text: string): string {
  return text.replace(ESCAPES, (run) => decode(run) ?? run);
}

/** The same URI, with its characters beyond ASCII as they are. */
export function withRawText(uri: string): string {
  return uri.replace(ESCAPES_BEYOND_ASCII, (run) => decode(run) ?? run);
}

function decode(escapes: string): string | undefined {
  try {
    return decodeURIComponent(escapes);
  } catch {
    return undefined;
  }
}
