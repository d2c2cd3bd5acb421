import type { LookupFunction } from 'node:net';

/** The options of `events`. */
export interface EventsOptions {
  /**
   * How often a resource with no watch is read again, the rules of a subscription are asked again, and
   * clients are asked to poll. At most 30,000. Default: 5,000.
   */
  readonly intervalMs?: number | undefined;
  /** Also delivers to a client's HTTPS address. The server needs `authenticate`. Default: `false`. */
  readonly webhooks?: boolean | WebhookOptions | undefined;
}

/** How webhooks are delivered. */
export interface WebhookOptions {
  /** The longest lifetime that is granted, and so the longest delay after a restart. Default: 10 minutes. */
  readonly ttlMs?: number | undefined;
  /** The most subscriptions of one subject, in this process. Default: 100. */
  readonly perSubject?: number | undefined;
  /** The wait before the first of four retries. Each later one is four times as long. Default: 1,000. */
  readonly retryMs?: number | undefined;
  /** Admits an IP address that is not public, such as that of a gateway in your own network. */
  readonly allowAddress?: ((address: string) => boolean) | undefined;
  /** Resolves host names, in place of `dns.lookup`. What it gives is checked all the same. */
  readonly lookup?: LookupFunction | undefined;
  /** The certificates to trust in place of Node's, in PEM. */
  readonly ca?: string | undefined;
}

/** The options of webhooks, with their defaults. */
export type WebhookSettings = WebhookOptions & {
  readonly [Name in 'ttlMs' | 'perSubject' | 'retryMs']: number;
};

/** For each option, its type or the largest number that it takes. */
type Kinds = Readonly<Record<string, number | readonly string[]>>;

const HOUR_MS = 3_600_000;
const KINDS: Kinds = { intervalMs: 30_000, webhooks: ['boolean', 'object'] };
const WEBHOOK_KINDS: Kinds = {
  // The specification wants a longer lifetime to be kept across restarts.
  ttlMs: HOUR_MS,
  perSubject: Number.MAX_SAFE_INTEGER,
  retryMs: 10_000,
  allowAddress: ['function'],
  lookup: ['function'],
  ca: ['string'],
};

/** Fills in the defaults. Throws for an option that is unknown or out of range. */
export function settle(options: EventsOptions): {
  intervalMs: number;
  webhooks: WebhookSettings | undefined;
} {
  check('', options, KINDS);
  const { intervalMs = 5000, webhooks } = options;
  if (!webhooks) return { intervalMs, webhooks: undefined };
  const given = webhooks === true ? {} : webhooks;
  check('webhooks.', given, WEBHOOK_KINDS);
  const { ttlMs = 600_000, perSubject = 100, retryMs = 1000 } = given;
  return { intervalMs, webhooks: { ...given, ttlMs, perSubject, retryMs } };
}

function check(prefix: string, options: object, kinds: Kinds): void {
  for (const [name, value] of Object.entries(options)) {
    const kind = kinds[name];
    const label = prefix + name;
    if (kind === undefined) {
      const known = Object.keys(kinds).join(', ');
      throw new TypeError(`events: there is no option ${label}. The options are ${known}.`);
    }
    if (value === undefined) continue;
    if (typeof kind !== 'number') {
      if (!kind.includes(typeof value))
        throw new TypeError(`events: ${label} must be a ${kind.join(' or an ')}`);
    } else if (!Number.isInteger(value) || value < 1 || value > kind) {
      throw new RangeError(`events: ${label} must be a whole number from 1 to ${kind}`);
    }
  }
}
