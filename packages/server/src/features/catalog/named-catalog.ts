import type { Auth } from '../../base/auth.ts';
import { invalidParams } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { withOutcome } from '../../base/outcome.ts';
import type { ChangeFeed } from '../../dispatch/change-feed.ts';
import { Catalog, type Registered } from './catalog.ts';

/** The tools or the prompts: entries that are found by name, and announce their coming and going. */
export class NamedCatalog<Entry extends Registered> extends Catalog<Entry> {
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

  /** The entry of that name. One that the caller may not know of throws like one that is absent. */
  async authorize(name: string, auth: Auth | undefined): Promise<Entry> {
    const entry = this.get(name);
    if (entry && (await entry.visibleTo?.(auth)) !== false) return entry;
    const unknown = invalidParams(`Unknown ${this.#kind.slice(0, -1)}: ${name}`);
    throw withOutcome(entry ? 'denied' : 'not-found', unknown);
  }
}

/** What a call of a tool or prompt is about, for its `Method`. */
export function nameAndArguments(params: JsonObject): () => unknown {
  const json = JSON.stringify([params.name, params.arguments ?? {}]);
  return () => JSON.parse(json);
}
