import type { Resource, ResourceTemplate } from '@mcp-resources/protocol';
import { Unavailable } from './client.ts';
import { find, messageOf } from './dom.ts';
import { inAddress } from './links.ts';
import { Pages } from './pages.ts';
import {
  addressOf,
  type Entry,
  fill,
  holdingStill,
  markChosen,
  moveByKey,
  titleOf,
} from './rows.ts';
import { oneAtATime, RETRY_MS } from './timing.ts';

/** How many rows are added each time that the end of the list comes near. */
const STEP = 200;

const filter = find('filter', HTMLInputElement);
const list = find('list', HTMLElement);
const end = find('list-end', HTMLElement);

const unread = () => ({
  templates: new Pages<ResourceTemplate>('resources/templates/list', 'resourceTemplates'),
  resources: new Pages<Resource>('resources/list', 'resources'),
});

let lists = unread();
let shown: Entry[] = [];
let wanted = STEP;
let hasMore = false;
let filtering = new AbortController();
/** The text of the filter when the rows were last complete. */
let answered: string | undefined;
let retry: ReturnType<typeof setTimeout> | undefined;

/** Tells of each new state of the list, with the event `change`. */
export const catalog = new EventTarget();

/** Lists the server's templates and resources anew, keeping the user's place among them. */
export function reloadCatalog(): void {
  lists = unread();
  void render();
}

/** Finds an entry among those that have been fetched. */
export const entryAt = (address: string) =>
  [...shown, ...lists.templates.items, ...lists.resources.items].find(
    (entry) => addressOf(entry) === address || inAddress(addressOf(entry)) === address,
  );

export const revealChosen = () => markChosen(list)?.scrollIntoView({ block: 'nearest' });

export const focusChosen = () => list.querySelector<HTMLElement>(':checked')?.focus();

const fold = (text: string) => text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();

const render = oneAtATime(async () => {
  const { templates, resources } = lists;
  const { signal } = filtering;
  const { value } = filter;
  const words = fold(value).split(/\s+/);
  const test = (entry: Entry) => {
    const text = fold(`${titleOf(entry)} ${addressOf(entry)}`);
    return words.every((word) => text.includes(word));
  };
  clearTimeout(retry);
  try {
    const count = wanted;
    const someTemplates = await templates.take(Infinity, { test, signal });
    const onWait = (found: Resource[]) => {
      // Rows that answer this filter stay until their successors are complete, or they would jump.
      if (value === answered) return;
      draw(someTemplates, found);
      say(`Looking… ${summary(found.length, resources.items.length)} so far`);
    };
    const someResources = await resources.take(count + 1, { test, signal, onWait });
    if (signal.aborted) return;
    hasMore = someResources.splice(count).length > 0;
    draw(someTemplates, someResources);
    if (answered === undefined) revealChosen();
    answered = value;
    // The server tells of a change to the list when they are back.
    if (resources.failed.size > 0)
      say(`Could not be listed: ${[...resources.failed].join(', ')}`, 'error');
    else say(hasMore ? 'Scroll for more…' : summary(someResources.length, resources.items.length));
  } catch (error) {
    say(messageOf(error), 'error');
    if (error instanceof Unavailable) retry = setTimeout(render, error.retryAfterMs || RETRY_MS);
  }
});

function draw(templates: Entry[], resources: Entry[]): void {
  shown = [...templates, ...resources];
  holdingStill(list, () => {
    fill(find('templates', HTMLElement), templates);
    fill(find('resources', HTMLElement), resources);
    markChosen(list);
  });
  catalog.dispatchEvent(new Event('change'));
}

function summary(matching: number, all: number): string {
  const total = `${all.toLocaleString()} ${all === 1 ? 'resource' : 'resources'}`;
  return matching === all ? total : `${matching.toLocaleString()} of ${total}`;
}

function say(text: string, className = ''): void {
  Object.assign(end, { textContent: text, className });
}

filter.oninput = () => {
  filtering.abort();
  filtering = new AbortController();
  wanted = STEP;
  list.scrollTop = 0;
  say('Looking…');
  void render();
};

list.onscroll = () => {
  if (!hasMore || list.scrollHeight - list.scrollTop > 3 * list.clientHeight) return;
  hasMore = false;
  wanted += STEP;
  void render();
};

list.onkeydown = (event) => moveByKey(list, event);
