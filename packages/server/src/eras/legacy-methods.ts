import type { LoggingLevel } from '@mcp-resources/protocol';
import type { LegacyRevision } from '@mcp-resources/protocol/constants';
import { type Awaitable, andThen } from '../base/awaitable.ts';
import { invalidRequest } from '../base/errors.ts';
import type { Answer, Method } from '../dispatch/methods.ts';
import type { Services } from '../dispatch/services.ts';
import type { DelegateServices } from '../features/delegation/delegates.ts';
import { addressed } from '../features/resources/methods.ts';
import { miss } from '../features/resources/miss.ts';
import { announcedLists, type Session, type SessionState, type WireRequest } from './codec.ts';

const era = 'legacy';

/** Enters the methods that open and change a session. */
export function addLegacyMethods(services: DelegateServices, subscribes: boolean): void {
  const { methods, registry, delegates } = services;
  methods.add('initialize', {
    era,
    run: (_, request: WireRequest) => initialize(request, services),
  });
  methods.add('ping', { era, run: () => ({ result: {} }) });
  methods.add('logging/setLevel', {
    era,
    run: onSession<{ level: LoggingLevel }>((session, { level }) => session.setLogLevel(level)),
  });

  const subscribing = { ...addressed(registry), era, offered: () => subscribes } as const;
  methods.add('resources/subscribe', {
    ...subscribing,
    run: onSession<{ uri: string }>((session, { uri }, request) =>
      andThen<unknown, unknown>(
        registry.route(uri) ?? delegates.find('resources', uri, request),
        (isServed) =>
          isServed ? session.subscribe(uri, request.auth) : miss(uri, request.auth, registry),
      ),
    ),
  });
  methods.add('resources/unsubscribe', {
    ...subscribing,
    run: onSession<{ uri: string }>((session, { uri }) => session.unsubscribe(uri)),
  });
}

function initialize(
  request: WireRequest,
  { methods, info, instructions }: Services,
): Awaitable<Answer> {
  const { beginSession } = request.incoming.conversation;
  if (!beginSession) throw invalidRequest('This session is already initialized');

  const revision = request.revision as LegacyRevision;
  const capabilities = methods.capabilitiesIn(era);
  const lists = announcedLists(capabilities);
  // Until it sets a level, a legacy client hears everything.
  const state: SessionState = { revision, client: request.client, lists, logLevel: 'debug' };
  return andThen(beginSession(state, request), () => ({
    result: { protocolVersion: revision, capabilities, serverInfo: info, instructions },
  }));
}

/** A method that changes the session, and has an empty result. */
function onSession<Params>(
  change: (session: Session, params: Params, request: WireRequest) => Awaitable<unknown>,
): Method<Params, WireRequest>['run'] {
  return (params, request) =>
    andThen(change(request.incoming.conversation.session as Session, params, request), () => ({
      result: {},
    }));
}
