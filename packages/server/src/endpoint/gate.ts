import { ErrorCode } from '@mcp-resources/protocol/constants';
import { type Auth, type Authenticate, rememberToken, timeLeft } from '../base/auth.ts';
import { InsufficientScopeError } from '../base/errors.ts';
import type { ServerEvent } from '../dispatch/observers.ts';
import type { Caller } from '../rpc/channel.ts';
import type { Endpoint } from './endpoint.ts';
import {
  challenge,
  checkProtectedResource,
  isMetadataPath,
  metadataAt,
  type ProtectedResource,
} from './gate-oauth.ts';
import { compileHosts, compileOrigins, isOwnOrigin } from './gate-sources.ts';

/** Who may reach a network transport. */
export interface GateOptions {
  /**
   * The names that the server goes by besides loopback: `example.com` (on any port),
   * `example.com:8080`, `*.example.com` or `*`.
   */
  readonly allowedHosts?: readonly string[];
  /**
   * The origins of the pages that may call the server: `https://example.com`,
   * `https://*.example.com`, `http://localhost:*` or `*`. They add to the server's own origin,
   * but an empty list allows no page at all.
   */
  readonly allowedOrigins?: readonly string[];
  /**
   * Tells clients where to get a token. Default: the property of this name on the server's
   * `authenticate` function, which `jwtAuthenticator` sets.
   */
  readonly protectedResource?: ProtectedResource;
}

/** An HTTP response that turns a client away. */
export interface Denial {
  /** 401 or 403, or 500 where `authenticate` failed. */
  readonly status: number;
  /** The value of `WWW-Authenticate`, where the trouble is the token. */
  readonly challenge?: string;
  /** A JSON-RPC error that says why. */
  readonly body: string;
}

/** The checks that every network transport makes. A `path` has no query. */
export interface Gate {
  /** Checks the `Host` and `Origin` headers. Call it first: the other methods trust their `host`. */
  checkSource(host: string | undefined, origin: string | undefined): Denial | undefined;
  /** Finds the caller of the endpoint at `path` from the `Authorization` header. It never rejects. */
  identify(authorization: string | undefined, host: string, path: string): Promise<Caller | Denial>;
  /** The answer for a token that is invalid, or has expired since `identify` took it. */
  refuseToken(host: string, path: string): Denial;
  /** The answer for a token that lacks these scopes. */
  refuseScopes(host: string, path: string, scopes: readonly string[]): Denial;
  /** Whether protected-resource metadata belongs at `path`: for `endpointPath`, or for any endpoint. */
  hasMetadata(path: string, endpointPath?: string): boolean;
  /** The metadata as JSON, for paths that `hasMetadata` accepts. */
  metadata(host: string, path: string, endpointPath?: string): string;
}

const BEARER = /^Bearer +(\S+)$/i;

/** Builds the host, origin and bearer checks for a transport. Throws on an option that it cannot use. */
export function createGate(endpoint: Endpoint, options: GateOptions = {}): Gate {
  const hosts = compileHosts(options.allowedHosts);
  // Under `*`, any site could point a name of its own at the server, and so become its origin.
  const namedHosts = compileHosts(
    options.allowedHosts?.filter((entry) => `${entry}`.trim() !== '*'),
  );
  const origins = compileOrigins(options.allowedOrigins);
  const admitsOwnPages = options.allowedOrigins?.length !== 0;
  const admitsPage = (origin: string, host: string) =>
    origins.test(origin) || (admitsOwnPages && namedHosts.test(host) && isOwnOrigin(origin, host));
  const authenticate: (Authenticate & GateOptions) | undefined = endpoint.authenticate;
  if (options.protectedResource && !authenticate) {
    throw new TypeError('protectedResource protects nothing until the server has `authenticate`');
  }
  const described = options.protectedResource ?? authenticate?.protectedResource ?? {};
  checkProtectedResource(described);

  const refuseToken = (host: string, path: string) =>
    deny(401, 'The token is invalid or expired', challenge(described, host, path, 'invalid_token'));

  const refuseScopes = (host: string, path: string, scopes: readonly string[]) =>
    deny(
      403,
      `The token must grant: ${scopes.join(' ')}`,
      challenge(described, host, path, 'insufficient_scope', scopes),
    );

  const tell = (outcome: (ServerEvent & { type: 'authentication' })['outcome']) =>
    endpoint.emit({ type: 'authentication', outcome });

  /** Observers hear of each token that is turned away, on arrival or when it is checked again. */
  const holderOf = async (token: string): Promise<Auth | undefined> => {
    try {
      const auth = await authenticate?.(token);
      if (!auth || !(timeLeft(checked(auth)) > 0)) return void tell('invalid');
      rememberToken(auth, token);
      return auth;
    } catch (error) {
      tell(error instanceof InsufficientScopeError ? 'insufficient-scope' : 'error');
      throw error;
    }
  };

  return {
    checkSource(host = '', origin) {
      if (!hosts.test(host)) {
        return deny(
          403,
          `The host "${host}" is not allowed. Add it to allowedHosts (in the command, --allowed-host).`,
        );
      }
      if (origin !== undefined && !admitsPage(origin, host)) {
        return deny(
          403,
          `The origin "${origin}" is not allowed. Add it to allowedOrigins (in the command, --allowed-origin).`,
        );
      }
      return undefined;
    },

    async identify(authorization = '', host, path) {
      if (!authenticate) return {};
      const token = BEARER.exec(authorization)?.[1];
      if (!token) {
        tell('missing');
        return deny(401, 'A bearer token is required', challenge(described, host, path));
      }
      try {
        const auth = await holderOf(token);
        if (!auth) return refuseToken(host, path);
        return { auth, reauthenticate: () => holderOf(token) };
      } catch (error) {
        if (error instanceof InsufficientScopeError) return refuseScopes(host, path, error.scopes);
        // Not 401: the token may be good, and a client would throw it away.
        endpoint.report(error);
        return deny(500, 'Internal error');
      }
    },

    refuseToken,
    refuseScopes,
    hasMetadata: (path, endpointPath) =>
      authenticate !== undefined && isMetadataPath(described, path, endpointPath),
    metadata: (host, path, endpointPath) => metadataAt(described, host, path, endpointPath),
  };
}

// Callers without a subject would all own one another's sessions.
function checked(auth: Auth): Auth {
  if (typeof auth.subject === 'string' && auth.subject && Array.isArray(auth.scopes)) return auth;
  throw new TypeError('authenticate must return { subject, scopes }, or undefined to refuse');
}

function deny(status: number, message: string, challenge?: string): Denial {
  const code = status === 500 ? ErrorCode.InternalError : ErrorCode.InvalidRequest;
  return { status, challenge, body: JSON.stringify({ jsonrpc: '2.0', error: { code, message } }) };
}
