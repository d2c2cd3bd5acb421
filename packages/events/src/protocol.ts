import { eventsError, invalidParams } from './errors.ts';

export const EXTENSION_ID = 'io.modelcontextprotocol/events';
export const EVENT_NAME = 'resource.updated';

/** What names a subscription. */
export interface Named {
  readonly name: string;
  readonly arguments?: Readonly<Record<string, unknown>> | null;
}

/** What starts one. */
export interface Resuming extends Named {
  readonly cursor?: string | null;
}

const URI = {
  type: 'object',
  properties: { uri: { type: 'string', description: 'The URI of the resource' } },
  required: ['uri'],
};

/** The one event type, as `events/list` gives it. */
export function descriptor(hasWebhooks: boolean): object {
  return {
    name: EVENT_NAME,
    description:
      'Fires when what you read at a URI has changed, come or gone. Several changes may merge into one event, so read the resource to see how it stands.',
    delivery: hasWebhooks ? ['poll', 'push', 'webhook'] : ['poll', 'push'],
    inputSchema: { ...URI, additionalProperties: false },
    payloadSchema: URI,
  };
}

/** The URI that a request is for. The name is checked first, since it decides what the arguments are. */
export function uriOf({ name, arguments: given }: Named): string {
  if (name !== EVENT_NAME)
    throw eventsError('NotFound', `The only event is ${EVENT_NAME}`, { kind: 'event' });
  const { uri, ...others } = given ?? {};
  if (typeof uri !== 'string' || Object.keys(others).length > 0)
    throw invalidParams(`${EVENT_NAME} takes one argument, uri, which is a string`);
  return uri;
}

const text = { type: 'string' };
const integer = (minimum?: number) => ({ type: ['integer', 'null'], minimum });
const object = (properties: object, required: string[] = []) => ({
  type: 'object',
  properties,
  required,
});

const named = { name: text, arguments: { type: ['object', 'null'] } };
const cursor = { type: ['string', 'null'] };
// An event is dated when the change is seen, so none is ever older than maxAgeMs.
const resuming = { ...named, cursor, maxAgeMs: integer(0) };
const target = object({ mode: text, url: text, secret: text }, ['url', 'secret']);

/** The parameters of each method. */
export const PARAMS = {
  list: object({ cursor }),
  poll: object({ ...resuming, maxEvents: integer(1) }, ['name']),
  stream: object({ ...resuming, heartbeatMs: integer() }, ['name']),
  subscribe: object({ ...resuming, delivery: target, ttlMs: integer() }, ['name', 'delivery']),
  unsubscribe: object({ ...named, delivery: object({ url: text }, ['url']) }, ['name', 'delivery']),
};
