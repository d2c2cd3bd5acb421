const SCHEME = /^[a-z][a-z\d+.-]*:/i;
const ESCAPES = /(?:%[\da-f]{2})+/gi;
const DELIMITERS = /[%/?#&=,;]/g;

/**
 * One spelling for all URIs that differ only in percent-encoding or the scheme's case.
 * An escaped delimiter stays escaped, because `a%2Fb` and `a/b` can be different resources.
 */
export function uriKey(uri: string): string {
  return uri
    .replace(SCHEME, (scheme) => scheme.toLowerCase())
    .replace(
      ESCAPES,
      (run) => decode(run)?.replace(DELIMITERS, encodeURIComponent) ?? run.toUpperCase(),
    );
}

/** The text with every escape that is valid UTF-8 decoded, once. */
export function decodeEscapes(text: string): string {
  return text.replace(ESCAPES, (run) => decode(run) ?? run);
}

function decode(escapes: string): string | undefined {
  try {
    return decodeURIComponent(escapes);
  } catch {
    return undefined;
  }
}
