import type { SubscriptionFilter } from '@mcp-resources/protocol';
import { MetaKey, REVISIONS } from '@mcp-resources/protocol/constants';
import { notification, stringify } from '@mcp-resources/protocol/wire';
import { mask, outcomeOf } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import { BYTES_A_CHARACTER, Quota } from '../base/quota.ts';
import type { ListKind } from '../dispatch/change-feed.ts';
import type { Answer, Method } from '../dispatch/methods.ts';
import type { Paging } from '../features/catalog/page.ts';
import { Subscriber, type SubscriberParts } from '../live/subscriber.ts';
import { announcedLists, type WireRequest } from './codec.ts';

/** Enters the methods that only the modern revision has. */
export function addModernMethods(parts: SubscriberParts & Paging): void {
  const { methods, instructions } = parts;
  methods.add('server/discover', {
    era: 'modern',
    cacheable: true,
    run: () => ({
      result: {
        supportedVersions: [...REVISIONS],
        capabilities: methods.capabilitiesIn('modern'),
        instructions,
      },
      cache: parts.cache(),
    }),
  });
  methods.add('subscriptions/listen', listenMethod(parts));
}

/** The characters of an id, and of all that a request holds beside its URIs, that count for nothing. */
const USUAL_ID = 64;
const USUAL_REST = 1024;

/** `subscriptions/listen`: a request that stays open, and carries notifications until it ends. */
function listenMethod(
  parts: SubscriberParts,
): Method<{ notifications: SubscriptionFilter }, WireRequest> {
  const { methods } = parts;
  const listenRequests = new Quota(parts.limits, 'listenRequests');
  return {
    era: 'modern',
    uri: onlyUriOf,
    template: (params) => methods.get('resources/read')?.template?.({ uri: onlyUriOf(params) }),
    mapUris(params, replace) {
      const filter = params.notifications as SubscriptionFilter;
      const uris = filter.resourceSubscriptions?.map((uri) =>
        replace(uri, parts.registry.forMiddleware(uri)),
      );
      return uris
        ? { ...params, notifications: { ...filter, resourceSubscriptions: uris } }
        : params;
    },
    run({ notifications }, request) {
      const capabilities = methods.capabilitiesIn('modern');
      const uris = capabilities.resources?.subscribe
        ? [...new Set(notifications.resourceSubscriptions)]
        : [];
      const lists = announcedLists(capabilities).filter(
        (kind) => notifications[`${kind}ListChanged`],
      );
      const { conversation } = request.incoming;
      conversation.subscriptions ??= new Quota(parts.limits, 'subscriptions');
      request.defer(conversation.subscriptions.take(Math.max(uris.length, 1)));
      request.defer(listenRequests.take(1, request.auth?.subject));
      parts.subscriptions.demandMemory(uris, request.auth);
      return listen(request, uris, lists, parts);
    },
  };
}

function onlyUriOf({ notifications }: JsonObject): string | undefined {
  const uris: unknown = Object(notifications).resourceSubscriptions;
  return Array.isArray(uris) && uris.length === 1 ? uris[0] : undefined;
}

async function listen(
  request: WireRequest,
  uris: string[],
  lists: ListKind[],
  parts: SubscriberParts,
): Promise<Answer> {
  const _meta = { [MetaKey.SubscriptionId]: request.id };
  const subscriber = new Subscriber(parts, request.auth, request.origin, _meta);
  request.defer(() => subscriber.close());
  request.becomeStream();
  const ended = new Promise<void>((resolve) => {
    request.onEnding(() => resolve());
    request.defer(resolve);
  });

  // The client sees only that a refused URI is not acknowledged. Observers hear why.
  let refusal: unknown;
  const refuse = (uri: string, error: unknown) => {
    mask(error, parts.report);
    refusal ??= error;
    if (uris.length + lists.length === 1) return;
    const { id, auth, revision, incoming } = request;
    const params = { uri, _meta: incoming.params._meta };
    const caller = { id, auth, revision };
    const read = parts.methods.get('resources/read');
    const conclude = parts.observers.begin('nested', incoming.method, params, read, caller);
    conclude?.(outcomeOf(error), error);
  };
  const subscribe = (uri: string) => subscriber.subscribe(uri).catch((error) => refuse(uri, error));
  await Promise.race([Promise.all([...uris.map(subscribe), subscriber.follow(lists)]), ended]);
  if (request.done) return { result: {} };

  const agreed: SubscriptionFilter = {};
  // Of several spellings of one URI, this names the one in which its updates will come.
  const accepted = [...subscriber.subscriptions.values()]
    .filter(({ state }) => state === 'active')
    .map(({ uri }) => uri);
  const excess = excessOf(request, accepted);
  if (excess > 0) request.defer(parts.subscriptions.takeMemory(excess, request.auth));
  if (accepted.length > 0) agreed.resourceSubscriptions = accepted;
  for (const kind of lists) agreed[`${kind}ListChanged`] = true;
  request.output.send(
    notification('notifications/subscriptions/acknowledged', { _meta, notifications: agreed }),
  );
  subscriber.attach(request.output);

  if (accepted.length + lists.length === 0) return { result: { _meta }, error: refusal };
  await ended;
  const draining = subscriber.drain();
  if (draining) await draining;
  subscriber.close();
  return { result: { _meta } };
}

/** The memory that an open request keeps beyond the usual: its id is in each URI's notification. */
function excessOf({ id, incoming }: WireRequest, accepted: readonly string[]): number {
  const rest = stringify([id, incoming.params]).length - stringify(accepted).length;
  const ids = accepted.length * Math.max(String(id).length - USUAL_ID, 0);
  return BYTES_A_CHARACTER * (rest + ids - USUAL_REST);
}
