import { UriTemplate, type VariableName } from '@mcp-resources/uri-template';
import type { Bus } from '../../backplane/bus.ts';
import type { Report } from '../../base/errors.ts';
import type { ChangeFeed } from '../../dispatch/change-feed.ts';
import { checkTenant } from '../../dispatch/tenants.ts';
import type { Values } from './entry.ts';
import type { ResourceRegistry } from './registry.ts';
import { termsOf } from './terms.ts';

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

export interface NotifierParts {
  readonly registry: ResourceRegistry;
  readonly feed: ChangeFeed;
  readonly bus: Bus;
  readonly hasTenants: boolean;
  /** Whether there may be other replicas, which can have templates and tenants that this one lacks. */
  readonly hasBackplane: boolean;
  readonly report: Report;
}

const NEEDS_AUDIENCE =
  'On a server with tenantOf, say who is told: notify through forTenant(name), or through forAll() for a change that every tenant may know of';

const NEEDS_TENANTS = 'forTenant needs the server option tenantOf, or nobody would be told';

export function createNotifiers(parts: NotifierParts): Notifiers {
  const { hasTenants, hasBackplane } = parts;
  return {
    ...createNotifier(parts, undefined, hasTenants && NEEDS_AUDIENCE),
    forTenant: (name) =>
      createNotifier(parts, checkTenant(name), !hasTenants && !hasBackplane && NEEDS_TENANTS),
    forAll: () => createNotifier(parts, undefined, false),
  };
}

/** Puts changes into this process's feed, and sends them to the other replicas. */
function createNotifier(
  parts: NotifierParts,
  tenant: string | undefined,
  refusal: string | false,
): Notifier {
  const { registry, feed, bus, report } = parts;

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
      checkTemplate(template, values, parts);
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

function checkTemplate(template: string, values: Values, parts: NotifierParts): void {
  const { registry, hasBackplane, report } = parts;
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
export function feedFromReplicas(bus: Bus, feed: ChangeFeed): void {
  bus.on('updated', ({ uri, tenant }) => feed.emit({ type: 'uri', uri, tenant }));
  bus.on('matching', ({ template, terms, affected, tenant }) =>
    feed.emit({ type: 'values', template, terms: affected ?? terms, orUnset: !!affected, tenant }),
  );
  bus.on('listChanged', ({ tenant }) => feed.emit({ type: 'list', kind: 'resources', tenant }));
  bus.onGap(() => feed.emit({ type: 'gap' }));
}
