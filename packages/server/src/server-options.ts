import type { Icon, Implementation } from '@mcp-resources/protocol';
import { mendMetadata, metadata } from '@mcp-resources/protocol/wire';
import type { Backplane } from './backplane/backplane.ts';
import { memoryBackplane } from './backplane/memory-backplane.ts';
import type { Auth, Authenticate, TenantOf } from './base/auth.ts';
import { attempt, isPending } from './base/awaitable.ts';
import type { Report } from './base/errors.ts';
import type { Frozen } from './base/json.ts';
import {
  type CacheHint,
  checkCacheHint,
  checkCount,
  checkNames,
  DEFAULT_LIMITS,
  DEFAULT_TIMEOUTS,
  type Limits,
  type SubscriptionEvent,
  type Timeouts,
  withDefaults,
} from './base/options.ts';
import type { ResourceToolsOptions } from './features/view/tools.ts';

/** The options of a `ResourceServer`. */
export interface ServerOptions {
  /** The server's name, for programs. */
  readonly name: string;
  /** The server's version. */
  readonly version: string;
  /** The server's name, for people. */
  readonly title?: string;
  /** What the server is for. */
  readonly description?: string;
  /** Where to read more about the server. */
  readonly websiteUrl?: string;
  /** Icons that a client may show. */
  readonly icons?: Frozen<Icon[]>;
  /** Guidance that a client may give to its model. */
  readonly instructions?: string;
  /** Which template serves a URI that several match: the most specific (default) or the first added. */
  readonly order?: 'specificity' | 'registration';
  /** Items on one page of a list. Default: 1,000. */
  readonly pageSize?: number;
  /** How lists and discovery may be cached. It is private while any access rule exists. */
  readonly cache?: CacheHint;
  /** Turns subscriptions or announcements of list changes off. Both are on by default. */
  readonly capabilities?: {
    readonly resources?: { readonly subscribe?: boolean; readonly listChanged?: boolean };
  };
  /**
   * Adds the tools `list_resources`, `read_resource` and `search_resources`, through which a model
   * reaches resources. `true` takes the defaults.
   */
  readonly resourceTools?: boolean | ResourceToolsOptions;
  /** Makes every network transport demand a bearer token, and says who holds it. */
  readonly authenticate?: Authenticate;
  /** Names the tenant of a caller, for `forTenant` and for `memo`. */
  readonly tenantOf?: (auth: Auth) => string | undefined;
  /**
   * The secrets for the state that carries a client's earlier answers. The first signs and all
   * verify. Default: a random one, shared through the backplane.
   */
  readonly stateSecret?: string | readonly string[];
  /** Joins this process to its replicas. The server closes it. Default: in memory. */
  readonly backplane?: Backplane;
  /** Replaces any of the default limits. */
  readonly limits?: Partial<Limits>;
  /** Replaces any of the default time-outs. */
  readonly timeouts?: Partial<Timeouts>;
  /** Receives every error that is hidden from clients. Default: standard error. */
  readonly onError?: (error: unknown) => void;
  /** Observes each subscription that begins in this process. */
  readonly onSubscribe?: (subscription: SubscriptionEvent) => unknown;
  /** Observes each subscription that ends in this process, however it ends. */
  readonly onUnsubscribe?: (subscription: SubscriptionEvent) => unknown;
}

const INFO_FIELDS = ['name', 'version', 'title', 'description', 'websiteUrl', 'icons'] as const;

const OPTION_NAMES: readonly (keyof ServerOptions)[] = [
  ...INFO_FIELDS,
  'instructions',
  'order',
  'pageSize',
  'cache',
  'capabilities',
  'resourceTools',
  'authenticate',
  'tenantOf',
  'stateSecret',
  'backplane',
  'limits',
  'timeouts',
  'onError',
  'onSubscribe',
  'onUnsubscribe',
];

/** The options once checked, with their defaults. */
export function settingsOf(options: ServerOptions) {
  checkServerOptions(options);
  const { onError = (error: unknown) => console.error(error) } = options;
  const report: Report = (error) => void attempt(() => onError(error), console.error);
  const complain = (problem: string) => report(new TypeError(`Server: ${problem}`));
  const backplane = options.backplane ?? memoryBackplane();
  return {
    info: mendMetadata<Implementation>(metadata('Server', options, INFO_FIELDS), complain),
    instructions: options.instructions,
    limits: withDefaults('limits', DEFAULT_LIMITS, options.limits),
    timeouts: withDefaults('timeouts', DEFAULT_TIMEOUTS, options.timeouts),
    pageSize: options.pageSize ?? 1000,
    report,
    tenantOf: options.tenantOf ? tenantFinder(options.tenantOf, report) : noTenants(report),
    hasTenants: options.tenantOf !== undefined,
    hasBackplane: options.backplane !== undefined,
    backplane,
    secrets: () => [options.stateSecret ?? backplane.secrets].flat(),
  };
}

/** Refuses what would go unnoticed: a misspelt `authenticate` would leave the server open. */
function checkServerOptions(options: ServerOptions): void {
  checkNames('', options, OPTION_NAMES);
  const { capabilities, cache, stateSecret, backplane } = options;
  checkNames('capabilities.', capabilities, ['resources']);
  checkNames('capabilities.resources.', capabilities?.resources, ['subscribe', 'listChanged']);
  checkCacheHint(cache);
  checkSecrets(stateSecret);
  checkCount('pageSize', options.pageSize ?? 1, 1);
  if (!['function', 'undefined'].includes(typeof options.tenantOf)) {
    throw new TypeError('tenantOf must be a function');
  }
  if (isPending(backplane)) throw new TypeError('The backplane is a promise: await it');
}

function checkSecrets(stateSecret: ServerOptions['stateSecret']): void {
  if (stateSecret === undefined) return;
  const secrets = [stateSecret].flat();
  if (
    secrets.length === 0 ||
    secrets.some((secret) => typeof secret !== 'string' || secret === '')
  ) {
    throw new TypeError('stateSecret must be one or more strings, none of them empty');
  }
}

/** Makes the server's `tenantOf` safe to ask. A caller for whom it fails has no tenant. */
function tenantFinder(tenantOf: (auth: Auth) => unknown, report: Report): TenantOf {
  return (auth) => {
    try {
      const tenant = auth && tenantOf(auth);
      if (typeof tenant === 'string') return tenant || undefined;
      if (tenant === undefined || tenant === null) return undefined;
      if (isPending(tenant)) tenant.then(undefined, report);
      throw new TypeError('tenantOf must return a string or undefined, and cannot be async');
    } catch (error) {
      report(error);
      return undefined;
    }
  };
}

/** Stands in where the server has no `tenantOf`. It says so once, when a subscriber is passed over. */
function noTenants(report: Report): TenantOf {
  let isReported = false;
  return () => {
    if (!isReported)
      report(new Error('A notification for a tenant reached nobody: the server has no tenantOf'));
    isReported = true;
    return undefined;
  };
}
