import { HandlerError } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import type { Mentions } from '../../dispatch/handler-context.ts';
import type { Answer } from '../../dispatch/methods.ts';
import type { McpRequest } from '../../dispatch/request.ts';
import type { CompleteParts } from '../resources/complete.ts';
import { type Position, readPosition, writePosition } from './cursor.ts';
import type { ListName } from './delegate.ts';
import type { Delegates } from './delegates.ts';
import { forward } from './forward.ts';

export interface DelegationParts {
  readonly delegates: Delegates;
  readonly mentions: Mentions;
  readonly resources: CompleteParts;
  readonly pageSize: number;
}

/** The method of each list, and the field that names an item in it. */
export const LISTS = {
  tools: { method: 'tools/list', key: 'name' },
  prompts: { method: 'prompts/list', key: 'name' },
  resources: { method: 'resources/list', key: 'uri' },
  resourceTemplates: { method: 'resources/templates/list', key: 'uriTemplate' },
} as const;

const START: Position = { rank: 0, cursor: undefined, served: 0 };

/** One page of a list in which the delegates' items follow the server's own, on the same page if there is room. */
export async function listWithDelegates(
  list: ListName,
  params: JsonObject,
  request: McpRequest,
  listOwn: () => Promise<Answer>,
  { delegates, mentions, pageSize }: DelegationParts,
): Promise<Answer> {
  const { method, key } = LISTS[list];
  const resumed = params.cursor ? readPosition(list, params.cursor as string) : undefined;
  const own = resumed ? undefined : await listOwn();
  const page: JsonObject = { [list]: [], ...own?.result };
  const items = page[list] as unknown[];
  let ttlMs = own ? (own.cache?.ttlMs ?? 0) : undefined;
  const finish = (next?: Position): Answer => ({
    result: next ? { ...page, nextCursor: writePosition(list, next) } : page,
    cache: { ttlMs },
  });
  if (page.nextCursor) return finish();

  const start = resumed ?? START;
  for await (const allowed of delegates.allowedTo(request, start.rank)) {
    const { rank } = allowed.mounted;
    const { cursor, served } = rank === start.rank ? start : START;
    const answer = await forward(allowed, method, { ...params, cursor }, request, mentions);
    if (!answer) continue;
    const { [list]: theirs, nextCursor, _meta } = answer.result as JsonObject;
    if (!Array.isArray(theirs))
      throw new HandlerError(`A delegate must answer ${method} with ${list}`);

    ttlMs = Math.min(ttlMs ?? Number.POSITIVE_INFINITY, answer.cache?.ttlMs ?? 0);
    if (_meta) page._meta = { ...Object(page._meta), ..._meta };
    const shown = theirs.filter((item) => delegates.mayServe(list, String(item[key])));
    const end = served + pageSize - items.length;
    for (const item of shown.slice(served, end)) items.push(item);
    if (end < shown.length) return finish({ rank, cursor, served: end });
    if (nextCursor) return finish({ rank, cursor: String(nextCursor), served: 0 });
  }
  return finish();
}
