import { listen } from './connection.ts';
import { find, messageOf } from './dom.ts';

export const toggle = find('subscribe', HTMLInputElement);
const updates = find('updates', HTMLElement);

let listening = new AbortController();

/** Follows a URI until `unsubscribe`. Calls `read` at a change, and `check` if there may be one. */
export async function subscribe(uri: string, read: () => void, check: () => void): Promise<void> {
  reset(true);
  say('Subscribing…');
  const { signal } = listening;
  let count = 0;

  const problem = await listen(
    { resourceSubscriptions: [uri] },
    {
      signal,
      onOpen: () => {
        say('Subscribed. Waiting for a change…', 'live');
        check();
      },
      onChange: () => {
        const time = new Date().toLocaleTimeString();
        say(`${++count} ${count === 1 ? 'update' : 'updates'}, the last at ${time}`, 'live');
        read();
      },
      onLost: () => say('Updates resume when the server is back.'),
    },
  ).then(() => 'The server refused the subscription.', messageOf);
  if (signal.aborted) return;

  reset(false);
  say(problem, 'failed');
  // A refusal comes with no cause, but a read of the same URI fails with one.
  check();
}

export function unsubscribe(): void {
  reset(false);
  say('');
}

function reset(isOn: boolean): void {
  listening.abort();
  listening = new AbortController();
  toggle.checked = isOn;
  toggle.ariaChecked = String(isOn);
}

function say(text: string, className = ''): void {
  if (updates.textContent !== text) Object.assign(updates, { textContent: text, className });
}
