import { checkScopes } from '../base/errors.ts';
import { checkNames } from '../base/options.ts';
import { LOOPBACK_HOST } from './gate-sources.ts';

const WELL_KNOWN = '/.well-known/oauth-protected-resource';

/** What clients are told so that they can get a token (RFC 9728). */
export interface ProtectedResource {
  /** The issuers of the tokens that the server takes. Without one, OAuth clients cannot sign in. */
  readonly authorizationServers?: readonly string[];
  /** The scopes that a client should ask for. */
  readonly scopes?: readonly string[];
  /** The endpoint's public URL. Default: the request's host and path, on HTTPS unless on loopback. */
  readonly resource?: string;
}

export function checkProtectedResource(described: ProtectedResource): void {
  checkNames('protectedResource.', described, ['authorizationServers', 'scopes', 'resource']);
  const { authorizationServers = [], scopes = [], resource } = described;
  checkScopes(scopes);
  for (const url of [...authorizationServers, ...(resource === undefined ? [] : [resource])]) {
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
      throw new TypeError(`protectedResource takes http or https URLs, not "${url}"`);
    }
  }
}

/** The value of `WWW-Authenticate` for a request to `path` on `host`. */
export function challenge(
  described: ProtectedResource,
  host: string,
  path: string,
  error?: string,
  scopes = described.scopes,
): string {
  const url = described.resource ?? urlOf(host, path);
  const parameters = {
    error,
    scope: scopes?.join(' '),
    resource_metadata: URL.canParse(url) && metadataUrl(new URL(url)),
  };
  const given = Object.entries(parameters).filter(([, value]) => value);
  return `Bearer ${given.map(([name, value]) => `${name}="${value}"`).join(', ')}`.trim();
}

/** Where the endpoint's own path is not known, any path under the well-known one may name it. */
export function isMetadataPath(
  described: ProtectedResource,
  path: string,
  endpointPath?: string,
): boolean {
  if (path !== WELL_KNOWN && !path.startsWith(`${WELL_KNOWN}/`)) return false;
  const named = path.slice(WELL_KNOWN.length);
  const publicPath = described.resource && new URL(described.resource).pathname;
  return endpointPath === undefined || ['', endpointPath, publicPath].includes(named);
}

/** The metadata document at `path`. */
export function metadataAt(
  described: ProtectedResource,
  host: string,
  path: string,
  endpointPath = path.slice(WELL_KNOWN.length),
): string {
  return JSON.stringify({
    resource: described.resource ?? urlOf(host, endpointPath),
    authorization_servers: described.authorizationServers,
    scopes_supported: described.scopes,
    bearer_methods_supported: ['header'],
  });
}

// OAuth demands TLS, which a proxy has often taken off by the time that a request is here.
function urlOf(host: string, path: string): string {
  return `${LOOPBACK_HOST.test(host) ? 'http' : 'https'}://${host}${path}`;
}

function metadataUrl({ origin, pathname }: URL): string {
  return `${origin}${WELL_KNOWN}${pathname === '/' ? '' : pathname}`;
}
