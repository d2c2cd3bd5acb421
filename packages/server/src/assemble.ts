import { Bus } from './backplane/bus.ts';
import { attempt, within } from './base/awaitable.ts';
import { ChangeFeed } from './dispatch/change-feed.ts';
import { Dispatcher } from './dispatch/dispatcher.ts';
import { MethodTable } from './dispatch/methods.ts';
import { Observers } from './dispatch/observers.ts';
import { createEndpoint } from './endpoint/endpoint.ts';
import { legacyCodec } from './eras/legacy-codec.ts';
import { addLegacyMethods } from './eras/legacy-methods.ts';
import { modernCodec } from './eras/modern-codec.ts';
import { addModernMethods } from './eras/modern-methods.ts';
import { NamedCatalog } from './features/catalog/catalog.ts';
import { Outages } from './features/catalog/outages.ts';
import { addCompletion } from './features/completion/methods.ts';
import { Delegates } from './features/delegation/delegates.ts';
import { addDelegation } from './features/delegation/methods.ts';
import { Extensions } from './features/extensions/extensions.ts';
import { Mounting } from './features/modules/mounting.ts';
import { addPrompts, type PromptEntry } from './features/prompts/prompts.ts';
import { Access } from './features/resources/access.ts';
import { createMentions } from './features/resources/mentions.ts';
import { addResources } from './features/resources/methods.ts';
import { feedFromReplicas } from './features/resources/notifier.ts';
import { ResourceRegistry } from './features/resources/registry.ts';
import { addTools, type ToolEntry } from './features/tools/tools.ts';
import { ModelTools } from './features/view/tools.ts';
import { Callers } from './live/callers.ts';
import { createFollows } from './live/follow.ts';
import { ListChanges } from './live/list-changes.ts';
import { Memo } from './live/memo.ts';
import { Subscriptions } from './live/subscriptions.ts';
import { Topics } from './live/topics.ts';
import { Watches } from './live/watch.ts';
import { Budget } from './rpc/budget.ts';
import { Activity } from './rpc/core.ts';
import { extensionWire } from './rpc/extension-caller.ts';
import { type ServerOptions, settingsOf } from './server-options.ts';
import { SessionDirectory } from './sessions/session-directory.ts';

/** How long closing waits for the clean-ups of watches, and again for those of modules. */
const CLEAN_UP_MS = 5000;

/** How a server is doing. */
export interface ServerStatus {
  /** Whether the other replicas can be reached. */
  readonly backplane: 'up' | 'down';
  /** Whether `close` has been called. */
  readonly closing: boolean;
  /** Requests that have not been answered, apart from streams. */
  readonly requestsInFlight: number;
  /** Subscriptions to URIs, in this process. */
  readonly subscriptions: number;
  /** Running `watch` and `watchList` handlers. */
  readonly watches: number;
}

/** Makes the parts of one server, from the lowest layer up, and hands each the ones that it needs. */
export function assemble(options: ServerOptions) {
  const settings = settingsOf(options);
  const { limits, timeouts, backplane, report } = settings;
  const { subscribe, listChanged } = options.capabilities?.resources ?? {};
  const offered = { subscribe: subscribe !== false, listChanged: listChanged !== false };

  // Dispatch, and the other replicas
  const methods = new MethodTable();
  const feed = new ChangeFeed();
  const observers = new Observers(report);
  const dispatcher = new Dispatcher(methods, limits, observers);
  const bus = new Bus(backplane, report, (state) => observers.emit({ type: 'backplane', state }));
  const closer = new AbortController();
  const closing = closer.signal;
  const base = { ...settings, methods, feed, observers, dispatcher, bus, closing };

  // What is registered
  const registry = new ResourceRegistry(feed, options.order);
  const tools = new NamedCatalog<ToolEntry>('tools', feed);
  const prompts = new NamedCatalog<PromptEntry>('prompts', feed);
  const access = new Access(registry, report);
  const callers = new Callers(bus, report);
  const registered = { ...base, registry, tools, prompts, access, callers };
  const delegates = new Delegates(registered);
  registry.isServedElsewhere = (uri) => delegates.isDeclared('resources', uri);
  const mentions = createMentions({ ...registered, delegates });
  const services = { ...registered, delegates, mentions };
  feedFromReplicas(services);

  // The readers of the feed, in the order in which they must hear of a change
  const watches = new Watches(timeouts, report);
  const live = { ...services, watches, topics: new Topics(registry, feed, watches) };
  const memo = new Memo(live);
  const subscriptions = new Subscriptions(live, options);
  const listChanges = new ListChanges(live);

  // The methods
  const { cache } = options;
  const isGuarded = () => registry.guarded || tools.guarded || prompts.guarded;
  const features = {
    ...live,
    memo,
    subscriptions,
    listChanges,
    outages: new Outages(services),
    cache: () => (isGuarded() ? { ttlMs: cache?.ttlMs } : cache),
  };
  addResources(features, offered);
  methods.advertise(() => ({ logging: {} }));
  addTools(tools, features);
  addPrompts(prompts, features);
  addCompletion(prompts, features);
  addDelegation(features);
  addLegacyMethods(features, offered.subscribe);
  addModernMethods(features);

  // The wire
  const codecs = { legacy: legacyCodec(services), modern: modernCodec(services) };
  const activity = new Activity();
  const budget = new Budget(limits);
  const wire = { ...features, codecs, activity, budget, store: backplane.sessions };
  const sessions = new SessionDirectory(wire);
  const endpoint = createEndpoint(wire, options.authenticate, sessions);

  const disconnectHere = async (subject: string) => {
    await activity.disconnect(subject);
    sessions.close(subject);
    callers.disconnect(subject);
  };
  bus.onNote('disconnect', ({ subject }) => disconnectHere(String(subject)));

  // What modules get
  const viewing = { ...features, follows: createFollows(features) };
  const root = new Mounting({
    ...live,
    modelTools: new ModelTools(options.resourceTools, viewing),
    extensions: new Extensions({ ...features, wire: extensionWire(wire, viewing) }),
    given: { tenantOf: options.tenantOf, hasAuthenticate: options.authenticate !== undefined },
  });

  return {
    scope: root.scope,
    endpoint,
    observers,
    status: (): ServerStatus => ({
      backplane: backplane.isUp === false ? 'down' : 'up',
      closing: activity.closed,
      requestsInFlight: activity.requestsInFlight,
      subscriptions: subscriptions.count,
      watches: watches.count,
    }),
    async disconnect(subject: string) {
      await Promise.all([disconnectHere(subject), bus.publishNote('disconnect', { subject })]);
    },
    async close() {
      const halted = activity.close();
      closer.abort();
      await halted;
      sessions.close();
      await Promise.all([...activity.closers].map((close) => attempt(close, report)));
      memo.clear();
      await within(CLEAN_UP_MS, watches.stopped);
      await within(CLEAN_UP_MS, root.close());
      await bus.close();
    },
  };
}
