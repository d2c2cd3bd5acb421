import type { ClientCapabilities, Implementation, LoggingLevel } from '@mcp-resources/protocol';
import { LEGACY_REVISIONS } from '@mcp-resources/protocol/constants';
import { type Awaitable, andThen } from '../awaitable.ts';
import type { Client } from '../context.ts';
import type { Core } from '../core.ts';
import { invalidRequest } from '../errors.ts';
import type { JsonObject } from '../json.ts';
import type { Call } from '../requests/call.ts';
import { type Method, SHARED_METHODS } from '../requests/methods.ts';
import * as is from '../requests/params.ts';
import { miss } from '../resources/miss.ts';
import type { Session } from './session.ts';

/** The client that the parameters of `initialize` describe. */
export function clientOf(params: JsonObject): Client {
  const info = params.clientInfo as Implementation | undefined;
  const capabilities = (params.capabilities ?? {}) as ClientCapabilities;
  return { name: info?.name, version: info?.version, capabilities };
}

function initialize(params: JsonObject, call: Call): Awaitable<object> {
  const { core, client, request } = call;
  const { host } = request.peer;
  if (!host.beginSession) throw invalidRequest('This session is already initialized');

  const revision =
    LEGACY_REVISIONS.find((known) => known === params.protocolVersion) ?? LEGACY_REVISIONS[0];
  const { capabilities, announcedLists: lists, info, options } = core;
  // Until it sets a level, a legacy client hears everything.
  return andThen(host.beginSession({ revision, client, lists, logLevel: 'debug' }, call), () => ({
    protocolVersion: revision,
    capabilities,
    serverInfo: info,
    instructions: options.instructions,
  }));
}

/** A method that changes the session, and has an empty result. */
function onSession<Params>(
  change: (session: Session, params: Params, call: Call) => Awaitable<unknown>,
): Method['run'] {
  return (params: Params, call) =>
    andThen(change(call.request.peer.session as Session, params, call), () => ({}));
}

const subscribe = onSession<{ uri: string }>((session, { uri }, call) =>
  call.core.resources.route(uri) ? session.subscribe(uri, call.auth) : miss(uri, call),
);
const unsubscribe = onSession<{ uri: string }>((session, { uri }) => session.unsubscribe(uri));
const setLevel = onSession<{ level: LoggingLevel }>((session, { level }) =>
  session.setLogLevel(level),
);

const offered = (core: Core) => core.subscribes;

export const LEGACY_METHODS = new Map<string, Method>([
  ...Object.entries(SHARED_METHODS),
  [
    'initialize',
    {
      check: is.fields({
        protocolVersion: is.string,
        capabilities: is.document,
        clientInfo: is.implementation,
      }),
      run: initialize,
    },
  ],
  ['ping', { check: is.object, run: () => ({}) }],
  ['logging/setLevel', { check: is.fields({ level: is.loggingLevel }), run: setLevel }],
  ['resources/subscribe', { check: is.addressed, run: subscribe, offered }],
  ['resources/unsubscribe', { check: is.addressed, run: unsubscribe, offered }],
]);
