import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import type { ExtensionContext, KeptCaller, Scope } from '@mcp-resources/server';
import { hash, resume } from '../cursor.ts';
import { asExhausted, eventsError, invalidParams, revocationOf } from '../errors.ts';
import { Follower, type Shared } from '../follower.ts';
import type { WebhookSettings } from '../options.ts';
import { firstLook } from '../poll.ts';
import { type Named, type Resuming, uriOf } from '../protocol.ts';
import { type Identity, Subscription } from './subscription.ts';
import { Verifier } from './verifier.ts';

const SHORTEST_TTL_MS = 1000;
const LONGEST_URL = 2048;

/**
 * Of the messages between replicas. `{ format, drop, before? }` drops this id, if it was granted before
 * that stamp. `{ format, dropped, reached }` answers with the cursor that its events had come to.
 */
const FORMAT = 1;

interface UnsubscribeParams extends Named {
  readonly delivery: { readonly url: string };
}

interface SubscribeParams extends Resuming {
  readonly delivery: { readonly mode?: string; readonly url: string; readonly secret: string };
  readonly ttlMs?: number | null;
}

/** The webhook subscriptions of this process. */
export class Webhooks {
  readonly #settings: WebhookSettings;
  readonly #shared: Shared;
  readonly #tenantOf: Scope['tenantOf'];
  readonly #closing = new AbortController();
  readonly #verifier: Verifier;
  readonly #byId = new Map<string, Subscription>();
  readonly #byPrincipal = new Map<string, Set<Subscription>>();

  constructor(settings: WebhookSettings, shared: Shared, tenantOf: Scope['tenantOf']) {
    this.#settings = settings;
    this.#shared = shared;
    this.#tenantOf = tenantOf;
    this.#verifier = new Verifier(settings, this.#closing.signal);
    setMaxListeners(0, this.#closing.signal);
  }

  /** `events/subscribe`: starts a subscription, or refreshes the one that has this identity. */
  async subscribe(params: SubscribeParams, context: ExtensionContext): Promise<object> {
    const identity = this.#identify(params, context);
    checkDelivery(params.delivery);
    this.#demandRoom(identity);
    let caller: KeptCaller | undefined;
    let result: object;
    let stamp: string;
    try {
      caller = context.keep();
      [result, stamp] = await this.#grant(identity, params, caller, context);
    } catch (error) {
      const why = caller?.signal.aborted && caller.signal;
      caller?.release();
      if (why) throw revocationOf(why) ?? why.reason.cause ?? error;
      // Clients give up at ResourceExhausted, but a refresh needs room only for a moment.
      throw this.#live(identity.id) ? error : asExhausted(error);
    }
    await context.broadcast({ format: FORMAT, drop: identity.id, before: stamp });
    return result;
  }

  /** `events/unsubscribe`. With replicas, nobody knows whether another has it, so it always succeeds. */
  async unsubscribe(params: UnsubscribeParams, context: ExtensionContext): Promise<object> {
    const { id } = this.#identify(params, context);
    const held = this.#live(id);
    this.#byId.get(id)?.close();
    const hasReplicas = await context.broadcast({ format: FORMAT, drop: id });
    if (held || hasReplicas) return {};
    throw eventsError('NotFound', 'There is no such subscription', { kind: 'subscription' });
  }

  /** Drops a subscription that another replica has taken over or ended. */
  async hear({ format, drop, before, dropped, reached }: Record<string, unknown>): Promise<void> {
    const held = format === FORMAT ? this.#byId.get(String(drop ?? dropped)) : undefined;
    if (!held?.grant) return;
    if (dropped) return held.catchUp(String(reached));
    if (typeof before !== 'string') return held.close();
    // Without the stamps, two replicas that subscribe at once would both drop it.
    if (held.grant.stamp >= before) return;
    held.close();
    await held.grant.broadcast({ format, dropped: drop, reached: held.reached });
  }

  /** The subscriptions that are live end by themselves, with their callers or with a termination. */
  close(): void {
    this.#closing.abort();
    for (const subscription of this.#byId.values()) if (subscription.isEnding) subscription.close();
  }

  async #grant(
    identity: Identity,
    params: SubscribeParams,
    caller: KeptCaller,
    { signal, broadcast }: ExtensionContext,
  ): Promise<[result: object, stamp: string]> {
    const { id, principal, url, uri } = identity;
    const { secret } = params.delivery;
    const follower = await Follower.start(caller, uri, this.#shared);
    const others = [...(this.#byPrincipal.get(principal) ?? [])];
    if (!others.some((other) => other.identity.url.href === url.href))
      await this.#verifier.verify(principal, { id, url, secrets: [secret] });
    const state = this.#live(id) ? undefined : await firstLook(follower.look(), params);
    for (const each of [signal, caller.signal, this.#closing.signal]) each.throwIfAborted();
    this.#demandRoom(identity);

    const { ttlMs: longest } = this.#settings;
    const wanted = Math.max(params.ttlMs ?? longest, SHORTEST_TTL_MS);
    const ttlMs = Math.floor(Math.min(wanted, longest, caller.timeLeftMs));
    const refreshBefore = new Date(Date.now() + ttlMs).toISOString();
    const stamp = `${new Date().toISOString()} ${randomUUID()}`;

    const held = this.#live(id);
    const deliveryStatus = held?.deliveryStatus;
    const start = resume(held?.reached ?? params.cursor, state ?? '');
    const subscription = held ?? this.#add(identity, start.cursor);
    subscription.renew({ caller, follower, secret, ttlMs, stamp, broadcast }, params.cursor);
    if (state) subscription.saw(state);
    const cursor = subscription.watermark;
    return [{ id, refreshBefore, cursor, truncated: start.truncated, deliveryStatus }, stamp];
  }

  #identify(params: UnsubscribeParams, { auth }: ExtensionContext): Identity {
    if (!auth) {
      const reason = 'Webhooks need an authenticated caller';
      throw eventsError('Forbidden', reason, { reason });
    }
    const principal = JSON.stringify([this.#tenantOf?.(auth), auth.subject]);
    const uri = uriOf(params);
    const url = parseUrl(params.delivery.url);
    return { id: `sub_${hash([principal, url, params.name, { uri }])}`, principal, url, uri };
  }

  #live(id: string): Subscription | undefined {
    const held = this.#byId.get(id);
    return held?.isEnding ? undefined : held;
  }

  #demandRoom({ id, principal }: Identity): void {
    const { perSubject: max } = this.#settings;
    if (this.#byId.has(id) || (this.#byPrincipal.get(principal)?.size ?? 0) < max) return;
    const message = `Too many webhook subscriptions: webhooks.perSubject is ${max}`;
    throw eventsError('ResourceExhausted', message, { limit: 'subscriptions', max });
  }

  #add(identity: Identity, cursor: string): Subscription {
    const { id, principal } = identity;
    // A termination that is still being retried must not end its successor.
    this.#byId.get(id)?.close();
    const own = this.#byPrincipal.get(principal) ?? new Set();
    const subscription = new Subscription(identity, cursor, this.#settings, () => {
      this.#byId.delete(id);
      own.delete(subscription);
      if (own.size === 0) this.#byPrincipal.delete(principal);
    });
    this.#byId.set(id, subscription);
    this.#byPrincipal.set(principal, own.add(subscription));
    return subscription;
  }
}

function parseUrl(text: string): URL {
  const url = text.length <= LONGEST_URL && URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === 'https:' && !url.username && !url.password) return url;
  throw invalidParams(
    `delivery.url must be an https URL of up to ${LONGEST_URL} characters, with no user or password`,
  );
}

function checkDelivery({ mode = 'webhook', secret }: SubscribeParams['delivery']): void {
  if (mode !== 'webhook') {
    const data = { feature: 'deliveryMode', value: mode };
    throw eventsError('Unsupported', 'events/subscribe is only for webhooks', data);
  }
  // Node decodes any text, but the signing library throws at all but exact base64.
  const key = Buffer.from(secret.slice('whsec_'.length), 'base64');
  if (secret !== `whsec_${key.toString('base64')}` || key.length < 24 || key.length > 64)
    throw invalidParams('delivery.secret must be whsec_ and the base64 of 24 to 64 bytes');
}
