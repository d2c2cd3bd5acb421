import { createRemoteJWKSet, type JWTVerifyGetKey } from 'jose';

/** How old the keys may be before they are fetched again. */
const FRESH_MS = 10 * 60_000;

/** How old they may be while they cannot be fetched. */
const HOLD_MS = 24 * 60 * 60_000;

/** The least time between fetches that succeed, so that forged tokens cannot flood the issuer. */
const REFETCH_MS = 1000;

const LONGEST_BACK_OFF_MS = 30_000;

/** An issuer's public keys, which outlast an outage of the endpoint that publishes them. */
export class IssuerKeys {
  readonly #remote: ReturnType<typeof createRemoteJWKSet>;
  #fetchedAt = Number.NEGATIVE_INFINITY;
  #outage: { since: number; retryAt: number; error: unknown } | undefined;

  constructor(url: URL) {
    const never = Number.POSITIVE_INFINITY;
    this.#remote = createRemoteJWKSet(url, { cacheMaxAge: never, cooldownDuration: never });
  }

  readonly find: JWTVerifyGetKey = async (header, token) => {
    const age = Date.now() - this.#fetchedAt;
    if (age > HOLD_MS) await this.#fetch();
    else if (age > FRESH_MS) {
      const fetching = this.#fetch().catch(() => {});
      // An endpoint that is known to be away may hang, and nobody should wait for that.
      if (!this.#outage) await fetching;
    }
    return this.#remote(header, token);
  };

  /** Waits for keys that were fetched after now, as for a token that may be under a new one. */
  async renew(): Promise<void> {
    const known = this.#fetchedAt;
    const wait = known + REFETCH_MS - Date.now();
    if (wait > 0) await new Promise((resolve) => setTimeout(resolve, Math.min(wait, REFETCH_MS)));
    if (this.#fetchedAt === known) await this.#fetch();
  }

  async #fetch(): Promise<void> {
    if (this.#outage && Date.now() < this.#outage.retryAt) throw this.#outage.error;
    try {
      await this.#remote.reload();
      this.#fetchedAt = Date.now();
      this.#outage = undefined;
    } catch (error) {
      // Waiting for as long as the outage has lasted doubles the wait each time.
      const now = Date.now();
      const since = this.#outage?.since ?? now;
      this.#outage = { since, retryAt: now + Math.min(now - since, LONGEST_BACK_OFF_MS), error };
      throw error;
    }
  }
}
