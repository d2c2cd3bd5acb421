import { catalog, entryAt } from './catalog.ts';
import { emptyState, errorState, find } from './dom.ts';
import { fieldsFor, hasValues } from './fields.ts';
import { go, type Place, remember } from './links.ts';
import { Reading } from './reading.ts';
import { titleOf } from './rows.ts';
import { subscribe, toggle, unsubscribe } from './subscription.ts';
import { unescaped } from './values.ts';

const form = find('form', HTMLFormElement);
const variables = find('variables', HTMLElement);
const address = find('uri', HTMLInputElement);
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
  form.noValidate = false;
  address.defaultValue = uri;
  address.value = uri;
  contents.replaceChildren(emptyState('Fill in the variables, and press Enter to read.'));
}

function read(): void {
  reading ??= new Reading(address.defaultValue, place ?? {});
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
  // What the list has not reached, or does not hold, goes by the path in its URI.
  const path = key.replace(/^[^/]*\/\/[^/]*\/(?=[^?])|(?<!\{)\?.*/gs, '');
  const name = entry ? titleOf(entry) : unescaped(path).slice(-200);
  document.title = name;
  find('name', HTMLElement).textContent = name;
  find('description', HTMLElement).textContent = entry?.description ?? '';
}

catalog.addEventListener('change', showName);

const isEdited = () => address.value !== address.defaultValue;

// A URI that is typed whole needs no variables.
address.oninput = () => {
  form.noValidate = isEdited();
};

form.onsubmit = (event) => {
  event.preventDefault();
  if (isEdited()) return go({ uri: address.value.trim() });
  if (place) remember(place);
  stopReading();
  read();
};

toggle.onchange = () => {
  if (!toggle.checked || !(isEdited() || form.reportValidity())) return unsubscribe();
  if (isEdited()) go({ uri: address.value.trim() });
  if (place) remember(place);
  void subscribe(address.value, read, readUnlessDemanding);
};
