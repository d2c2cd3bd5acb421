import { HandlerError } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import type { Mentions } from '../../dispatch/handler-context.ts';
import { NestedRequest } from '../../dispatch/nested-request.ts';
import type { Offset } from '../catalog/cursor.ts';
import type { Page, Paging } from '../catalog/page.ts';
import type { Allowed, Delegates } from './delegates.ts';
import { forward } from './forward.ts';

/** The method of each list, and the field that names an item in it. */
const LISTS = {
  tools: { method: 'tools/list', key: 'name' },
  prompts: { method: 'prompts/list', key: 'name' },
  resources: { method: 'resources/list', key: 'uri' },
  resourceTemplates: { method: 'resources/templates/list', key: 'uriTemplate' },
} as const;

const START: Offset<number> = { cursor: undefined };

/** Adds the delegates' items to a page, apart from those whose names are an entry's. */
export function delegatedLists(delegates: Delegates, mentions: Mentions): Paging['delegated'] {
  const fetchPage = (allowed: Allowed, params: JsonObject, page: Page) => {
    const {
      list,
      sourceMs,
      request: { nested },
    } = page;
    const { method } = LISTS[list];
    const { rank, owner } = allowed.mounted;
    const name = `Mounted server ${rank}`;
    const isRemoved = () => allowed.mounted.isOver;
    return page.from({ id: name, name, visibleTo: owner?.visibleTo, isRemoved }, async (parent) => {
      const request = new NestedRequest(parent);
      request.limitTime(sourceMs);
      const asked = { method, params, nested };
      const answer = await request.run(() => forward(allowed, asked, request, mentions));
      if (!answer || Array.isArray((answer.result as JsonObject)[list])) return answer;
      throw new HandlerError(`A delegate must answer ${method} with ${list}`);
    });
  };

  return {
    get isEmpty() {
      return delegates.all.size === 0;
    },

    async fill(page, params, start) {
      const { list } = page;
      const isShown = (item: JsonObject) => delegates.mayServe(list, String(item[LISTS[list].key]));
      for await (const allowed of delegates.allowedTo(page.request, start?.rank)) {
        const { rank } = allowed.mounted;
        const offset = rank === start?.rank ? start.offset : START;
        if (page.isOverdue) return { rank, offset };
        const answer = await fetchPage(allowed, { ...params, cursor: offset.cursor }, page);
        if (!answer) continue;

        const { [list]: given, nextCursor, _meta } = answer.result as JsonObject;
        const ttlMs = Math.min(page.cache?.ttlMs ?? Infinity, answer.cache?.ttlMs ?? 0);
        page.cache = { ttlMs };
        if (_meta) page._meta = { ...page._meta, ..._meta };
        const theirs = given as JsonObject[];
        const shown = theirs.filter(isShown);
        const { served = 0 } = offset;
        const end = served + page.room;
        for (const item of shown.slice(served, end)) page.items.push(item);
        if (end < shown.length) return { rank, offset: { ...offset, served: end } };
        const isSecret = theirs.at(-1) !== shown.at(-1);
        if (nextCursor) return { rank, offset: { cursor: String(nextCursor), isSecret } };
      }
      return undefined;
    },
  };
}
