import { uriProblem } from '@mcp-resources/protocol/wire';
import { attempt } from '../base/awaitable.ts';
import { outcomeOf, refuseParams } from '../base/errors.ts';
import { overLimit } from '../base/quota.ts';
import type { Origin } from '../dispatch/request.ts';
import { Groups } from '../features/catalog/groups.ts';
import type { Follows } from '../features/view/view.ts';
import { Subscriber, type SubscriberParts } from './subscriber.ts';

const ignore = () => {};

/** A source's refusal of a subscription that would never be told. It denies nothing. */
const isUnwatched = (error: unknown) => Object(error).data?.reason === 'unwatched';

/** Subscriptions for the caller's view: each is a subscriber whose output is a function. */
export function createFollows(parts: SubscriberParts): Follows {
  const { limits, subscriptions, delegates } = parts;
  /** Those that each connection or session has. */
  const open = new Groups<Subscriber, Origin['place']>();

  return {
    async follow(uri, send, request) {
      const { auth, origin } = request;
      refuseParams(uriProblem(uri, limits));
      const subscriber = new Subscriber(parts, auth, origin);
      open.add(origin.place, subscriber);
      const stop = () => {
        open.delete(origin.place, subscriber);
        subscriber.close();
      };
      try {
        if (open.get(origin.place).size > limits.subscriptions)
          throw overLimit(limits, 'subscriptions');
        await subscriber
          .subscribe(uri)
          .catch((error) => isUnwatched(error) || Promise.reject(error));
      } catch (error) {
        stop();
        throw error;
      }
      subscriber.attach({
        full: false,
        isEnding: false,
        sizeError: () => undefined,
        waitForDrain: ignore,
        stopWaiting: ignore,
        get auth() {
          return request.auth;
        },
        send: () => void attempt(send, parts.report),
        offer: ignore,
      });
      const [subscription] = subscriber.subscriptions.values();
      return {
        stop,
        get isWatched() {
          const { watch, topic, delegated } = subscription ?? {};
          return watch?.isLive === true && (topic ?? delegated?.delegate.watch) !== undefined;
        },
      };
    },

    async mayFollow(uri, { auth, origin }) {
      try {
        refuseParams(uriProblem(uri, limits));
        if (await subscriptions.authorize(uri, auth)) return true;
        const { signal } = new AbortController();
        return (await delegates.find('resources', uri, { auth, origin, signal })) !== undefined;
      } catch (error) {
        if (isUnwatched(error)) return true;
        if (['denied', 'not-found', 'invalid'].includes(outcomeOf(error))) return false;
        throw error;
      }
    },
  };
}
