import type {
  CallerView,
  Following,
  Listed,
  Opened,
  Shown,
  Source,
} from '@mcp-resources/model-tools';
import type { PaginatedResult, ReadResourceResult } from '@mcp-resources/protocol';
import type { Contents } from '../../base/content.ts';
import { mask, refusalOf } from '../../base/errors.ts';
import type { Answer } from '../../dispatch/methods.ts';
import { MiddlewareError } from '../../dispatch/middleware.ts';
import type { McpRequest } from '../../dispatch/request.ts';
import { sealCursor, unsealCursor } from '../catalog/cursor.ts';
import { FAILED_SOURCES } from '../catalog/page.ts';
import { LISTS } from '../delegation/delegates.ts';
import type { ResourceEntry } from '../resources/entry.ts';
import { type ReadServices, readResource } from '../resources/read.ts';
import { isSearched, queriesTakenBy } from '../resources/source-hooks.ts';

/** The view's subscriptions, which a higher layer keeps. */
export interface Follows {
  follow(uri: string, onChange: () => unknown, request: McpRequest): Promise<Following>;
  mayFollow(uri: string, request: McpRequest): Promise<boolean>;
}

export type ViewParts = ReadServices & { readonly follows: Follows };

let opening: Promise<typeof import('./open.ts')> | undefined;

/** Loads the reading of parts on first use, so that a server which only reads and lists never does. */
export function loadOpening(): NonNullable<typeof opening> {
  opening ??= import('./open.ts');
  return opening;
}

/** The server as the caller of `request` sees it. All that it gives comes from nested requests. */
export function createView(request: McpRequest, parts: ViewParts): CallerView {
  const { registry, access, dispatcher, follows } = parts;

  const within = async <Result extends Shown>(
    uri: string,
    use: (opened: Opened) => Promise<Result>,
    standsIn: boolean,
  ): Promise<Result> => {
    const { open, asText } = await loadOpening();
    let result: Result | undefined;
    const show = async (opened: Opened) => {
      result = await use(opened);
      return { contents: result.shown as Contents[], isPersonal: true };
    };
    await dispatcher.nest<{ uri: string }>('resources/read', { uri }, request, {
      standsIn,
      async run(params, nested, usual): Promise<Answer> {
        if (registry.route(params.uri))
          return readResource(params, nested, parts, (read) => show(open(read, !standsIn)));
        // A delegate gives all of a resource.
        const { contents } = (await usual()).result as ReadResourceResult;
        return { result: await show({ uri: params.uri, part: async () => asText(contents) }) };
      },
    });
    return result as Result;
  };

  const view: CallerView = {
    closing: parts.closing,
    get signal() {
      return request.signal;
    },

    async sources() {
      const sources: Source[] = [];
      for (const entry of registry.entries) {
        const isShown =
          entry.isTemplate || entry.isPrefix
            ? (await entry.visibleTo?.(request.auth)) !== false
            : await access.allowsMention(entry, entry.key, request.auth);
        if (isShown) sources.push(sourceOf(entry));
      }
      return sources;
    },

    async list(list, { cursor, ...options } = {}) {
      const result = await dispatcher.nest(LISTS[list].method, { cursor }, request, {
        run: (_params, _request, usual) => usual(options),
      });
      const page = result as Record<typeof list, Listed[]> & PaginatedResult;
      const failed = (page._meta?.[FAILED_SOURCES] ?? []) as string[];
      return { items: page[list] ?? [], nextCursor: page.nextCursor || undefined, failed };
    },

    async read(uri) {
      const result = await dispatcher.nest('resources/read', { uri }, request);
      return (result as ReadResourceResult).contents;
    },

    open: (uri, use) => within(uri, use, true),

    async tryOpen(uri, use) {
      let fault: { error: unknown } | undefined;
      const noteFault = (error: unknown): never => {
        fault = { error };
        throw error;
      };
      // The search goes on without a resource that fails, so this is where its error is reported.
      const reporting = ({ uri, part }: Opened): Opened => ({
        uri,
        part: (place) =>
          part(place).catch((error) => {
            throw request.isAborted || parts.closing.aborted ? error : mask(error, parts.report);
          }),
      });
      try {
        return await within(uri, (opened) => use(reporting(opened)).catch(noteFault), false);
      } catch (error) {
        // A server that is busy or closing says nothing of this resource.
        const isGeneral =
          request.isAborted || (refusalOf(error) ?? 'bad-request') !== 'bad-request';
        if (isGeneral || error instanceof MiddlewareError || error === fault?.error) throw error;
        return undefined;
      }
    },

    async *search(template, query, options) {
      const { search } = await import('./search.ts');
      yield* search(template, query, options, view, request, parts);
    },

    seal: async (cursor) => (registry.guarded ? sealCursor(cursor, parts.secrets) : cursor),
    unseal: (cursor) => unsealCursor(cursor, parts.secrets),
    follow: (uri, onChange) => follows.follow(uri, onChange, request),
    mayFollow: (uri) => follows.mayFollow(uri, request),
  };
  return view;
}

function sourceOf(entry: ResourceEntry): Source {
  const { definition } = entry;
  return {
    template: entry.key,
    isTemplate: entry.isTemplate,
    lists: definition.list !== undefined,
    searches: isSearched(definition),
    converts: definition.convert !== undefined,
    takes: queriesTakenBy(definition, entry.redact),
    localRoots: definition.localRoots ?? [],
  };
}
