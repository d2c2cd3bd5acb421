const LOOPBACK = String.raw`localhost|127(?:\.\d{1,3}){3}|\[::1\]`;
const ANY_NAME = String.raw`[\w.-]+|\[[\da-f:.]+\]`;
const ANY_PORT = String.raw`(?::\d{1,5})?`;
const DEFAULT_PORTS: Record<string, string> = { http: '80', https: '443' };

// scheme://*.name:port/, where only the name must be there.
const ENTRY =
  /^(?:([a-z][a-z\d+.-]*):\/\/)?(\*\.)?([^\s/:*?#@[\]\\]+|\[[\da-f:.]+\])(?::(\d{1,5}|\*))?\/?$/;

/** Matches a `Host` header that names this machine. */
export const LOOPBACK_HOST = new RegExp(`^(?:${LOOPBACK})${ANY_PORT}$`, 'i');

/** Matches the `Host` headers to admit. Loopback always is: no other site can go by those names. */
export function compileHosts(entries: readonly string[] = []): RegExp {
  const patterns = asList('allowedHosts', entries).map((entry) => {
    if (entry === '*') return `(?:${ANY_NAME})${ANY_PORT}`;
    const parts = parse(entry);
    if (!parts || parts.scheme) {
      throw new TypeError(
        `allowedHosts takes names like example.com, *.example.com or example.com:8080, not "${entry}"`,
      );
    }
    const { name, port = '*' } = parts;
    if (port === '*') return `${name}${ANY_PORT}`;
    return Object.values(DEFAULT_PORTS).includes(port) ? `${name}(?::${port})?` : `${name}:${port}`;
  });
  return anyOf([`(?:${LOOPBACK})${ANY_PORT}`, ...patterns]);
}

/** Whether a page was served from the host and port that the request names, in either scheme. */
export function isOwnOrigin(origin: string, host: string): boolean {
  return [`http://${host}`, `https://${host}`].some(
    (url) => URL.canParse(url) && new URL(url).origin === origin,
  );
}

/** Matches the `Origin` headers that a list admits. */
export function compileOrigins(entries: readonly string[] = []): RegExp {
  const patterns = asList('allowedOrigins', entries).map((entry) => {
    if (entry === '*') return '[!-~]+';
    const parts = parse(entry);
    if (!parts?.scheme) {
      throw new TypeError(
        `allowedOrigins takes origins like https://example.com, https://*.example.com or http://localhost:*, not "${entry}"`,
      );
    }
    const { scheme, name, port } = parts;
    const site = `${literal(scheme)}://${name}`;
    if (port === '*') return `${site}${ANY_PORT}`;
    return port === undefined || port === DEFAULT_PORTS[scheme] ? site : `${site}:${port}`;
  });
  return anyOf(patterns);
}

/** Splits an entry. Its name becomes a pattern for the spelling that clients send. */
function parse(entry: string): { scheme?: string; name: string; port?: string } | undefined {
  const [, scheme, wildcard, name, port] = ENTRY.exec(entry.toLowerCase()) ?? [];
  if (name === undefined || !URL.canParse(`http://${name}`)) return undefined;
  const subdomains = wildcard ? String.raw`(?:[\w-]+\.)+` : '';
  return { scheme, name: subdomains + literal(new URL(`http://${name}`).hostname), port };
}

function asList(option: string, entries: readonly string[]): string[] {
  if (!Array.isArray(entries)) throw new TypeError(`${option} must be an array of strings`);
  return entries.map((entry) => String(entry).trim());
}

function literal(text: string): string {
  return text.replace(/[^\w-]/g, '\\$&');
}

function anyOf(patterns: readonly string[]): RegExp {
  return patterns.length === 0 ? /(?!)/ : new RegExp(`^(?:${patterns.join('|')})$`, 'i');
}
