import { randomBytes, timingSafeEqual } from 'node:crypto';
import { eventsError } from '../errors.ts';
import type { WebhookOptions } from '../options.ts';
import { messageOf, post, type Target } from './post.ts';

const WINDOW_MS = 60_000;
/** How many challenges may be open or have failed in a window. Those that are answered cost nothing. */
const MOST_BY_SUBJECT = 20;
const MOST_TO_HOST = 60;

/** Has an endpoint prove that it wants deliveries, so that nobody can aim them at a stranger. */
export class Verifier {
  readonly #options: WebhookOptions;
  readonly #stop: AbortSignal;
  readonly #open = new Map<string, Promise<void>>();
  #window = { endsAt: 0, counts: new Map<string, number>() };

  constructor(options: WebhookOptions, stop: AbortSignal) {
    this.#options = options;
    this.#stop = stop;
  }

  /** Rejects unless the endpoint echoes a challenge. A principal's subscriptions to one URL share it. */
  verify(principal: string, target: Target): Promise<void> {
    const key = JSON.stringify([principal, target.url]);
    const open =
      this.#open.get(key) ??
      this.#challenge(principal, target).finally(() => this.#open.delete(key));
    this.#open.set(key, open);
    return open;
  }

  async #challenge(principal: string, target: Target): Promise<void> {
    const refund = this.#charge([
      [`subject ${principal}`, MOST_BY_SUBJECT],
      [`host ${target.url.hostname.replace(/\.$/, '')}`, MOST_TO_HOST],
    ]);
    const challenge = randomBytes(24).toString('base64url');
    const message = messageOf({ type: 'verification', challenge });
    const { failure, status, text = '' } = await post(target, message, this.#options, this.#stop);
    if (!failure && echoes(text, challenge)) return refund();
    const [reason, problem] = status
      ? ['challenge_failed', 'did not echo the challenge']
      : [failure, 'could not be reached. It needs a public address and a valid certificate'];
    throw eventsError('CallbackEndpointError', `The callback URL ${problem}`, { reason });
  }

  #charge(limits: [name: string, most: number][]): () => void {
    const now = Date.now();
    if (now >= this.#window.endsAt) this.#window = { endsAt: now + WINDOW_MS, counts: new Map() };
    const { endsAt, counts } = this.#window;
    if (limits.some(([name, most]) => (counts.get(name) ?? 0) >= most)) {
      const data = { limit: 'verification', retryAfterMs: endsAt - now };
      throw eventsError('ResourceExhausted', 'Too many unanswered challenges', data);
    }
    const add = (more: number) => {
      for (const [name] of limits) counts.set(name, (counts.get(name) ?? 0) + more);
    };
    add(1);
    return () => add(-1);
  }
}

function echoes(text: string, challenge: string): boolean {
  try {
    const { challenge: echo } = JSON.parse(text);
    return typeof echo === 'string' && timingSafeEqual(Buffer.from(echo), Buffer.from(challenge));
  } catch {
    // It is no JSON object, or its echo has another length.
    return false;
  }
}
