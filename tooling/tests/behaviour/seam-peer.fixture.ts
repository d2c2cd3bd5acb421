import { setImmediate } from 'node:timers/promises';
import { initializeParams, requestMessage } from './raw-peer.fixture.ts';
import { MODERN } from './schemas.fixture.ts';
import { Wire } from './wire.fixture.ts';

export const ERAS = { modern: MODERN, legacy: '2025-11-25' };

/** With no transport in between, the server has done all that it can after one turn of the event loop. */
export const settled = () => setImmediate();

/** A client on the transport seam itself, whose channel has only as much room as the test gives it. */
export function connectAtSeam(server, revision: string, auth?, wire = new Wire()) {
  let room = Number.POSITIVE_INFINITY;
  let requests = 0;
  let told = 0;
  const channel = {
    send(json: string) {
      wire.receive(json);
      return --room > 0;
    },
    close() {},
  };
  const link = server.endpoint.connect(channel, { auth });

  function send(message) {
    wire.send(message);
    link.receive(JSON.stringify(message));
  }
  function begin(method: string, params?) {
    send(requestMessage(revision, ++requests, method, params));
    return requests;
  }
  if (revision !== MODERN) begin('initialize', initializeParams(revision));

  return {
    wire,
    channel,
    begin,
    vanish: () => link.abort(),
    cancel: (requestId) =>
      send({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } }),

    /** Subscribes, and follows the list of resources. */
    subscribe(...uris: string[]) {
      if (revision !== MODERN) return uris.map((uri) => begin('resources/subscribe', { uri }));
      return [
        begin('subscriptions/listen', {
          notifications: { resourceSubscriptions: uris, resourcesListChanged: true },
        }),
      ];
    },

    /** The channel reports itself full with the last of this many more messages. */
    makeRoom(messages: number) {
      room = messages;
      link.resume();
    },

    /** The messages since the last call. */
    news() {
      const news = wire.received.slice(told);
      told += news.length;
      return news;
    },
  };
}
