import {
  ReadResourceResultSchema,
  type Resource,
  type ResourceTemplate,
  type ServerNotification,
} from '@mcp-resources/protocol';
import { request } from './client.ts';
import { figureOf } from './contents.ts';
import { emptyState, errorState, find, make, messageOf } from './dom.ts';
import { fieldsFor } from './fields.ts';

const form = find('form', HTMLFormElement);
const variables = find('variables', HTMLElement);
const address = find('uri', HTMLOutputElement);
const toggle = find('subscribe', HTMLInputElement);
const updates = find('updates', HTMLElement);
const contents = find('contents', HTMLElement);

let reading = new AbortController();
let listening = new AbortController();
let wasRead = false;

form.onsubmit = (event) => {
  event.preventDefault();
  void read();
};
toggle.onchange = () => subscribe(toggle.checked && form.reportValidity());

/** Reads a resource, or shows the form of a template. */
export function open(entry: Resource | ResourceTemplate): void {
  find('welcome', HTMLElement).hidden = true;
  find('viewer', HTMLElement).hidden = false;
  find('name', HTMLElement).textContent = entry.title ?? entry.name;
  find('description', HTMLElement).textContent = entry.description ?? '';

  if ('uri' in entry) {
    variables.replaceChildren();
    pointAt(entry.uri);
    void read();
  } else {
    variables.replaceChildren(...fieldsFor(entry.uriTemplate, pointAt));
  }
}

/** Takes up the subscription again and catches up, or says that it has to wait. */
export function followConnection(connected: boolean): void {
  if (!connected) {
    if (toggle.checked) updates.textContent = 'Updates resume when the server is back.';
  } else if (toggle.checked) subscribe(true);
  else if (wasRead) void read();
}

function pointAt(uri: string): void {
  reading.abort();
  subscribe(false);
  wasRead = false;
  address.value = uri;
  contents.replaceChildren(emptyState('Fill in the variables, and press Enter to read.'));
}

async function read(): Promise<void> {
  reading.abort();
  reading = new AbortController();
  if (!wasRead) contents.replaceChildren(emptyState('Reading…'));
  wasRead = true;
  try {
    const options = { signal: reading.signal, onNotification: showProgress };
    const result = await request('resources/read', { uri: address.value }, options);
    contents.replaceChildren(...ReadResourceResultSchema.parse(result).contents.map(figureOf));
  } catch (error) {
    contents.replaceChildren(errorState(error));
  }
}

function showProgress({ method, params }: ServerNotification): void {
  if (method !== 'notifications/progress') return;
  const bar = make('progress', params.total ? { max: params.total, value: params.progress } : {});
  contents.replaceChildren(emptyState(params.message ?? 'Reading…', bar));
}

function subscribe(on: boolean, reason = ''): void {
  listening.abort();
  listening = new AbortController();
  toggle.checked = on;
  toggle.ariaChecked = String(on);
  updates.textContent = reason;
  if (!on) return;

  let count = 0;
  const onNotification = ({ method, params }: ServerNotification) => {
    if (method === 'notifications/resources/updated') {
      const time = new Date().toLocaleTimeString();
      updates.textContent = `${++count} ${count === 1 ? 'update' : 'updates'}, the last at ${time}`;
    } else if (method === 'notifications/subscriptions/acknowledged') {
      if (!params.notifications.resourceSubscriptions?.length) {
        return subscribe(false, 'The server has no such resource to subscribe to.');
      }
      updates.textContent = 'Subscribed. Waiting for a change…';
    }
    // After the acknowledgment too, so that no change falls between a read and the subscription.
    void read();
  };
  const notifications = { resourceSubscriptions: [address.value] };
  request(
    'subscriptions/listen',
    { notifications },
    { signal: listening.signal, onNotification },
  ).catch((error) => subscribe(false, messageOf(error)));
}
