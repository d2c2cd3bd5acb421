import { within } from '../base/awaitable.ts';
import type { Report } from '../base/errors.ts';
import type { Timeouts } from '../base/options.ts';
import type { Change, ChangeFeed } from '../dispatch/change-feed.ts';
import type { Values } from '../features/resources/entry.ts';
import type { ResourceRegistry, Route } from '../features/resources/registry.ts';
import { type Topic, TopicIndex, topicKey } from './topic-index.ts';
import type { Watches } from './watch.ts';

interface TopicParts {
  readonly registry: ResourceRegistry;
  readonly feed: ChangeFeed;
  readonly watches: Watches;
  readonly timeouts: Timeouts;
  readonly report: Report;
}

/** The instances that somebody follows. Each runs its resource's `watch` for as long as it is held. */
export class Topics {
  readonly index = new TopicIndex();
  readonly #parts: TopicParts;

  constructor(parts: TopicParts) {
    this.#parts = parts;
  }

  /** The topic of the resource that serves a URI at present, if it is open. */
  at(uri: string): Topic | undefined {
    const route = this.#parts.registry.route(uri);
    return route && this.index.get(route.entry, topicKey(route));
  }

  affectedBy(change: Change): readonly Topic[] {
    const { index } = this;
    if (index.isEmpty || change.type === 'list') return [];
    if (change.type === 'gap') return [...index];
    if (change.type === 'uri') return listOf(this.at(change.uri));
    const entry = this.#parts.registry.get(change.template);
    if (!entry) return [];
    return change.type === 'instance'
      ? listOf(index.get(entry, change.key))
      : index.matching(entry, change.terms, change.orUnset);
  }

  hold(route: Route, params: Values, holder: object): Topic {
    const topic = this.index.open(route, params);
    topic.holders.add(holder);
    return topic;
  }

  release(topic: Topic, holder: object): void {
    if (!topic.holders.delete(holder) || topic.holders.size > 0) return;
    this.index.delete(topic);
    topic.watch?.stop();
  }

  /** Starts the topic's watch unless it runs. After a failure, the next holder tries again. */
  watch(topic: Topic): Promise<void> | undefined {
    const { entry, uri } = topic.route;
    const { definition } = entry;
    if (definition.watch && !topic.watch) {
      topic.watch = this.#parts.watches.start(
        `${entry.key} ${topic.key}`,
        (context) => definition.watch?.(topic.params as never, Object.assign(context, { uri })),
        (tenant) => this.#changed(topic, tenant),
      );
      topic.ready = topic.watch.starting && this.#awaitStart(topic, topic.watch.starting);
    }
    return topic.ready;
  }

  #changed({ route, key }: Topic, tenant?: string): void {
    this.#parts.feed.emit({ type: 'instance', template: route.entry.key, key, tenant });
  }

  /** A watch that never returns, such as a loop, must not keep its subscribers waiting for ever. */
  async #awaitStart(topic: Topic, starting: Promise<void>): Promise<void> {
    const { report, timeouts } = this.#parts;
    starting.catch(() => {
      topic.watch = undefined;
    });
    const isInTime = await within(timeouts.watchStartMs, starting);
    if (!topic.watch?.starting) topic.ready = undefined;
    if (isInTime) return starting;
    // Subscribers may read before the watch can see, so they are told to look again.
    starting.then(() => topic.holders.size > 0 && this.#changed(topic), report);
    report(
      new Error(
        `The watch of ${topic.route.uri} did not return within timeouts.watchStartMs of ${timeouts.watchStartMs}, so its subscribers were accepted without it. A watch returns once it has started.`,
      ),
    );
  }
}

function listOf(topic: Topic | undefined): Topic[] {
  return topic ? [topic] : [];
}
