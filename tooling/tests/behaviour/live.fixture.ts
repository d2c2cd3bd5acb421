import { setImmediate } from 'node:timers/promises';
import { expect } from 'vitest';
import { eventually } from './waiting.fixture.ts';
import { SUBSCRIPTION_ID } from './wire.fixture.ts';

/** Each stream also subscribes to its client's fence. Once that update is there, all earlier ones are. */
const isFence = (uri: string) => uri.startsWith('fence://');

export const resource = (definition = {}) => ({ name: 'Live', read: () => 'text', ...definition });

/** A watch that keeps a record of itself. */
export function recordedWatch() {
  const log: string[] = [];
  const running = new Map();
  const watch = (params, context) => {
    log.push(`start ${context.uri}`);
    running.set(context.uri, { params, ...context });
    return () => {
      log.push(`stop ${context.uri}`);
      running.delete(context.uri);
    };
  };
  return { watch, log, running };
}

/** Starts a server whose clients subscribe, and tell what they heard, in one way on both eras. */
export async function startLive({ start, isModern }, options = {}) {
  /** What `onSubscribe` and `onUnsubscribe` saw, as `+ann live://a` and `-ann live://a`. */
  const observed: string[] = [];
  const observer =
    (sign: string) =>
    ({ uri, auth }) =>
      isFence(uri) || observed.push(`${sign}${auth?.subject} ${uri}`);
  const stage = await start({
    onSubscribe: observer('+'),
    onUnsubscribe: observer('-'),
    ...options,
  });
  stage.server.resource('fence://{client}', resource());
  let clients = 0;

  async function join(name = 'ann') {
    const user = await stage.connect(name);
    const { client, wire } = user;
    /** The subscription ids of the open streams. A legacy client has one stream, without an id. */
    const streams = new Set();
    const fence = `fence://${++clients}`;
    let told = 0;
    if (!isModern) {
      await client.subscribeResource({ uri: fence });
      streams.add(undefined);
    }

    async function listen(uris: string[], filter = {}) {
      const opening = client.listen({ ...filter, resourceSubscriptions: [...uris, fence] });
      const { id } = wire.sent.at(-1);
      const stream = await opening;
      streams.add(id);
      return {
        accepted: stream.honoredFilter.resourceSubscriptions.filter((uri) => uri !== fence),
        close: () => streams.delete(id) && stream.close(),
      };
    }

    async function subscribeEach(uris: string[]) {
      const accepted = [];
      for (const uri of uris) {
        if ((await user.ask('resources/subscribe', { uri })).result) accepted.push(uri);
      }
      const close = () => Promise.all(accepted.map((uri) => client.unsubscribeResource({ uri })));
      return { accepted, close };
    }

    return {
      ...user,
      async subscribe(...uris: string[]) {
        const { accepted, close } = await (isModern ? listen(uris) : subscribeEach(uris));
        async function unsubscribe() {
          const earlier = observed.length;
          await close();
          // A modern client's cancellation has no answer to wait for.
          await eventually(() =>
            expect(observed.slice(earlier)).toContain(`-${name} ${accepted[0]}`),
          );
        }
        return { accepted, unsubscribe };
      },

      /** A legacy client hears of list changes unasked. */
      async followLists() {
        const all = {
          resourcesListChanged: true,
          toolsListChanged: true,
          promptsListChanged: true,
        };
        if (isModern) await listen([], all);
      },

      /** Waits for the announcement of a list change, which may be held back for a moment. */
      untilListChanges: (list = 'resources') =>
        wire.until(() =>
          wire.received
            .slice(told)
            .some(({ method }) => method === `notifications/${list}/list_changed`),
        ),

      /** The URI of each update since the last call. With `lists`, the name of each changed list too. */
      async heard({ lists = false } = {}) {
        await setImmediate();
        const earlier = wire.received.length;
        await stage.server.forAll().notifyUpdated(fence);
        const hasPassed = (id) =>
          wire.received
            .slice(earlier)
            .some(({ params }) => params?.uri === fence && params._meta?.[SUBSCRIPTION_ID] === id);
        await wire.until(() => [...streams].every(hasPassed));

        const news = wire.received.slice(told);
        told = wire.received.length;
        return news.flatMap(({ method, params }) => {
          if (method === 'notifications/resources/updated')
            return params.uri === fence ? [] : params.uri;
          return lists && method?.endsWith('/list_changed') ? method.split('/')[1] : [];
        });
      },
    };
  }

  return { ...stage, observed, join };
}
