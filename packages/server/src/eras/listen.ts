import type { SubscriptionFilter } from '@mcp-resources/protocol';
import { MetaKey } from '@mcp-resources/protocol/constants';
import { mask } from '../errors.ts';
import { Listener } from '../live/listener.ts';
import type { Call } from '../requests/call.ts';
import type { Method } from '../requests/methods.ts';
import * as is from '../requests/params.ts';
import { Quota } from '../requests/quota.ts';
import { notification } from '../requests/wire.ts';
import type { ModernCall } from './modern-call.ts';

const wanted = is.optional(is.boolean);

/** `subscriptions/listen`: a request that stays open, and carries notifications until it ends. */
export const listen: Method = {
  check: is.fields({
    notifications: is.fields({
      resourcesListChanged: wanted,
      toolsListChanged: wanted,
      promptsListChanged: wanted,
      resourceSubscriptions: is.optional(is.arrayOf(is.uri)),
    }),
  }),

  async run({ notifications }: { notifications: SubscriptionFilter }, call: ModernCall) {
    const { core, request } = call;
    const _meta = { [MetaKey.SubscriptionId]: request.id };
    const uris = core.subscribes ? [...new Set(notifications.resourceSubscriptions)] : [];
    const lists = core.announcedLists.filter((kind) => notifications[`${kind}ListChanged`]);
    request.peer.subscriptions ??= new Quota(core.limits, 'subscriptions');
    reserve(call, request.peer.subscriptions, Math.max(uris.length, 1));
    reserve(call, core.listenRequests, 1);

    const listener = new Listener(core, call.auth, _meta);
    call.defer(() => listener.close());
    call.becomeStream();
    const ended = new Promise<void>((resolve) => {
      call.onWindDown = resolve;
      call.defer(resolve);
      if (request.line.ending) resolve();
    });

    // A URI that is refused, for whatever reason, is just left out of the acknowledgment.
    const attempts = uris.map((uri) =>
      listener.subscribe(uri).catch((error) => mask(error, core.report)),
    );
    await Promise.race([Promise.all([...attempts, listener.follow(lists)]), ended]);
    if (call.done) return {};

    const agreed: SubscriptionFilter = {};
    // Of several spellings of one URI, this names the one in which its updates will come.
    const accepted = [...listener.subscriptions.values()]
      .filter(({ state }) => state === 'active')
      .map(({ uri }) => uri);
    if (accepted.length > 0) agreed.resourceSubscriptions = accepted;
    for (const kind of lists) agreed[`${kind}ListChanged`] = true;
    request.line.send(
      notification('notifications/subscriptions/acknowledged', { _meta, notifications: agreed }),
    );
    listener.attach(request.line);

    if (accepted.length + lists.length > 0) await ended;
    listener.finish();
    return { _meta };
  },
};

function reserve(call: Call, quota: Quota, count: number): void {
  quota.demand(count);
  quota.used += count;
  call.defer(() => {
    quota.used -= count;
  });
}
