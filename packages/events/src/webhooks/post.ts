import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { request } from 'node:https';
import { Webhook } from 'standardwebhooks';
import type { WebhookOptions } from '../options.ts';
import { guardedLookup } from './guard.ts';

const TIMEOUT_MS = 5000;
/** Only the echo of a challenge is ever read. */
const MOST_REPLY_BYTES = 4096;

/** All that a client may learn of why a delivery failed. */
export type Failure =
  'connection_refused' | 'timeout' | 'tls_error' | 'http_4xx' | 'http_5xx' | 'challenge_failed';

/** Where a subscription delivers. It signs with each of its secrets. */
export interface Target {
  readonly id: string;
  readonly url: URL;
  readonly secrets: readonly string[];
}

/** A body, and the id that it keeps through its retries. */
export interface Message {
  readonly id: string;
  readonly body: string;
}

/** An endpoint's reply, or why there was none. */
export interface Reply {
  readonly failure?: Failure;
  readonly status?: number;
  readonly text?: string;
}

/** An event, or with `type` a control envelope. */
export function messageOf(body: object): Message {
  const kind = 'type' in body ? `${body.type}_` : '';
  return { id: `msg_${kind}${randomBytes(16).toString('hex')}`, body: JSON.stringify(body) };
}

/** One signed POST, on a connection of its own to a checked address. It follows no redirect, and never rejects. */
export async function post(
  { id, url, secrets }: Target,
  message: Message,
  options: WebhookOptions,
  stop: AbortSignal,
): Promise<Reply> {
  const now = new Date();
  const signatures = secrets.map((key) => new Webhook(key).sign(message.id, now, message.body));
  const headers = {
    'content-type': 'application/json',
    'webhook-id': message.id,
    'webhook-timestamp': Math.floor(now.getTime() / 1000),
    'webhook-signature': signatures.join(' '),
    'x-mcp-subscription-id': id,
  };
  const controller = new AbortController();
  const { signal } = controller;
  const abort = () => controller.abort();
  const timer = setTimeout(abort, TIMEOUT_MS);
  stop.addEventListener('abort', abort);
  let isShakingHands = false;
  try {
    stop.throwIfAborted();
    const lookup = guardedLookup(url, options);
    const { ca } = options;
    const sending = request(url, { method: 'POST', headers, agent: false, lookup, ca, signal });
    sending.on('error', () => {});
    sending.on('socket', (socket) => {
      socket.once('connect', () => (isShakingHands = true));
      socket.once('secureConnect', () => (isShakingHands = false));
    });
    const [response] = await once(sending.end(message.body), 'response', { signal });
    return await replyOf(response);
  } catch {
    if (signal.aborted) return { failure: 'timeout' };
    // A refused address looks like a closed port, so that nobody can map the network's names.
    return { failure: isShakingHands ? 'tls_error' : 'connection_refused' };
  } finally {
    clearTimeout(timer);
    stop.removeEventListener('abort', abort);
    abort();
  }
}

async function replyOf(response: IncomingMessage): Promise<Reply> {
  const { statusCode: status = 0 } = response;
  response.on('error', () => {});
  // The specification has no category for a redirect.
  if (status < 200 || status > 299)
    return { status, failure: status < 500 ? 'http_4xx' : 'http_5xx' };
  let text = '';
  try {
    for await (const chunk of response.setEncoding('utf8')) {
      text += chunk;
      if (text.length > MOST_REPLY_BYTES) break;
    }
  } catch {
    // The status alone accepts an event, and half an echo fails its challenge.
  }
  return { status, text };
}
