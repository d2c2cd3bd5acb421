import { createServer, type ServerResponse } from 'node:http';
import { listenOnLoopback } from '../servers/control.ts';
import { answer, type Incoming } from '../servers/floor.ts';
import { SUBSCRIPTION_ID } from '../workload.ts';

const subscribers = new Map<string, Map<ServerResponse, Incoming['id']>>();

/** Serialises an event once, leaving only the subscription's id to fill in. */
function eventFor(method: string, params: object): (id: Incoming['id']) => string {
  const open = JSON.stringify({ jsonrpc: '2.0', method, params }).slice(0, -2);
  const head = `data: ${open},"_meta":{"${SUBSCRIPTION_ID}":`;
  return (id) => `${head}${id}}}}\n\n`;
}

function listen({ id, params: { notifications } }: Incoming, response: ServerResponse): void {
  const [uri] = notifications.resourceSubscriptions;
  const streams = subscribers.get(uri) ?? new Map();
  subscribers.set(uri, streams.set(response, id));
  response.on('close', () => streams.delete(response));
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.write(eventFor('notifications/subscriptions/acknowledged', { notifications })(id));
}

function notify(uri: string): void {
  const event = eventFor('notifications/resources/updated', { uri });
  for (const [response, id] of subscribers.get(uri) ?? []) response.write(event(id));
}

function serve(message: Incoming, response: ServerResponse): void {
  const text = answer(message) ?? '';
  // Node would copy a long string once more, to join it to the head.
  const reply = text.length > 65_536 ? Buffer.from(text) : text;
  response.writeHead(reply ? 200 : 202, {
    'content-type': 'application/json',
    'content-length': Buffer.byteLength(reply),
  });
  response.end(reply);
}

const server = createServer((request, response) => {
  let body = '';
  request.on('data', (chunk: Buffer) => {
    body += chunk.toString();
  });
  request.on('end', () => {
    const message: Incoming = JSON.parse(body);
    if (message.method === 'subscriptions/listen') listen(message, response);
    else serve(message, response);
  });
});
listenOnLoopback(server, { notify });
