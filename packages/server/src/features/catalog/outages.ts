import { setLastingAlarm } from '../../base/alarm.ts';
import type { Visibility } from '../../base/auth.ts';
import { DerivedRequest, withDeadline } from '../../dispatch/nested-request.ts';
import type { McpRequest } from '../../dispatch/request.ts';
import type { Services } from '../../dispatch/services.ts';
import type { ListName } from '../delegation/delegate.ts';

const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 30_000;

/** After this long a change is announced regardless. A client that lists again starts the retries anew. */
const LONGEST_MS = 10 * 60_000;

/** A list can fail for one caller alone, so the requests of several are tried. */
const MOST_CALLERS = 8;

/** A template's instances or a delegate's list, as part of a page. */
export interface ListSource {
  /** Tells it apart from the other sources of its list. */
  readonly id: string;
  /** What a caller who may see it is told when it fails. */
  readonly name: string;
  readonly visibleTo: Visibility | undefined;
  isRemoved(): boolean;
}

type Ask = (request: McpRequest) => Promise<unknown>;

/** Asks sources that failed to list again, with back-off, so that clients can be told when one is back. */
export class Outages {
  /** The failed requests by list and source, and within that by subject, oldest first. */
  readonly #failures = new Map<string, Map<string | undefined, [McpRequest, Ask]>>();
  readonly #services: Services;

  constructor(services: Services) {
    this.#services = services;
  }

  add(list: ListName, source: ListSource, request: McpRequest, ask: Ask): void {
    const key = `${list} ${source.id}`;
    const known = this.#failures.get(key);
    const failures = known ?? new Map<string | undefined, [McpRequest, Ask]>();
    this.#failures.set(key, failures.set(request.auth?.subject, [request, ask]));
    if (failures.size > MOST_CALLERS) failures.delete(failures.keys().next().value);
    if (known) return;

    const { feed, bus, closing: signal } = this.#services;
    const giveUpAt = Date.now() + LONGEST_MS;
    const finish = () => {
      this.#failures.delete(key);
      if (signal.aborted || source.isRemoved()) return;
      const kind = list === 'resourceTemplates' ? 'resources' : list;
      feed.listChanged(kind, source.visibleTo);
      // The client that listed here may listen on another replica.
      if (kind === 'resources') void bus.publish('listChanged', {});
    };
    // A source that has its list to itself has no deadline, and a retry that hung would be the last.
    const retry = ([failed, ask]: [McpRequest, Ask]) =>
      withDeadline(new DerivedRequest(failed, true, signal), LAST_RETRY_MS, ask);
    const retryAfter = (ms: number) =>
      setLastingAlarm(ms, () => {
        if (signal.aborted || source.isRemoved() || Date.now() > giveUpAt) return finish();
        const tries = [...failures.values()].map(retry);
        Promise.any(tries).then(finish, () => retryAfter(Math.min(2 * ms, LAST_RETRY_MS)));
      });
    retryAfter(FIRST_RETRY_MS);
  }
}
