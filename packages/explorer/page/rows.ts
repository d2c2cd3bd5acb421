import type { Resource, ResourceTemplate } from '@mcp-resources/protocol';
import { find, make } from './dom.ts';
import { currentPlace, go, inAddress } from './links.ts';

export type Entry = Resource | ResourceTemplate;

export const addressOf = (entry: Entry) => ('uri' in entry ? entry.uri : entry.uriTemplate);
export const titleOf = (entry: Entry) => entry.title ?? entry.name;

/** Brings a group of rows up to date. Those that stay are left alone, and so keep the focus. */
export function fill(group: HTMLElement, entries: Entry[]): void {
  const wanted = new Map(entries.map((entry) => [`${addressOf(entry)} ${titleOf(entry)}`, entry]));
  const kept = new Map<string, HTMLElement>();
  for (const row of group.querySelectorAll('label')) {
    const { key = '' } = row.dataset;
    if (wanted.has(key)) kept.set(key, row);
    else row.remove();
  }
  let next = group.firstChild;
  for (const [key, entry] of wanted) {
    const row = kept.get(key) ?? rowFor(entry, key);
    if (row === next) next = row.nextSibling;
    else group.insertBefore(row, next);
  }
}

// Radio buttons make the whole list one tab stop, with arrow keys for free.
function rowFor(entry: Entry, key: string): HTMLElement {
  const value = addressOf(entry);
  const onclick = () => go({ ['uri' in entry ? 'uri' : 'template']: value });
  const row = make(
    'label',
    {},
    make('input', { type: 'radio', name: 'entry', value, onclick }),
    titleOf(entry),
    make('code', {}, value),
  );
  row.dataset.key = key;
  return row;
}

const STEPS: Record<string, number> = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 };

/** Enter opens a row. Where that takes the list off the screen, the arrows only move the focus. */
export function moveByKey(list: HTMLElement, event: KeyboardEvent): void {
  const row = event.target as HTMLInputElement;
  if (event.key === 'Enter') row.click();
  const step = STEPS[event.key];
  if (!step || event.altKey || getComputedStyle(find('main', HTMLElement)).visibility === 'visible')
    return;
  event.preventDefault();
  const rows = [...list.querySelectorAll('input')];
  rows[rows.indexOf(row) + step]?.focus();
}

/** Marks the row of what the page shows, and returns it. */
export function markChosen(list: HTMLElement): HTMLElement | null {
  const { template, uri } = currentPlace();
  for (const radio of list.querySelectorAll('input')) {
    radio.checked = radio.value === template || inAddress(radio.value) === uri;
  }
  return list.querySelector(':checked');
}

/** Makes a change to a scrolled list, such that the rows in view stay where they are. */
export function holdingStill(list: HTMLElement, change: () => void): void {
  const topOf = (element: Element) => element.getBoundingClientRect().top;
  const rows = list.scrollTop === 0 ? [] : [...list.querySelectorAll('label')];
  const before = rows.map((row) => ({ row, top: topOf(row) }));
  const edge = topOf(list);
  change();
  const anchor = before.find(({ row, top }) => top >= edge && row.isConnected);
  if (anchor) list.scrollTop += topOf(anchor.row) - anchor.top;
}
