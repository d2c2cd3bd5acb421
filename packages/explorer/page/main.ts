import { focusChosen, reloadCatalog, revealChosen } from './catalog.ts';
import { capabilities, listen, stayConnected } from './connection.ts';
import { find } from './dom.ts';
import { currentPlace } from './links.ts';
import { reloadTools, showServer } from './overview.ts';
import { closeSearch, openSearch } from './search.ts';
import { catchUp, closeViewer, openViewer } from './viewer.ts';

let hasConnected = false;
let following = new AbortController();

void stayConnected((server) => {
  showServer(server);
  followLists();
  if (hasConnected) catchUp();
  else showPlace();
  hasConnected = true;
});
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
  const place = currentPlace();
  const isSearch = 'search' in place;
  const isEntry = !isSearch && ('uri' in place || 'template' in place);
  find('hits', HTMLElement).hidden = !isSearch;
  find('viewer', HTMLElement).hidden = !isEntry;
  find('overview', HTMLElement).hidden = isSearch || isEntry;
  find('main', HTMLElement).scrollTop = 0;
  document.body.classList.toggle('has-place', location.hash !== '');
  document.title = 'Resource explorer';

  closeSearch();
  closeViewer();
  // Back at the list, the keyboard goes on from the row that was open.
  if (location.hash === '') focusChosen();
  revealChosen();
  if (isSearch) openSearch(place);
  if (isEntry) openViewer(place);
}

function reloadLists(): void {
  reloadCatalog();
  if (capabilities.tools) void reloadTools();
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
