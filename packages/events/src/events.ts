import type { ExtensionContext, Module } from '@mcp-resources/server';
import { eventsError, invalidParams } from './errors.ts';
import type { Shared } from './follower.ts';
import { Looks } from './looks.ts';
import { type EventsOptions, settle } from './options.ts';
import { poll } from './poll.ts';
import { descriptor, EXTENSION_ID, type Named, PARAMS, uriOf } from './protocol.ts';
import { stream } from './stream.ts';
import type { Webhooks } from './webhooks/webhooks.ts';

/**
 * The protocol's Events extension, with the event `resource.updated` for every resource of the server.
 * Throws if an option is wrong.
 *
 * @example
 * server.mount(events());
 */
export function events(options: EventsOptions = {}): Module {
  const { intervalMs, webhooks: settings } = settle(options);

  return (scope) => {
    if (settings && !scope.hasAuthenticate)
      throw new TypeError('events: webhooks need a server with authenticate');
    const shared: Shared = {
      looks: new Looks(),
      intervalMs,
      report: scope.report,
      isUnmounted: false,
    };
    let loading: Promise<Webhooks> | undefined;

    /** Loaded at the first use, with the HTTPS client and the signing library. */
    const webhooks = (params: Named) => {
      uriOf(params);
      if (!settings) {
        const data = { feature: 'deliveryMode', value: 'webhook' };
        throw eventsError('Unsupported', 'This server delivers no webhooks', data);
      }
      loading ??= import('./webhooks/webhooks.ts').then(
        ({ Webhooks }) => new Webhooks(settings, shared, scope.tenantOf),
      );
      return loading;
    };

    scope.extension(EXTENSION_ID, {
      since: '2026-07-28',
      methods: {
        'events/list': method(PARAMS.list, ({ cursor }: { cursor?: string }, { auth }) => {
          if (cursor) throw invalidParams('this list has one page, and no cursor');
          return { events: [descriptor(Boolean(settings && auth))] };
        }),
        'events/poll': method(PARAMS.poll, (params, { caller }) => poll(params, caller, shared)),
        'events/stream': {
          ...method(PARAMS.stream, (params, context) => stream(params, context, shared)),
          streams: true,
        },
        'events/subscribe': method(PARAMS.subscribe, async (params, context) =>
          (await webhooks(params)).subscribe(params, context),
        ),
        'events/unsubscribe': method(PARAMS.unsubscribe, async (params, context) =>
          (await webhooks(params)).unsubscribe(params, context),
        ),
      },
      onBroadcast: async (message) => (await loading)?.hear(message),
    });
    return async () => {
      shared.isUnmounted = true;
      (await loading)?.close();
    };
  };
}

/** A method whose handler takes what its JSON Schema has checked. */
function method<Params = never>(
  params: Record<string, unknown>,
  handle: (params: Params, context: ExtensionContext) => object,
) {
  const call = (checked: unknown, context: ExtensionContext) => handle(checked as Params, context);
  return { params, call };
}
