import type { Endpoint, Gate, GateOptions } from '@mcp-resources/server/transport';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/**
 * Reports an authenticator whose public URL does not seem to lead here: clients would look there for
 * the metadata, and fail to sign in. It cannot be an error, since a proxy may rewrite host and port.
 */
export function checkAudience(
  endpoint: Endpoint,
  options: GateOptions,
  gate: Gate,
  ownUrl?: string,
): void {
  const resource = (endpoint.authenticate as GateOptions | undefined)?.protectedResource?.resource;
  if (options.protectedResource || resource === undefined) return;
  const { host, hostname, port } = new URL(resource);
  const isOtherPort = ownUrl && LOOPBACK.test(hostname) && port !== new URL(ownUrl).port;
  if (!isOtherPort && !gate.checkSource(host, undefined)) return;
  endpoint.report(
    new Error(
      `OAuth clients can sign in only if they reach this server at ${resource}, the audience of its authenticator, but ${isOtherPort ? `it is at ${ownUrl}` : `${host} is not in allowedHosts`}. If that is not its public URL, or a proxy leads from there, set protectedResource: { authorizationServers, resource }.`,
    ),
  );
}
