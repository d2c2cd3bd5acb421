import { explain, type Validate } from '@mcp-resources/schema';
import type { Visibility } from '../../base/auth.ts';
import { invalidParams, withOutcome } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import type { ChangeFeed } from '../../dispatch/change-feed.ts';
import type { Owner } from '../../dispatch/middleware.ts';
import { type McpRequest, throwIfAborted } from '../../dispatch/request.ts';

/** A registered resource, tool or prompt. */
export interface Registered {
  /** Its template or name, which is the same on every replica. */
  readonly key: string;
  /** Present when it has an access rule. */
  readonly visibleTo: Visibility | undefined;
  /** Whether it suggests values. */
  readonly completes?: boolean;
}

export interface Place<Entry> {
  readonly entry: Entry;
  readonly rank: number;
  /** How often the key was registered before, which tells a cursor's entry from its successor. */
  readonly generation: number;
}

const REMEMBERED_REMOVALS = 10_000;

/** Entries in registration order, where a walk can resume after any of them, even a removed one. */
export class Catalog<Entry extends Registered> {
  readonly #ordered: Place<Entry>[] = [];
  readonly #byKey = new Map<string, Place<Entry>>();
  /** Where removed entries stood, by generation and key, oldest first. */
  readonly #removed = new Map<string, Place<Registered>>();
  readonly #lastRemoved = new Map<string, Place<Registered>>();
  #added = 0;
  #guarded = 0;
  #completing = 0;

  get size(): number {
    return this.#ordered.length;
  }

  /** Whether any entry suggests values. */
  get completes(): boolean {
    return this.#completing > 0;
  }

  /** Whether any entry has an access rule. */
  get guarded(): boolean {
    return this.#guarded > 0;
  }

  get entries(): Entry[] {
    return this.#ordered.map(({ entry }) => entry);
  }

  get(key: string): Entry | undefined {
    return this.#byKey.get(key)?.entry;
  }

  add(entry: Entry): void {
    const generation = (this.#lastRemoved.get(entry.key)?.generation ?? -1) + 1;
    const place = { entry, rank: ++this.#added, generation };
    this.#ordered.push(place);
    this.#byKey.set(entry.key, place);
    if (entry.visibleTo) this.#guarded++;
    if (entry.completes) this.#completing++;
  }

  remove(key: string): Entry | undefined {
    const place = this.#byKey.get(key);
    if (!place) return undefined;
    const { visibleTo } = place.entry;
    this.#ordered.splice(this.#indexFrom(place.rank), 1);
    this.#byKey.delete(key);
    if (visibleTo) this.#guarded--;
    if (place.entry.completes) this.#completing--;

    this.#remember({ ...place, entry: { key, visibleTo } });
    return place.entry;
  }

  /** Where the entry that a cursor names is, or was. Another replica may count generations differently. */
  locate(key: string, generation: number): Place<Registered> | undefined {
    return (
      this.#removed.get(`${generation} ${key}`) ??
      this.#byKey.get(key) ??
      this.#lastRemoved.get(key)
    );
  }

  /** The first entry of that rank or later. */
  from(rank: number): Place<Entry> | undefined {
    return this.#ordered[this.#indexFrom(rank)];
  }

  #remember(place: Place<Registered>): void {
    this.#removed.set(`${place.generation} ${place.entry.key}`, place);
    this.#lastRemoved.set(place.entry.key, place);
    if (this.#removed.size <= REMEMBERED_REMOVALS) return;
    const [name, oldest] = this.#removed.entries().next().value as [string, Place<Registered>];
    this.#removed.delete(name);
    if (this.#lastRemoved.get(oldest.entry.key) === oldest)
      this.#lastRemoved.delete(oldest.entry.key);
  }

  #indexFrom(rank: number): number {
    let low = 0;
    let high = this.#ordered.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#ordered[middle] as Place<Entry>).rank < rank) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

/** What a tool and a prompt have in common. */
export interface Named extends Registered {
  readonly owner: Owner | undefined;
  readonly timeoutMs: number | undefined;
  readonly validate: Validate;
}

/** The tools or the prompts: entries that are found by name, and announce their coming and going. */
export class NamedCatalog<Entry extends Named> extends Catalog<Entry> {
  readonly #kind: 'tools' | 'prompts';
  readonly #feed: ChangeFeed;
  #wasAnnounced = false;

  constructor(kind: 'tools' | 'prompts', feed: ChangeFeed) {
    super();
    this.#kind = kind;
    this.#feed = feed;
    feed.read((change) => {
      this.#wasAnnounced ||= change.type === 'list' && change.kind === kind;
    });
  }

  /** Once offered, always offered: a client that was told of tools may list them after the last has gone. */
  readonly isOffered = (): boolean => this.#wasAnnounced;

  override add(entry: Entry): void {
    super.add(entry);
    this.#feed.listChanged(this.#kind, entry.visibleTo);
  }

  override remove(name: string): Entry | undefined {
    const entry = super.remove(name);
    if (entry) this.#feed.listChanged(this.#kind, entry.visibleTo);
    return entry;
  }

  /**
   * The entry of that name, whose deadline then holds for the request. One that the caller may not know
   * of throws like one that is absent.
   */
  async authorize(name: string, request: McpRequest): Promise<Entry> {
    const entry = this.get(name);
    if (entry && (await entry.visibleTo?.(request.auth)) !== false) {
      request.limitTime(entry.timeoutMs);
      return entry;
    }
    const unknown = invalidParams(`Unknown ${this.#kind.slice(0, -1)}: ${name}`);
    throw withOutcome(entry ? 'denied' : 'not-found', unknown);
  }
}

/** What a call of a tool or prompt is about, for its `Method`. */
export function nameAndArguments(params: JsonObject): () => unknown {
  const json = JSON.stringify([params.name, params.arguments ?? {}]);
  return () => JSON.parse(json);
}

/** What the handler of a tool or prompt gets for a client's arguments. Bad ones throw -32602. */
export async function validArguments(
  entry: Named,
  input: object,
  request: McpRequest,
): Promise<unknown> {
  const checked = await entry.validate(input);
  if (checked.issues)
    throw invalidParams(`Invalid arguments for ${entry.key}: ${explain(checked.issues)}`);
  throwIfAborted(request);
  return checked.value;
}
