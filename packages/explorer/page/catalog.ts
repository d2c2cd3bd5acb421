import type { Resource, ResourceTemplate } from '@mcp-resources/protocol';
import { find, messageOf } from './dom.ts';
import { Pages } from './pages.ts';
import { addressOf, type Entry, fill, holdingStill, markChosen, titleOf } from './rows.ts';
import { oneAtATime } from './timing.ts';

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
    (entry) => addressOf(entry) === address,
  );

export const revealChosen = () => markChosen(list)?.scrollIntoView({ block: 'nearest' });

const fold = (text: string) => text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();

const render = oneAtATime(async () => {
  const { templates, resources } = lists;
  const { signal } = filtering;
  const words = fold(filter.value).split(/\s+/);
  const matches = (entry: Entry) => {
    const text = fold(`${titleOf(entry)} ${addressOf(entry)}`);
    return words.every((word) => text.includes(word));
  };
  try {
    const count = wanted;
    const [someTemplates, someResources] = await Promise.all([
      templates.take(Infinity, matches, signal),
      resources.take(count + 1, matches, signal),
    ]);
    if (signal.aborted) return;
    const isFirst = shown.length === 0;
    hasMore = someResources.splice(count).length > 0;
    shown = [...someTemplates, ...someResources];
    holdingStill(list, () => {
      fill(find('templates', HTMLElement), someTemplates);
      fill(find('resources', HTMLElement), someResources);
      markChosen(list);
    });
    if (isFirst) revealChosen();
    say(hasMore ? 'Scroll for more…' : summary(someResources.length, resources.items.length));
    catalog.dispatchEvent(new Event('change'));
  } catch (error) {
    say(messageOf(error), 'error');
  }
});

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
