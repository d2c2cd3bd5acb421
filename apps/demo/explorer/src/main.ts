import './no-eval.ts';
import { loadCatalog } from './catalog.ts';
import { connect, request } from './client.ts';
import { find, messageOf } from './dom.ts';
import { followConnection } from './viewer.ts';

const OFFLINE =
  'The server cannot be reached, and the page keeps trying. ' +
  'If the demo runs with --auth, open one of the links that it printed.';

const status = find('status', HTMLElement);
const trouble = find('trouble', HTMLElement);

function showTrouble(problem: unknown): void {
  const message = messageOf(problem);
  // Writing the same alert at every retry would have a screen reader repeat it.
  if (trouble.textContent !== message) trouble.textContent = message;
  trouble.hidden = message === '';
}

function onConnectionChange(connected: boolean): void {
  status.textContent = connected ? 'Connected over WebSocket' : 'Disconnected';
  status.classList.toggle('connected', connected);
  showTrouble(connected ? '' : OFFLINE);
  followConnection(connected);
  if (!connected) return;

  // The acknowledgment loads the lists for the first time, and each change loads them again.
  request(
    'subscriptions/listen',
    { notifications: { resourcesListChanged: true } },
    { onNotification: () => loadCatalog().catch(showTrouble) },
  ).catch(showTrouble);
}

// The token is in the fragment, which a browser never sends to a server or its logs.
addEventListener('hashchange', () => location.reload());
try {
  connect(new URLSearchParams(location.hash.slice(1)).get('token'), onConnectionChange);
} catch {
  status.textContent = 'Disconnected';
  showTrouble('The token in the address has characters that a WebSocket cannot carry.');
}
