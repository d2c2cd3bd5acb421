import { connectInMemory } from '@mcp-resources/server/testing';
import { expect, onTestFinished, vi } from 'vitest';
import { uriOf } from './folder.fixture.ts';

export const LIST = 'the list';

/** Subscribes to paths and to the list. `heard` collects what the notifications name. */
export async function listen(server, paths, resourcesListChanged = true) {
  const client = connectInMemory(server);
  const heard = [];
  await new Promise((resolve, reject) => {
    client.onmessage = ({ method, params }) => {
      if (method === 'notifications/subscriptions/acknowledged') resolve();
      if (method === 'notifications/resources/list_changed') heard.push(LIST);
      if (method === 'notifications/resources/updated') {
        heard.push(paths.find((path) => uriOf(path) === params.uri));
      }
    };
    const notifications = { resourceSubscriptions: paths.map(uriOf), resourcesListChanged };
    client.request('subscriptions/listen', { notifications }).catch(reject);
  });
  /** Makes a change, waits until all the `expected` are heard, and gives all that was heard. */
  const after = async (change, ...expected) => {
    heard.length = 0;
    await change();
    await until(() => expect(heard).toEqual(expect.arrayContaining(expected)));
    return [...heard];
  };
  return { heard, after, close: () => client.close() };
}

export const until = (check) => vi.waitFor(check, { timeout: 20_000, interval: 5 });

/** An `onStop` for a context that is made by hand. */
export const untilTestEnds = (stop) => onTestFinished(() => stop());
