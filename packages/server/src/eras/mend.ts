import type { Report } from '../base/errors.ts';
import { isObject, type JsonObject } from '../base/json.ts';
import { type Complain, mendMetadata } from '../base/mend-metadata.ts';
import { hasScheme, validUri } from '../base/valid-uri.ts';
import { verbatim } from '../base/verbatim.ts';

/*
 * Clients check a whole answer against their schemas, so one odd field costs them all of it. What has
 * a valid form is sent in that form. What has none is left out, and reported.
 */

type Mend = (item: JsonObject, complain: Complain, params: JsonObject) => JsonObject | undefined;

/** For each method, the field of its result that holds the items, and how to mend one. */
const ITEMS = new Map<string, readonly [field: string, mend: Mend]>([
  ['resources/read', ['contents', mendPartOfRead]],
  ['resources/list', ['resources', mendListed]],
  ['resources/templates/list', ['resourceTemplates', mendMetadata]],
  ['tools/list', ['tools', mendMetadata]],
  ['tools/call', ['content', mendBlock]],
  ['prompts/list', ['prompts', mendMetadata]],
  ['prompts/get', ['messages', mendMessage]],
]);

/** A result that clients can take. Nothing that it was given is changed. */
export function mendResult(
  method: string,
  params: JsonObject,
  result: object,
  report: Report,
): object {
  const kind = ITEMS.get(method);
  const items = kind && (result as JsonObject)[kind[0]];
  if (!kind || !Array.isArray(items)) return result;
  // The usual read.
  if (params.uri !== undefined && items.length === 1 && items[0]?.uri === params.uri) return result;

  const [field, mend] = kind;
  const problems: string[] = [];
  const mended = items.flatMap((item) => {
    if (!isObject(item) || verbatim.has(item)) return [item];
    const complain = (problem: string) =>
      problems.push(`${item.uri ?? item.name ?? item.type ?? item.role}: ${problem}`);
    return mend(item, complain, params) ?? [];
  });
  // One report, since a fault in one row of a list is usually in all of them.
  const others = problems.length > 1 ? ` (and ${problems.length - 1} more)` : '';
  if (problems[0]) report(new TypeError(`In the answer to ${method}, ${problems[0]}${others}`));
  return { ...result, [field]: mended };
}

function mendListed(resource: JsonObject, complain: Complain): JsonObject | undefined {
  const { uri } = resource;
  if (typeof uri === 'string' && hasScheme(uri))
    return { ...mendMetadata(resource, complain), uri: validUri(uri) };
  complain('a URI starts with a scheme, so the resource was left out');
  return undefined;
}

/** A part keeps the URI that the client asked for, however that is spelt. */
function mendPartOfRead(part: JsonObject, complain: Complain, { uri }: JsonObject): JsonObject {
  return part.uri === uri ? part : mendUri(part, complain);
}

function mendMessage(message: JsonObject, complain: Complain): JsonObject {
  const { content } = message;
  return isObject(content) ? { ...message, content: mendBlock(content, complain) } : message;
}

function mendBlock(block: JsonObject, complain: Complain): JsonObject {
  const mended = mendUri(mendMetadata(block, complain), complain);
  return isObject(block.resource)
    ? { ...mended, resource: mendUri(block.resource, complain) }
    : mended;
}

function mendUri(item: JsonObject, complain: Complain): JsonObject {
  const { uri } = item;
  if (typeof uri !== 'string') return item;
  if (hasScheme(uri)) return { ...item, uri: validUri(uri) };
  const standIn = validUri(`attachment:${uri}`);
  complain(`a URI starts with a scheme, so it was sent as ${standIn}`);
  return { ...item, uri: standIn };
}
