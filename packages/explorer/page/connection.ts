import type {
  DiscoverResult,
  ServerCapabilities,
  ServerNotification,
  SubscriptionFilter,
} from '@mcp-resources/protocol';
import { request, Unauthorized, Unavailable } from './client.ts';
import { find, messageOf, tell } from './dom.ts';
import { pause, RETRY_MS } from './timing.ts';
import { askForToken } from './token.ts';

const CHECK_MS = 5000;
const PATIENCE_MS = 4000;

const status = find('status', HTMLElement);
const trouble = find('trouble', HTMLElement);

let checkNow = () => {};

/** What the server could do when it last answered. */
export let capabilities: ServerCapabilities = {};

/**
 * Asks the server who it is every few seconds, since a stream from a server that hangs looks just
 * like a quiet one. Calls `onConnect` at the first answer, and at the first after each outage.
 */
export async function stayConnected(onConnect: (server: DiscoverResult) => void): Promise<void> {
  let isConnected = false;
  for (;;) {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    try {
      const server = await request<DiscoverResult>('server/discover', {}, { signal });
      capabilities = server.capabilities;
      showStatus('Connected');
      if (!isConnected) onConnect(server);
      isConnected = true;
    } catch (error) {
      isConnected = false;
      if (error instanceof Unauthorized) return askForToken(error.message);
      if (signal.aborted) showStatus('No answer', 'The server does not answer.');
      else showStatus('Disconnected', messageOf(error));
      if (error instanceof Unavailable) await pause(error.retryAfterMs);
    }
    await new Promise<void>((resolve) => {
      checkNow = resolve;
      setTimeout(resolve, isConnected ? CHECK_MS : RETRY_MS);
    });
  }
}

function showStatus(state: string, problem?: string): void {
  tell(status, state);
  status.classList.toggle('connected', state === 'Connected');
  tell(trouble, problem ? `${problem.replace(/\.$/, '')}. The page keeps trying.` : '');
}

interface Listener {
  signal: AbortSignal;
  /** The stream has opened, or opened again. Whatever changed before now went unheard. */
  onOpen(): void;
  onChange(): void;
  onLost?(): void;
}

/** Keeps a stream of changes open, through outages. Returns if the server will send none. */
export async function listen(notifications: SubscriptionFilter, listener: Listener): Promise<void> {
  const refusal = new AbortController();
  const signal = AbortSignal.any([listener.signal, refusal.signal]);
  const onNotification = ({ method, params }: ServerNotification) => {
    if (/\/(?:updated|list_changed)$/.test(method)) listener.onChange();
    if (method !== 'notifications/subscriptions/acknowledged') return;
    if (Object.values(params.notifications).flat().some(Boolean)) listener.onOpen();
    else refusal.abort();
  };
  for (;;) {
    try {
      await request('subscriptions/listen', { notifications }, { signal, onNotification });
    } catch (error) {
      if (refusal.signal.aborted) return;
      if (!(error instanceof Unavailable)) throw error;
      await pause(error.retryAfterMs);
    }
    listener.onLost?.();
    checkNow();
    await pause(RETRY_MS);
  }
}
