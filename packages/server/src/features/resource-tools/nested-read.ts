import type { ReadResourceResult } from '@mcp-resources/protocol';
import type { Contents } from '../../base/content.ts';
import type { McpRequest } from '../../dispatch/request.ts';
import { type Loaded, toParts } from '../resources/read.ts';
import { hookOf } from '../resources/source-hooks.ts';
import { type AllowedRead, ToolRequest } from '../resources/tool-request.ts';
import { hasMiddleware, type ToolParts } from './parts.ts';
import { loadRange, type Place, type Ranged } from './ranges.ts';
import { SECTION_BYTES } from './sections.ts';
import { textOf } from './text.ts';

/** What came out of middleware: all of a resource, or with `section` one section of its text. */
export interface Given extends Omit<Ranged, 'content'> {
  readonly contents: readonly Contents[];
  /** What went into middleware, unless it gave an answer of its own. */
  readonly original?: { readonly uri: string; readonly text: string };
}

/** Middleware is shown a text of up to this size whole, since what it hides may span lines. */
const WHOLE_FOR_MIDDLEWARE = 16 * 1024 * 1024;
/** Tells middleware that keeps results that this read may not give the start of the text. */
const PART = 'mcp-resources/part';

/** A read whose result is cut to a budget, so that no client's limit bears on its size. */
class CutRequest extends ToolRequest {
  override readonly maxResponseSize = undefined;
}

/** Reads as the caller, through the rules and middleware, and takes the request's turn in the budget. */
export async function readAt(
  uri: string,
  place: Place,
  request: McpRequest,
  parts: ToolParts,
): Promise<Given> {
  const isWhole = parts.maxChars === Number.POSITIVE_INFINITY;
  let ranged: Ranged | undefined;
  let original: Given['original'];

  const inRanges = async ({ route, values, context }: AllowedRead): Promise<Loaded | undefined> => {
    const { definition } = route.entry;
    const hook = hookOf(definition, 'readRange');
    if (!hook) return undefined;
    const readRange = async (start: number, end: number) =>
      hook.call(definition, values as never, Object.assign(context(), { start, end }));
    const wholeBytes = hasMiddleware(route.entry, parts) ? WHOLE_FOR_MIDDLEWARE : SECTION_BYTES;
    ranged = await loadRange(
      readRange,
      place,
      isWhole ? parts.maxChars : wholeBytes,
      route.uri,
      request,
    );
    return ranged && { contents: toParts(ranged.content, route), isPersonal: true };
  };
  const inParts = async (read: AllowedRead) => (await inRanges(read)) ?? read.load();
  const whole = async (read: AllowedRead) => {
    const loaded = await read.load();
    if (loaded.contents.some((part) => 'text' in part)) return loaded;
    // What `read` gives as exact bytes may be text to a model.
    const decoded = await inRanges(read);
    return decoded && !ranged?.blobFacts ? decoded : loaded;
  };
  const load = async (read: AllowedRead) => {
    const loaded = await (isWhole ? whole(read) : inParts(read));
    original = { uri: read.route.uri, text: loaded.contents.map(textOf).join('') };
    return loaded;
  };

  const isStart = 'line' in place ? place.line === 1 : place.index === 0;
  const params = isStart ? { uri } : { uri, _meta: { [PART]: place } };
  const parent = new (isWhole ? ToolRequest : CutRequest)(request, { load });
  const result = await parts.dispatcher.nest('resources/read', params, parent, true);
  const { contents } = result as ReadResourceResult;
  return { contents, original, section: ranged?.section, blobFacts: ranged?.blobFacts };
}
