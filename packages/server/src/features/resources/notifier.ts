import { UriTemplate, type VariableName } from '@mcp-resources/uri-template';
import type { Bus } from '../../backplane/bus.ts';
import type { Report } from '../../base/errors.ts';
import type { ChangeFeed } from '../../dispatch/change-feed.ts';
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

export interface NotifierParts {
  readonly registry: ResourceRegistry;
  readonly feed: ChangeFeed;
  readonly bus: Bus;
  readonly report: Report;
}

/** Puts changes into this process's feed, and sends them to the other replicas. */
export function createNotifier(
  { registry, feed, bus, report }: NotifierParts,
  tenant?: string,
): Notifier {
  const nearestTo = (template: string): string | undefined => {
    const longer = registry.match(template)?.entry.key;
    return longer?.startsWith(template) ? longer : registry.withOtherQuery(template)?.key;
  };

  const termsFor = (template: string, values: Values): string[] => {
    // A process that only publishes has no resources of its own.
    const { variables } = registry.get(template)?.template ?? new UriTemplate(template);
    const stranger = Object.keys(values).find(
      (name) => !variables.some((known) => known.name === name),
    );
    if (stranger !== undefined)
      throw new TypeError(`The template ${template} has no variable "${stranger}"`);

    // Only reported, since another replica may serve the template as it is written here.
    const meant = registry.get(template) ? undefined : nearestTo(template);
    if (meant)
      report(new Error(`notifyMatching needs the whole template, ${meant}, not ${template}`));
    return termsOf(values);
  };

  return {
    async notifyUpdated(uri) {
      if (typeof uri !== 'string') throw new TypeError('notifyUpdated takes a URI, as a string');
      if (registry.templates.get(uri)) {
        throw new TypeError(
          `${uri} is a template. Give notifyUpdated a URI, or use notifyMatching.`,
        );
      }
      await feed.share({ type: 'uri', uri, tenant }, () => bus.publish('updated', { uri, tenant }));
    },

    async notifyMatching(template, values = {}) {
      const terms = termsFor(template, values);
      await feed.share({ type: 'values', template, terms, orUnset: false, tenant }, () =>
        bus.publish('matching', { template, terms, tenant }),
      );
    },

    async notifyAffected(template, values = {}) {
      const terms = termsFor(template, values);
      await feed.share({ type: 'values', template, terms, orUnset: true, tenant }, () =>
        bus.publish('matching', { template, terms: [], affected: terms, tenant }),
      );
    },

    async notifyListChanged() {
      feed.emit({ type: 'list', kind: 'resources', tenant });
      await bus.publish('listChanged', { tenant });
    },
  };
}

/** Puts what the other replicas' notifiers send into this process's feed. */
export function feedFromReplicas(bus: Bus, feed: ChangeFeed): void {
  bus.on('updated', ({ uri, tenant }) => feed.emit({ type: 'uri', uri, tenant }));
  bus.on('matching', ({ template, terms, affected, tenant }) =>
    feed.emit({
      type: 'values',
      template,
      terms: affected ?? terms,
      orUnset: affected !== undefined,
      tenant,
    }),
  );
  bus.on('listChanged', ({ tenant }) => feed.emit({ type: 'list', kind: 'resources', tenant }));
  bus.onGap(() => feed.emit({ type: 'gap' }));
}
