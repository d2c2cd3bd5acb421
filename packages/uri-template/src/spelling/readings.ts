import { decodeEscapes } from './uri-key.ts';

const SLASHES = /[/\\]+/g;
const NUL_OR_DOT_SEGMENT = /\0|(?:^|[/\\])\.\.?(?:[/\\]|$)/;

/** A URI as the URL parser tidies it up, which is how most other servers read one. */
export function asParsed(uri: string): string {
  return URL.canParse(uri) ? new URL(uri).href : uri;
}

/** A path as a handler that decodes it and hands it to a file system would read it. */
export function asFilePaths(uri: string): string[] {
  const scheme = uri.slice(0, uri.indexOf(':') + 1);
  const rest = uri.slice(scheme.length).replace(/%2f|%5c|\\/gi, '/');
  const segments: string[] = [];
  for (const segment of rest.split('/')) {
    const name = decodeEscapes(segment);
    if (name === '..') segments.pop();
    else if (name !== '' && name !== '.') segments.push(segment);
  }
  // A third slash may be an empty host, or one too many.
  const starts = rest.startsWith('///') ? ['///', '//'] : [rest.startsWith('//') ? '//' : ''];
  return starts.map((start) => scheme + start + segments.join('/'));
}

/** The path that a careless parser could find. `URL` drops tabs and line ends, and others skip bad escapes. */
export function asAnyParserReads(uri: string): string {
  return uri
    .replace(/[\t\n\r]/g, '')
    .trimEnd()
    .replace(/[?#]/g, '/')
    .replace(/%(00|2e|2f|5c)/gi, decodeURIComponent);
}

/** Whether a value holds a NUL, or a `.` or `..` path segment, at any depth. */
export function isUnsafe(value: unknown): boolean {
  if (typeof value === 'string') return NUL_OR_DOT_SEGMENT.test(value);
  return typeof value === 'object' && value !== null && Object.entries(value).flat().some(isUnsafe);
}

/** Whether `withPaths` could change a value. */
export function mayBePath(value: unknown): boolean {
  return typeof value !== 'string' || value.search(SLASHES) >= 0;
}

/** Text as a file system would read it. */
export function asPath(text: string): string {
  return text.split(SLASHES).filter(Boolean).join('/');
}

/** A template's values, each as a file system would read it. */
export function withPaths(values: object): Record<string, unknown> {
  const tidy = (value: unknown) => (typeof value === 'string' ? asPath(value) : value);
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [
      name,
      Array.isArray(value) ? value.map(tidy).filter((part) => part !== '') : tidy(value),
    ]),
  );
}
