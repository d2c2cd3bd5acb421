import { ErrorCode, MetaKey } from '@mcp-resources/protocol/constants';
import type { Core } from '../core.ts';
import { RefusedError } from '../errors.ts';
import { isObject } from '../json.ts';
import type { Call, Incoming } from '../requests/call.ts';
import { isId } from '../requests/params.ts';
import { LegacyCall } from './legacy-call.ts';
import { ModernCall } from './modern-call.ts';
import type { Session } from './session.ts';

/** Picks a request's era: modern if it names its revision, legacy if it opens or has a session. */
export function createCall(core: Core, request: Incoming): Call {
  const { method, params, peer } = request;
  const { _meta: meta = {} } = params;
  if (!isObject(meta) || (meta.progressToken !== undefined && !isId(meta.progressToken))) {
    const problem =
      'Invalid params: _meta must be an object, and its progressToken a string or an integer';
    throw new RefusedError('bad-request', ErrorCode.InvalidParams, problem);
  }
  const isLegacy =
    meta[MetaKey.ProtocolVersion] === undefined &&
    (peer.session || (peer.host.beginSession && (method === 'initialize' || method === 'ping')));
  return isLegacy ? new LegacyCall(core, request) : new ModernCall(core, request, meta);
}

export function allowsBatches(session: Session | undefined): boolean {
  return session?.state.revision === '2025-03-26';
}

/** The id of an error that answers no readable request: JSON-RPC's `null` until MCP left it out. */
export function unreadableId(session: Session | undefined): null | undefined {
  return session && session.state.revision < '2025-11-25' ? null : undefined;
}
