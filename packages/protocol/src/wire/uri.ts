const SCHEME = /^[a-z][a-z\d+.-]*:/i;
const IPV6_START = /^[a-z][a-z\d+.-]*:\/\/(?:[\w.~:-]*@)?\[[\da-f:.]+\]/i;
const NOT_ALLOWED = /%(?![\da-f]{2})|[^\w!#-/:;=?@~]+/gi;

export function hasScheme(uri: string): boolean {
  return SCHEME.test(uri);
}

/** The same URI, with all escaped that RFC 3986 does not allow where it stands. */
export function validUri(uri: string): string {
  if (!/[^\w!$&-/:;=?@~]/.test(uri)) return uri;
  const [start = ''] = IPV6_START.exec(uri) ?? [];
  const escaped = uri
    .slice(start.length)
    .replace(/\p{Cs}/gu, '\ufffd')
    .replace(NOT_ALLOWED, encodeURIComponent);
  return (
    start + escaped.replace(/#.*/, (fragment) => `#${fragment.slice(1).replaceAll('#', '%23')}`)
  );
}
