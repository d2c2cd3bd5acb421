import { focusChosen, reloadCatalog, revealChosen } from './catalog.ts';
import { listen, stayConnected } from './connection.ts';
import { find } from './dom.ts';
import { currentPlace, type Place } from './links.ts';
import { reloadTools, showServer } from './overview.ts';
import { closeSearch, openSearch } from './search.ts';
import { openSql } from './sql.ts';
import { catchUp, closeViewer, openViewer } from './viewer.ts';

const VIEWS = ['overview', 'hits', 'sql', 'viewer'] as const;

let hasConnected = false;
let following = new AbortController();

void stayConnected((server) => {
  showServer(server);
  followLists();
  if (hasConnected) catchUp();
  else showPlace();
  hasConnected = true;
});
history.scrollRestoration = 'manual';
addEventListener('hashchange', showPlace);
// A browser opens six connections to a server, so tabs out of sight must not hold one each.
document.addEventListener('visibilitychange', () => {
  if (document.hidden) following.abort();
  else if (hasConnected) {
    followLists();
    catchUp();
  }
});

/** Shows what the address names. */
function showPlace(): void {
  closeSearch();
  closeViewer();
  const place = currentPlace();
  const view = viewFor(place);
  for (const id of VIEWS) find(id, HTMLElement).hidden = id !== view;
  find('main', HTMLElement).scrollTop = 0;
  document.body.classList.toggle('has-place', location.hash !== '');
  document.title = 'Resource explorer';

  // Back at the list, the keyboard goes on from the row that was open.
  if (location.hash === '') focusChosen();
  revealChosen();
  if (view === 'hits') openSearch(place);
  if (view === 'sql') openSql(place);
  if (view === 'viewer') openViewer(place);
}

function viewFor(place: Place): (typeof VIEWS)[number] {
  if ('search' in place) return 'hits';
  if ('sql' in place) return 'sql';
  return 'uri' in place || 'template' in place ? 'viewer' : 'overview';
}

function reloadLists(): void {
  reloadCatalog();
  void reloadTools();
}

function followLists(): void {
  following.abort();
  following = new AbortController();
  // A stream may take a second to open, which is too long to wait for the list.
  reloadLists();
  if (document.hidden) return;

  let wasLost = false;
  const listener = {
    signal: following.signal,
    onChange: reloadLists,
    onLost: () => {
      wasLost = true;
    },
    onOpen: () => {
      reloadLists();
      if (wasLost) catchUp();
    },
  };
  // Without the stream the lists stand still. What is wrong with the server shows in the header.
  listen({ resourcesListChanged: true, toolsListChanged: true }, listener).catch(() => {});
}
