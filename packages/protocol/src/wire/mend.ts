import { isObject, type JsonObject } from './json.ts';
import { type Complain, mendMetadata } from './mend-metadata.ts';
import { hasScheme, validUri } from './uri.ts';

/*
 * Clients check a whole answer against their schemas, so one odd field costs them all of it. What has
 * a valid form is sent in that form. What has none is left out, and reported.
 */

type Mend = (item: JsonObject, complain: Complain, uri: unknown) => JsonObject | undefined;

/** By the field of a result that holds the items. */
const MENDERS = {
  contents: mendPartOfRead,
  content: mendBlock,
  messages: mendMessage,
  resources: mendListed,
  resourceTemplates: mendMetadata,
  tools: mendMetadata,
  prompts: mendMetadata,
} satisfies Record<string, Mend>;

/** The field of a result that holds its items. */
export type ItemsField = keyof typeof MENDERS;

/** Items that clients can take. Nothing that it was given is changed. A read's `uri` stays as it was asked for. */
export function mendItems(
  field: ItemsField,
  items: unknown[],
  report: (error: Error) => void,
  uri?: unknown,
): unknown[] {
  const mend: Mend = MENDERS[field];
  const problems: string[] = [];
  const mended = items.flatMap((item) => {
    if (!isObject(item)) return [item];
    const complain = (problem: string) =>
      problems.push(`${item.uri ?? item.name ?? item.type ?? item.role}: ${problem}`);
    return mend(item, complain, uri) ?? [];
  });
  // One report, since a fault in one row of a list is usually in all of them.
  const others = problems.length > 1 ? ` (and ${problems.length - 1} more)` : '';
  if (problems[0]) report(new TypeError(`In an answer's ${field}, ${problems[0]}${others}`));
  return mended;
}

function mendListed(resource: JsonObject, complain: Complain): JsonObject | undefined {
  const { uri } = resource;
  if (typeof uri === 'string' && hasScheme(uri))
    return { ...mendMetadata(resource, complain), uri: validUri(uri) };
  complain('a URI starts with a scheme, so the resource was left out');
  return undefined;
}

/** A part keeps the URI that the client asked for, however that is spelt. */
function mendPartOfRead(part: JsonObject, complain: Complain, uri: unknown): JsonObject {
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
