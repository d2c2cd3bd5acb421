import { UriTemplate, type VariableName } from '@mcp-resources/uri-template';
import { canonicalJson } from '../../base/json.ts';
import { checkTenant } from '../../dispatch/change-feed.ts';
import type { Services } from '../../dispatch/services.ts';
import type { ResourceServices } from './access.ts';
import type { Values } from './entry.ts';

/** The ways to tell subscribers, on every replica, of a change. */
export interface Notifier {
  /** Tells the subscribers of a URI that it has changed. */
  notifyUpdated(uri: string): Promise<void>;
  /**
   * Tells the subscribers of each URI of a template whose validated values include `values`.
   * With no values, it tells all of the template's subscribers. Write the template as it was registered.
   */
  notifyMatching<const Template extends string>(
    template: Template,
    values?: { readonly [Name in VariableName<Template>]?: unknown },
  ): Promise<void>;
  /** Like `notifyMatching`, but also tells the URIs that leave a variable out, such as an unfiltered list. */
  notifyAffected<const Template extends string>(
    template: Template,
    values: { readonly [Name in VariableName<Template>]?: unknown },
  ): Promise<void>;
  /** Tells clients that the list of resources has changed. */
  notifyListChanged(): Promise<void>;
}

/** What a server and its scopes have. With `tenantOf`, their own `notify…` methods reject. */
export interface Notifiers extends Notifier {
  /** The notifying methods, for one tenant's subscribers only. It throws for an empty name. */
  forTenant(name: string): Notifier;
  /** The notifying methods, for the subscribers of every tenant. */
  forAll(): Notifier;
}

const NEEDS_AUDIENCE =
  'On a server with tenantOf, say who is told: notify through forTenant(name), or through forAll() for a change that every tenant may know of';

const NEEDS_TENANTS = 'forTenant needs the server option tenantOf, or nobody would be told';

export function createNotifiers(services: ResourceServices): Notifiers {
  const { hasTenants, hasBackplane } = services;
  return {
    ...createNotifier(services, undefined, hasTenants && NEEDS_AUDIENCE),
    forTenant: (name) =>
      createNotifier(services, checkTenant(name), !hasTenants && !hasBackplane && NEEDS_TENANTS),
    forAll: () => createNotifier(services, undefined, false),
  };
}

/** Puts changes into this process's feed, and sends them to the other replicas. */
function createNotifier(
  services: ResourceServices,
  tenant: string | undefined,
  refusal: string | false,
): Notifier {
  const { registry, feed, bus, report } = services;

  // Few programs await a notification, so a mistake is also reported, and cannot end the process.
  const checked =
    <Args extends unknown[]>(notify: (...args: Args) => Promise<void>) =>
    (...args: Args) => {
      const sent = refusal ? Promise.reject(new TypeError(refusal)) : notify(...args);
      sent.catch(report);
      return sent;
    };

  const byValues = (orUnset: boolean) =>
    checked(async (template: string, values: Values = {}) => {
      checkTemplate(template, values, services);
      const terms = termsOf(values);
      const sent = orUnset ? { terms: [], affected: terms } : { terms };
      await feed.share({ type: 'values', template, terms, orUnset, tenant }, () =>
        bus.publish('matching', { template, ...sent, tenant }),
      );
    });

  return {
    notifyUpdated: checked(async (uri: string) => {
      if (typeof uri !== 'string') throw new TypeError('notifyUpdated takes a URI, as a string');
      if (registry.templates.get(uri)) {
        throw new TypeError(
          `${uri} is a template. Give notifyUpdated a URI, or use notifyMatching.`,
        );
      }
      await feed.share({ type: 'uri', uri, tenant }, () => bus.publish('updated', { uri, tenant }));
    }),
    notifyMatching: byValues(false),
    notifyAffected: byValues(true),
    notifyListChanged: checked(async () => {
      feed.emit({ type: 'list', kind: 'resources', tenant });
      await bus.publish('listChanged', { tenant });
    }),
  };
}

function checkTemplate(template: string, values: Values, services: ResourceServices): void {
  const { registry, hasBackplane, report } = services;
  const entry = registry.get(template);
  if (!entry) {
    const longer = registry.match(template)?.entry.key;
    const meant = longer?.startsWith(template) ? longer : registry.withOtherQuery(template)?.key;
    const hint = meant ? ` Give the whole template, ${meant}.` : '';
    const unknown = new TypeError(`No resource is registered as ${template}.${hint}`);
    if (!hasBackplane) throw unknown;
    if (meant) report(unknown);
  }
  const { variables } = entry?.template ?? new UriTemplate(template);
  for (const name of Object.keys(values)) {
    if (!variables.some((known) => known.name === name))
      throw new TypeError(`The template ${template} has no variable "${name}"`);
  }
}

/** Puts what the other replicas' notifiers send into this process's feed. */
export function feedFromReplicas({ bus, feed }: Services): void {
  bus.on('updated', ({ uri, tenant }) => feed.emit({ type: 'uri', uri, tenant }));
  bus.on('matching', ({ template, terms, affected, tenant }) =>
    feed.emit({ type: 'values', template, terms: affected ?? terms, orUnset: !!affected, tenant }),
  );
  bus.on('listChanged', ({ tenant }) => feed.emit({ type: 'list', kind: 'resources', tenant }));
  bus.onGap(() => feed.emit({ type: 'gap' }));
}

/** Values as text that is the same on every replica. `42`, `42n` and `'42'` give the same term. */
export function termsOf(values: Values): string[] {
  return Object.entries(values)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${canonicalJson(asText(value))}`);
}

function asText(value: unknown, depth = 0): unknown {
  if (typeof value !== 'object' || value === null) return String(value);
  if ('toJSON' in value && typeof value.toJSON === 'function') return String(value.toJSON());
  // A schema may turn an id into a whole record, cycles included.
  if (depth > 2) return '';
  const inner = (item: unknown) => asText(item, depth + 1);
  if (Array.isArray(value) || value instanceof Set) return Array.from(value, inner);
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return Object.fromEntries(entries.map(([name, item]) => [name, inner(item)]));
}
