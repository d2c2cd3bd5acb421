import { Bus } from './backplane/bus.ts';
import { memoryBackplane } from './backplane/memory-backplane.ts';
import { attempt, within } from './base/awaitable.ts';
import { ChangeFeed } from './dispatch/change-feed.ts';
import { Dispatcher } from './dispatch/dispatcher.ts';
import { MethodTable } from './dispatch/methods.ts';
import { Observers } from './dispatch/observers.ts';
import { noTenants, tenantFinder } from './dispatch/tenants.ts';
import { createEndpoint, type Endpoint } from './endpoint/endpoint.ts';
import { legacyCodec } from './eras/legacy-codec.ts';
import { addLegacyMethods } from './eras/legacy-methods.ts';
import { modernCodec } from './eras/modern-codec.ts';
import { addModernMethods } from './eras/modern-methods.ts';
import { NamedCatalog } from './features/catalog/named-catalog.ts';
import { Outages } from './features/catalog/outages.ts';
import { addCompletion } from './features/completion/methods.ts';
import { Delegates } from './features/delegation/delegates.ts';
import { delegatedLists } from './features/delegation/list.ts';
import { addDelegation } from './features/delegation/methods.ts';
import { ownNames } from './features/delegation/own-names.ts';
import { Extensions } from './features/extensions/extensions.ts';
import type { Scope } from './features/modules/module.ts';
import { Mounting } from './features/modules/mounting.ts';
import type { PromptEntry } from './features/prompts/entry.ts';
import { addPrompts } from './features/prompts/methods.ts';
import { Access } from './features/resources/access.ts';
import { createMentions } from './features/resources/mentions.ts';
import { addResources } from './features/resources/methods.ts';
import { feedFromReplicas } from './features/resources/notifier.ts';
import { ResourceRegistry } from './features/resources/registry.ts';
import type { ToolEntry } from './features/tools/entry.ts';
import { addTools } from './features/tools/methods.ts';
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

/** What a `ResourceServer` hands its calls to. */
export interface Assembly {
  readonly scope: Scope;
  readonly endpoint: Endpoint;
  readonly observers: Observers;
  status(): ServerStatus;
  disconnect(subject: string): Promise<void>;
  close(): Promise<void>;
}

/** Makes the parts of one server, from the lowest layer up, and hands each the ones that it needs. */
export function assemble(options: ServerOptions): Assembly {
  const { info, limits, timeouts, pageSize, report } = settingsOf(options);
  const { subscribe, listChanged } = options.capabilities?.resources ?? {};
  const offered = { subscribe: subscribe !== false, listChanged: listChanged !== false };
  const backplane = options.backplane ?? memoryBackplane();

  // Dispatch
  const methods = new MethodTable();
  const feed = new ChangeFeed();
  const observers = new Observers(report);
  const dispatcher = new Dispatcher(methods, limits, observers);
  const tenantOf = options.tenantOf ? tenantFinder(options.tenantOf, report) : noTenants(report);

  // The other replicas
  const bus = new Bus(backplane, report, (state) => observers.emit({ type: 'backplane', state }));
  feedFromReplicas(bus, feed);

  // What is registered
  const registry = new ResourceRegistry(feed, options.order);
  const tools = new NamedCatalog<ToolEntry>('tools', feed);
  const prompts = new NamedCatalog<PromptEntry>('prompts', feed);
  const access = new Access(registry, report);
  const callers = new Callers(bus, report);
  const delegates = new Delegates({
    own: ownNames(registry, tools, prompts),
    feed,
    callers,
    report,
  });
  registry.isServedElsewhere = (uri) => delegates.isDeclared('resources', uri);
  const mentions = createMentions(registry, access, dispatcher, delegates);

  // The readers of the feed, in the order in which they must hear of a change
  const watches = new Watches(timeouts, report);
  const topics = new Topics(registry, feed, watches);
  const memo = new Memo({ registry, topics, feed, backplane, tenantOf, limits, report });
  const { onSubscribe, onUnsubscribe } = options;
  const subscriptions = new Subscriptions({
    registry,
    access,
    topics,
    delegates,
    watches,
    feed,
    tenantOf,
    limits,
    onSubscribe,
    onUnsubscribe,
    report,
  });
  const listChanges = new ListChanges({ registry, delegates, feed, watches, tenantOf });
  const live = { subscriptions, listChanges, callers, access, observers, limits, report };

  // The methods
  const { cache, instructions } = options;
  const isGuarded = () => registry.guarded || tools.guarded || prompts.guarded;
  const secrets = () => [options.stateSecret ?? backplane.secrets].flat();
  const outages = new Outages(feed, bus);
  const paging = {
    pageSize,
    cache: () => (isGuarded() ? { ttlMs: cache?.ttlMs } : cache),
    delegated: delegatedLists(delegates, mentions),
    secrets,
    outages,
    timeouts,
    report,
  };
  const closing = new AbortController();
  const reading = {
    closing: closing.signal,
    registry,
    access,
    mentions,
    memo,
    report,
    tenantOf: options.tenantOf && tenantOf,
  };
  addResources(methods, reading, paging, offered);
  methods.advertise(() => ({ logging: {} }));
  addTools(methods, { tools, mentions, report }, paging);
  addPrompts(methods, prompts, mentions, paging);
  addCompletion(methods, { registry, access, limits }, prompts);
  addDelegation(methods, { delegates, mentions, registry, access, limits });
  addLegacyMethods(methods, { info, instructions }, { registry, delegates }, offered.subscribe);
  addModernMethods(methods, { info, instructions }, paging, live);

  // The wire
  const codecs = {
    legacy: legacyCodec(methods, limits, timeouts),
    modern: modernCodec(methods, { info, limits, timeouts, secrets, report }),
  };
  const activity = new Activity();
  const wire = {
    ...live,
    codecs,
    methods,
    dispatcher,
    activity,
    budget: new Budget(limits),
    bus,
    store: backplane.sessions,
    timeouts,
  };
  const sessions = new SessionDirectory(wire);
  const closers = new Set<() => unknown>();
  const endpoint = createEndpoint(wire, options.authenticate, sessions, closers);

  const disconnectHere = async (subject: string) => {
    await activity.disconnect(subject);
    sessions.close(subject);
    callers.disconnect(subject);
  };
  bus.onNote('disconnect', ({ subject }) => disconnectHere(String(subject)));

  const follows = createFollows(live, delegates);
  const viewing = { ...reading, dispatcher, follows };
  const modelTools = new ModelTools(options.resourceTools, viewing);
  const hasBackplane = options.backplane !== undefined;
  const extending = { wire: extensionWire(wire, viewing), mentions, bus, hasBackplane };
  const extensions = new Extensions(methods, { ...extending, limits, report });
  const root = new Mounting({
    registry,
    dispatcher,
    modelTools,
    tenantOf: options.tenantOf,
    tools,
    prompts,
    extensions,
    delegates,
    feed,
    bus,
    hasTenants: options.tenantOf !== undefined,
    hasBackplane,
    hasAuthenticate: options.authenticate !== undefined,
    report,
  });
  for (const [name, tool] of modelTools.offered) root.entries.addTool(name, tool);

  return {
    scope: root.scope,
    endpoint,
    observers,
    status: () => ({
      backplane: backplane.isUp === false ? 'down' : 'up',
      closing: activity.closed,
      requestsInFlight: activity.requestsInFlight,
      subscriptions: subscriptions.count,
      watches: watches.count,
    }),
    async disconnect(subject) {
      await Promise.all([disconnectHere(subject), bus.publishNote('disconnect', { subject })]);
    },
    async close() {
      const halted = activity.close();
      closing.abort();
      await halted;
      sessions.close();
      await Promise.all([...closers].map((close) => attempt(close, report)));
      memo.clear();
      outages.close();
      await within(CLEAN_UP_MS, watches.stopped);
      await within(CLEAN_UP_MS, root.close());
      await bus.close();
    },
  };
}
