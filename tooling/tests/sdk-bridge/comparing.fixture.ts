import { isDeepStrictEqual } from 'node:util';
import { connectClient } from '../behaviour/clients.fixture.ts';

export const ANSWERS = {
  elicitation: () => ({ action: 'accept', content: { name: 'Ann' } }),
  sampling: () => ({ role: 'assistant', model: 'test', content: { type: 'text', text: 'Hello' } }),
  roots: () => ({ roots: [{ uri: 'file:///work', name: 'Work' }] }),
};

/** Connects an official client to a server that runs alone, with a record of what that sends. */
export async function connectAlone(kind, transport, answers?) {
  const wire = { received: [] };
  let onmessage: unknown;
  Object.defineProperty(transport, 'onmessage', {
    get: () => onmessage,
    set(handler) {
      onmessage = (message, extra) => {
        if (wire.received.at(-1) !== message) wire.received.push(message);
        handler?.(message, extra);
      };
    },
  });
  return connectClient(kind, { transport, wire }, answers);
}

/** The answer to each request, as JSON, without the name of the server and the time of day. */
export async function answersTo(requests, { ask }, leaveOut = []) {
  const answers = {};
  for (const [method, params] of requests) {
    const json = JSON.stringify(await ask(method, params), (key, value) => {
      if (key === 'io.modelcontextprotocol/serverInfo' || leaveOut.includes(key)) return undefined;
      if (key === 'blob') return atob(value).replace(TIME, '');
      return typeof value === 'string' ? value.replace(TIME, '') : value;
    });
    answers[`${method} ${JSON.stringify(params)}`] = JSON.parse(json, (key, value) =>
      key === '_meta' && isDeepStrictEqual(value, {}) ? undefined : value,
    );
  }
  return answers;
}

const TIME = /\d+:\d\d:\d\d(\s[AP]M)?/g;

export const call = (name, input = {}, rest = {}) => [
  'tools/call',
  { name, arguments: input, ...rest },
];

/** The parameters of each notification of one kind that a client has had. */
export const told = ({ wire }, method) =>
  wire.received
    .filter((message) => message.method === `notifications/${method}`)
    .map(({ params }) => params);

/** Follows the lists and some URIs, in the way of the client's era. */
export async function follow({ client }, isModern, uris = []) {
  const lists = { toolsListChanged: true, resourcesListChanged: true };
  if (isModern) await client.listen({ ...lists, resourceSubscriptions: uris });
  else for (const uri of uris) await client.subscribeResource({ uri });
}
