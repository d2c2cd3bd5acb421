import type { SubscriptionFilter } from '@mcp-resources/protocol';
import { MetaKey } from '@mcp-resources/protocol/constants';
import { mask, type Report } from '../base/errors.ts';
import { stringify } from '../base/json.ts';
import { notification } from '../base/json-rpc.ts';
import * as is from '../base/params.ts';
import { BYTES_A_CHARACTER, Quota, SharedQuota } from '../base/quota.ts';
import type { ListKind } from '../dispatch/change-feed.ts';
import type { Answer, Method, MethodTable } from '../dispatch/methods.ts';
import { Subscriber, type SubscriberParts } from '../live/subscriber.ts';
import type { WireRequest } from './codec.ts';
import { announcedLists } from './identity.ts';

export type ListenParts = SubscriberParts & { readonly report: Report };

/** The characters of an id, and of all that a request holds beside its URIs, that count for nothing. */
const USUAL_ID = 64;
const USUAL_REST = 1024;

const wanted = is.optional(is.boolean);

const check = is.fields({
  notifications: is.fields({
    resourcesListChanged: wanted,
    toolsListChanged: wanted,
    promptsListChanged: wanted,
    resourceSubscriptions: is.optional(is.arrayOf(is.uri)),
  }),
});

/** `subscriptions/listen`: a request that stays open, and carries notifications until it ends. */
export function listenMethod(
  methods: MethodTable,
  parts: ListenParts,
): Method<{ notifications: SubscriptionFilter }, WireRequest> {
  const listenRequests = new SharedQuota(parts.limits, 'listenRequests');
  return {
    era: 'modern',
    check,
    mapUris(params, replace) {
      const filter = params.notifications as SubscriptionFilter;
      const uris = filter.resourceSubscriptions?.map((uri) =>
        replace(uri, parts.subscriptions.spelling(uri)),
      );
      return uris
        ? { ...params, notifications: { ...filter, resourceSubscriptions: uris } }
        : params;
    },
    run({ notifications }, request) {
      const { capabilities } = methods;
      const uris = capabilities.resources?.subscribe
        ? [...new Set(notifications.resourceSubscriptions)]
        : [];
      const lists = announcedLists(capabilities).filter(
        (kind) => notifications[`${kind}ListChanged`],
      );
      const { conversation } = request.incoming;
      conversation.subscriptions ??= new Quota(parts.limits, 'subscriptions');
      take(request, conversation.subscriptions, Math.max(uris.length, 1));
      take(request, listenRequests, 1);
      parts.subscriptions.demandRoom(uris, request.auth);
      return listen(request, uris, lists, parts);
    },
  };
}

async function listen(
  request: WireRequest,
  uris: string[],
  lists: ListKind[],
  parts: ListenParts,
): Promise<Answer> {
  const _meta = { [MetaKey.SubscriptionId]: request.id };
  const subscriber = new Subscriber(parts, request.auth, request.origin, _meta);
  request.defer(() => subscriber.close());
  request.becomeStream();
  const ended = new Promise<void>((resolve) => {
    request.onEnding(() => resolve());
    request.defer(resolve);
  });

  await Promise.race([subscribeToAll(subscriber, uris, lists, parts.report), ended]);
  if (request.done) return { result: {} };

  const agreed: SubscriptionFilter = {};
  // Of several spellings of one URI, this names the one in which its updates will come.
  const accepted = [...subscriber.subscriptions.values()]
    .filter(({ state }) => state === 'active')
    .map(({ uri }) => uri);
  const excess = excessOf(request, accepted);
  if (excess > 0) request.defer(parts.subscriptions.takeRoom(excess, request.auth));
  if (accepted.length > 0) agreed.resourceSubscriptions = accepted;
  for (const kind of lists) agreed[`${kind}ListChanged`] = true;
  request.output.send(
    notification('notifications/subscriptions/acknowledged', { _meta, notifications: agreed }),
  );
  subscriber.attach(request.output);

  if (accepted.length + lists.length > 0) await ended;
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

/** A URI that is refused, for whatever reason, is just left out of the acknowledgment. */
async function subscribeToAll(
  subscriber: Subscriber,
  uris: string[],
  lists: ListKind[],
  report: Report,
): Promise<void> {
  const attempts = uris.map((uri) =>
    subscriber.subscribe(uri).catch((error) => void mask(error, report)),
  );
  await Promise.all([...attempts, subscriber.follow(lists)]);
}

function take(request: WireRequest, quota: Quota | SharedQuota, count: number): void {
  const subject = request.auth?.subject;
  quota.demand(count, subject);
  quota.add(count, subject);
  request.defer(() => quota.add(-count, subject));
}
