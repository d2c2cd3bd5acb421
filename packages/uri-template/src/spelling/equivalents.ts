import { decodeEscapes } from './uri-key.ts';

const STRAY_PERCENT = /%(?![\da-f]{2})/gi;
const LOCAL_FILE = /^file:(?:\/\/localhost|\/\/|(?!\/\/))(?=\/[^/]|\/$)/i;
const LOCAL_FILE_STARTS = ['file://', 'file://localhost', 'file:'];
const HOST = /^([a-z][a-z\d+.-]*:\/\/)([^/?#@]*@)?([^/?#]*)/i;

/**
 * The spellings to try for a URI that nothing matches as written, nearest first. Those in one group
 * are equally near: they differ only in their host's case.
 */
export function* equivalents(uri: string, hosts: Hosts): Generator<string[]> {
  // We list brackets escaped, which a template's own bracket after a variable does not match.
  const texts = new Set([uri, tidy(uri), tidy(uri).replace(/%5[bd]/gi, decodeURIComponent)]);
  for (const text of texts) {
    for (const spelling of [text, toggleLastSlash(text)]) {
      if (spelling !== uri) yield [spelling];
      for (const file of localFiles(spelling)) yield [file];
      yield hosts.recase(spelling);
    }
  }
}

function tidy(uri: string): string {
  return uri.replace(STRAY_PERCENT, '%25').replace(/^([^?#]*)\?([^#]*)/, (_, path, query) => {
    const parameters = query.split('&').filter(Boolean);
    return parameters.length > 0 ? `${path}?${parameters.join('&')}` : path;
  });
}

function toggleLastSlash(uri: string): string {
  const end = uri.search(/[?#]|$/);
  return (uri[end - 1] === '/' ? uri.slice(0, end - 1) : `${uri.slice(0, end)}/`) + uri.slice(end);
}

/** RFC 8089 has three ways to write a file on this machine. `file://a/b` is on the host `a`. */
function localFiles(uri: string): string[] {
  const [start] = LOCAL_FILE.exec(uri) ?? [];
  if (start === undefined) return [];
  return LOCAL_FILE_STARTS.map((other) => other + uri.slice(start.length));
}

/** How the registered templates spell their hosts, whose case means nothing to a URL parser. */
export class Hosts {
  /** Each spelling, with the number of templates that use it, by its scheme and host in lower case. */
  readonly #spellings = new Map<string, Map<string, number>>();

  /** Counts a template in, or with -1 out. */
  count(template: string, change: 1 | -1): void {
    const path = template.replace(/\{[/?#;&].*/s, '');
    const [, scheme, , host] = HOST.exec(path) ?? [];
    if (!scheme || !host) return;
    // A host with variables is filed under its scheme alone.
    const key = fold(host.includes('{') ? scheme : scheme + host);
    const spellings = this.#spellings.get(key) ?? new Map<string, number>();
    const count = (spellings.get(host) ?? 0) + change;
    if (count > 0) spellings.set(host, count);
    else spellings.delete(host);
    if (spellings.size > 0) this.#spellings.set(key, spellings);
    else this.#spellings.delete(key);
  }

  /** The URI with each registered spelling of its host. What a variable takes keeps its case. */
  recase(uri: string): string[] {
    const [start = '', scheme, user = '', host] = HOST.exec(uri) ?? [];
    if (!scheme || !host) return [];
    const filedUnder = (key: string) => [...(this.#spellings.get(fold(key))?.keys() ?? [])];
    const fitted = filedUnder(scheme).map((shape) => fit(host, shape));
    return [...new Set([...filedUnder(scheme + host), ...fitted])]
      .filter((other) => other !== host)
      .map((other) => scheme + user + other + uri.slice(start.length));
  }
}

function fold(text: string): string {
  return decodeEscapes(text).toLowerCase();
}

/** A host with the text around the variables of `shape` spelt as there, if it starts and ends alike. */
function fit(host: string, shape: string): string {
  const before = shape.slice(0, shape.indexOf('{'));
  const after = shape.slice(shape.lastIndexOf('}') + 1);
  const fitted = before + host.slice(before.length, host.length - after.length) + after;
  return fitted.toLowerCase() === host.toLowerCase() ? fitted : host;
}
