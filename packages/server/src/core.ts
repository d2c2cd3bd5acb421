import type { Implementation, ServerCapabilities } from '@mcp-resources/protocol';
import { type Awaitable, attempt, within } from './awaitable.ts';
import type { Backplane } from './backplane/backplane.ts';
import { Bus } from './backplane/bus.ts';
import { memoryBackplane } from './backplane/memory-backplane.ts';
import { Catalog } from './catalog/catalog.ts';
import { metadata } from './catalog/metadata.ts';
import {
  checkCount,
  checkServerOptions,
  INFO_FIELDS,
  withDefaults,
} from './check-server-options.ts';
import { type Report, shuttingDown } from './errors.ts';
import type { JsonObject } from './json.ts';
import { LIST_KINDS, ListChanges, type ListKind } from './live/list-changes.ts';
import { Subscriptions } from './live/subscriptions.ts';
import { Watches } from './live/watch.ts';
import {
  type CacheHint,
  DEFAULT_LIMITS,
  DEFAULT_TIMEOUTS,
  type Limits,
  type ServerOptions,
  type Timeouts,
} from './options.ts';
import type { PromptEntry } from './prompts/entry.ts';
import type { Call } from './requests/call.ts';
import { type Method, SHARED_METHODS } from './requests/methods.ts';
import { invoke, type Middleware } from './requests/middleware.ts';
import { Quota } from './requests/quota.ts';
import { Access } from './resources/access.ts';
import { ResourceRegistry } from './resources/registry.ts';
import type { ToolEntry } from './tools/entry.ts';
import type { Line } from './transport/line.ts';

/** How long closing waits for the clean-ups of watches. */
const CLEAN_UP_MS = 5000;

/** The parts of one server, which all of its connections share. */
export class Core {
  readonly options: ServerOptions;
  readonly info: Implementation;
  readonly infoJson: string;
  readonly limits: Limits;
  readonly timeouts: Timeouts;
  readonly pageSize: number;
  readonly report: Report;
  readonly middleware: Middleware[] = [];

  readonly resources: ResourceRegistry;
  readonly tools = new Catalog<ToolEntry>();
  readonly prompts = new Catalog<PromptEntry>();
  readonly access: Access;

  readonly watches: Watches;
  readonly subscriptions = new Subscriptions(this);
  readonly listChanges = new ListChanges(this);
  readonly backplane: Backplane;
  readonly bus: Bus;

  readonly listenRequests: Quota;
  /** The lines that are open. */
  readonly lines = new Set<Line>();
  /** What transports want done when the server closes. */
  readonly closers = new Set<() => unknown>();
  closed = false;
  /** How many resources and prompts have completions. */
  completers = 0;

  constructor(options: ServerOptions) {
    checkServerOptions(options);
    this.options = options;
    this.info = metadata('Server', options, INFO_FIELDS);
    this.infoJson = JSON.stringify(this.info);
    this.limits = withDefaults('limits', DEFAULT_LIMITS, options.limits);
    this.timeouts = withDefaults('timeouts', DEFAULT_TIMEOUTS, options.timeouts);
    this.listenRequests = new Quota(this.limits, 'listenRequests');
    this.pageSize = options.pageSize ?? 1000;
    checkCount('pageSize', this.pageSize, 1);
    const { onError = (error: unknown) => console.error(error) } = options;
    this.report = (error) => void attempt(() => onError(error), console.error);

    this.resources = new ResourceRegistry(options.order);
    this.access = new Access(this.resources, this.report);
    this.watches = new Watches(this.report);
    this.backplane = options.backplane ?? memoryBackplane();
    this.bus = new Bus(this.backplane, this.report);
    this.bus.on('updated', ({ uri }) => this.subscriptions.updated(uri));
    this.bus.on('matching', ({ template, terms }) =>
      this.subscriptions.updatedMatching(template, terms),
    );
    this.bus.on('listChanged', () => this.listChanges.now('resources'));
    this.bus.onGap(() => {
      this.subscriptions.updatedAll();
      this.listChanges.now('resources');
    });
  }

  get subscribes(): boolean {
    return this.options.capabilities?.resources?.subscribe !== false;
  }

  /** The lists whose changes a client that asks now is promised. */
  get announcedLists(): ListKind[] {
    const { capabilities } = this;
    return LIST_KINDS.filter((kind) => capabilities[kind]?.listChanged);
  }

  get capabilities(): ServerCapabilities {
    const listChanged = this.options.capabilities?.resources?.listChanged !== false;
    return {
      resources: { subscribe: this.subscribes, listChanged },
      logging: {},
      ...(this.tools.size > 0 && { tools: { listChanged: true } }),
      ...(this.prompts.size > 0 && { prompts: { listChanged: true } }),
      ...(this.completers > 0 && { completions: {} }),
    };
  }

  get listCache(): CacheHint | undefined {
    const { cache } = this.options;
    const guarded = this.resources.guarded || this.tools.guarded || this.prompts.guarded;
    return guarded ? { ttlMs: cache?.ttlMs } : cache;
  }

  get secrets(): readonly string[] {
    return [this.options.stateSecret ?? this.backplane.secrets].flat();
  }

  /** Runs a method within another's call, through the same checks and middleware as a request. */
  invoke(method: string, params: JsonObject, call: Call): Awaitable<object> {
    const shared = SHARED_METHODS[method] as Method;
    shared.check(params, 'params', this.limits);
    return invoke(method, shared, params, call);
  }

  async close(): Promise<void> {
    this.closed = true;
    const lines = [...this.lines];
    const closing = lines.map((line) => new Promise<void>((resolve) => line.onClosed(resolve)));
    for (const line of lines) line.halt('shutdown', shuttingDown());
    await Promise.all(closing);
    await Promise.all([...this.closers].map((close) => attempt(close, this.report)));
    await within(CLEAN_UP_MS, this.watches.stopped);
    await this.bus.close();
  }
}
