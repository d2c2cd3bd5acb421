import { ErrorCode, type ListName, ResourceError } from '@mcp-resources/server';
import { type Call, type Fields, isUnhandled } from './link.ts';

/** The method of each list, and the field that names an item in it. */
export const LISTS = {
  tools: { method: 'tools/list', key: 'name' },
  prompts: { method: 'prompts/list', key: 'name' },
  resources: { method: 'resources/list', key: 'uri' },
  resourceTemplates: { method: 'resources/templates/list', key: 'uriTemplate' },
} as const;

/** A list that never ends is followed no further. Resources can be read without being found in one. */
const MOST_PAGES = { tools: 100, prompts: 100, resourceTemplates: 100, resources: 1 };

type Asker = Pick<Call, 'authInfo' | 'signal'>;

interface Source {
  readonly isLowLevel: boolean;
  request(call: Call): Promise<Fields>;
}

/** What one instance has, as it last listed it. */
export class Catalog {
  readonly #source: Source;
  #known: { [List in ListName]?: Map<string, Fields> } = {};
  #finding: Promise<unknown> = Promise.resolve();

  constructor(source: Source) {
    this.#source = source;
  }

  forget(): void {
    this.#known = {};
  }

  /** A list's items by name, as they are now. */
  async load(list: ListName, asker: Asker): Promise<Map<string, Fields>> {
    const { method, key } = LISTS[list];
    // Taken first, so that a change in the meantime discards what is loaded here.
    const known = this.#known;
    const items = new Map<string, Fields>();
    let params = {};
    for (let count = 0; count < MOST_PAGES[list]; count++) {
      const page = await this.#source.request({ ...asker, method, params }).catch((error) => {
        if (isUnhandled(error)) return {} as Fields;
        throw error;
      });
      for (const item of (page[list] ?? []) as Fields[]) items.set(item[key] as string, item);
      if (!page.nextCursor) break;
      params = { cursor: page.nextCursor };
    }
    known[list] = items;
    return items;
  }

  async find(list: ListName, name: string, asker: Asker): Promise<Fields | undefined> {
    if (list === 'resources') {
      // One at a time, since a listen request may name thousands, and these reads have no budget.
      const found = this.#finding.then(() => this.#findResource(name, asker));
      this.#finding = found.catch(() => {});
      return found;
    }
    // Not every server announces its changes, so a name is missing only from a fresh list.
    return this.#known[list]?.get(name) ?? (await this.load(list, asker)).get(name);
  }

  /** Whether the error of a read says no more than that the URI is none of this instance's. */
  async isMiss(uri: string, error: unknown, asker: Asker): Promise<boolean> {
    if (!(error instanceof ResourceError)) return false;
    // With any other message, it is a handler's own error.
    if (isUnhandled(error) && error.message === 'Method not found') return true;
    if (this.#source.isLowLevel) return this.#isOtherScheme(uri, asker).catch(() => false);
    if (!URL.canParse(uri)) return true;
    const ofEitherSdk = [
      `MCP error ${ErrorCode.InvalidParams}: Resource ${new URL(uri)} not found`,
      `Resource not found: ${uri}`,
    ];
    return ofEitherSdk.includes(error.message);
  }

  /** Only the instance knows what its templates match, so a URI that is not listed is read. */
  async #findResource(uri: string, asker: Asker): Promise<Fields | undefined> {
    try {
      const listed = (await this.#recall('resources', asker)).get(uri);
      if (listed) return listed;
      const read = { ...asker, method: 'resources/read', params: { uri } };
      const { contents } = await this.#source.request(read);
      return { uri, name: uri, mimeType: Object(contents)[0]?.mimeType };
    } catch (error) {
      if (error instanceof ResourceError) return undefined;
      throw error;
    }
  }

  async #isOtherScheme(uri: string, asker: Asker): Promise<boolean> {
    const lists = [this.#recall('resources', asker), this.#recall('resourceTemplates', asker)];
    const own = (await Promise.all(lists)).flatMap((items) => [...items.keys()]).map(schemeOf);
    return (
      own.length > 0 && !own.some((scheme) => scheme === schemeOf(uri) || scheme.includes('{'))
    );
  }

  async #recall(list: ListName, asker: Asker): Promise<Map<string, Fields>> {
    return this.#known[list] ?? this.load(list, asker);
  }
}

const schemeOf = (uri: string) => uri.replace(/:.*/s, '').toLowerCase();
