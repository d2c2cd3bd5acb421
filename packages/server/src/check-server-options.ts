import { isPending } from './awaitable.ts';
import { checkNames } from './check-options.ts';
import type { CacheHint, ServerOptions } from './options.ts';

export const INFO_FIELDS = [
  'name',
  'version',
  'title',
  'description',
  'websiteUrl',
  'icons',
] as const;

const OPTION_NAMES: readonly (keyof ServerOptions)[] = [
  ...INFO_FIELDS,
  'instructions',
  'order',
  'pageSize',
  'cache',
  'capabilities',
  'resourceTools',
  'authenticate',
  'stateSecret',
  'backplane',
  'limits',
  'timeouts',
  'onError',
  'onSubscribe',
  'onUnsubscribe',
];

/** Refuses what would go unnoticed: a misspelt `authenticate` would leave the server open. */
export function checkServerOptions(options: ServerOptions): void {
  checkNames('', options, OPTION_NAMES);
  const { capabilities, cache, stateSecret, backplane } = options;
  checkNames('capabilities.', capabilities, ['resources']);
  checkNames('capabilities.resources.', capabilities?.resources, ['subscribe', 'listChanged']);
  checkCacheHint(cache);
  checkSecrets(stateSecret);
  if (isPending(backplane)) throw new TypeError('The backplane is a promise: await it');
}

/** Lays the user's numbers over the defaults. */
export function withDefaults<T extends object>(
  group: string,
  defaults: T,
  given: Partial<T> = {},
): T {
  checkNames(`${group}.`, given, Object.keys(defaults));
  const chosen = Object.entries(given).filter(([, value]) => value !== undefined);
  for (const [name, value] of chosen) checkCount(`${group}.${name}`, value, 1);
  return Object.freeze({ ...defaults, ...Object.fromEntries(chosen) });
}

export function checkCount(name: string, value: unknown, least: number): void {
  if (!Number.isSafeInteger(value) || (value as number) < least) {
    throw new RangeError(`${name} must be a whole number, ${least} or more, not ${String(value)}`);
  }
}

export function checkCacheHint(hint: CacheHint = {}): void {
  checkNames('cache.', hint, ['ttlMs', 'scope']);
  const { ttlMs = 0, scope = 'private' } = hint;
  checkCount('cache.ttlMs', ttlMs, 0);
  if (scope !== 'public' && scope !== 'private') {
    throw new TypeError(`cache.scope must be 'public' or 'private', not ${String(scope)}`);
  }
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
