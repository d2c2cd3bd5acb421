import { catalog, entryAt } from './catalog.ts';
import { emptyState, errorState, find } from './dom.ts';
import { fieldsFor, hasValues } from './fields.ts';
import { type Place, remember } from './links.ts';
import { Reading } from './reading.ts';
import { titleOf } from './rows.ts';
import { subscribe, toggle, unsubscribe } from './subscription.ts';

const form = find('form', HTMLFormElement);
const variables = find('variables', HTMLElement);
const address = find('uri', HTMLOutputElement);
const contents = find('contents', HTMLElement);

/** The place that the form stands for, with what has been typed into it. */
let place: Place | undefined;
let reading: Reading | undefined;

/** Reads a resource, or shows the form of a template. */
export function openViewer(target: Place): void {
  const { template, uri = '' } = target;
  pointAt(uri, target);
  showName();
  variables.replaceChildren();
  try {
    if (template !== undefined) variables.append(...fieldsFor(template, target, pointAt));
    if (template === undefined || hasValues(target)) read();
  } catch (error) {
    contents.replaceChildren(errorState(error));
  }
}

export function closeViewer(): void {
  pointAt('', undefined);
}

/** Reads again, after a time in which the server may have changed or restarted. */
export function catchUp(): void {
  if (reading) readUnlessDemanding();
}

function pointAt(uri: string, target: Place | undefined): void {
  unsubscribe();
  stopReading();
  place = target;
  address.value = uri;
  contents.replaceChildren(emptyState('Fill in the variables, and press Enter to read.'));
}

function read(): void {
  const line = Number(place?.line);
  reading ??= new Reading(address.value, line >= 1 ? line : undefined);
  void reading.read();
}

function readUnlessDemanding(): void {
  if (!reading?.isDemanding) read();
}

function stopReading(): void {
  reading?.stop();
  reading = undefined;
}

function showName(): void {
  const key = place?.template ?? place?.uri;
  if (key === undefined) return;
  const entry = entryAt(key);
  // What the list has not reached, or does not hold, goes by the end of its URI.
  const name = entry ? titleOf(entry) : (/[^/]+\/?$/.exec(key.slice(-200))?.[0] ?? key);
  document.title = name;
  find('name', HTMLElement).textContent = name;
  find('description', HTMLElement).textContent = entry?.description ?? '';
}

catalog.addEventListener('change', showName);

form.onsubmit = (event) => {
  event.preventDefault();
  if (place) remember(place);
  stopReading();
  read();
};

toggle.onchange = () => {
  if (!toggle.checked || !form.reportValidity()) return unsubscribe();
  if (place) remember(place);
  void subscribe(address.value, read, readUnlessDemanding);
};
