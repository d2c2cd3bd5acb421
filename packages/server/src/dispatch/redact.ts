import type { ContentBlock, PromptMessage } from '@mcp-resources/protocol';
import { fromBase64 } from '@mcp-resources/protocol/wire';
import type { Auth } from '../base/auth.ts';
import { type Awaitable, orNothing } from '../base/awaitable.ts';
import type { Contents } from '../base/content.ts';
import { encodingOf, isBinaryType, isText } from '../base/decode.ts';
import { HandlerError, ResourceError } from '../base/errors.ts';
import { isObject, type JsonObject } from '../base/json.ts';

/** What `redact` gets beside the text. */
export interface RedactContext {
  /** The caller. */
  readonly auth: Auth | undefined;
  /** The resource that the text is from. A tool's or a prompt's own text has none. */
  readonly uri: string | undefined;
  readonly mimeType: string | undefined;
}

/** Gives a text as this caller may see it. */
export type Redact = (text: string, context: RedactContext) => Awaitable<string>;

/** One that runs `inner` and then `outer`. Either may be absent. */
export function bothRedact(inner?: Redact, outer?: Redact): Redact | undefined {
  if (!inner) return outer;
  return async (text, context) => {
    const redacted = await inner(text, context);
    if (typeof redacted !== 'string') throw new HandlerError('redact must return the text');
    return outer ? outer(redacted, context) : redacted;
  };
}

/** The error for bytes that `redact` cannot see into. */
export class UnredactableError extends ResourceError {
  constructor(what: string) {
    super(`${what} is not text, so it cannot be redacted, and is not shown.`);
  }
}

/** A blob that spells a text, as that text. Any other part stays as it is. */
export function decoded(part: Contents): Contents {
  if ('text' in part || isBinaryType(part.mimeType)) return part;
  const { blob, ...rest } = part;
  const bytes = fromBase64(blob);
  const [, charset] = /;\s*charset="?([^\s";]+)/i.exec(part.mimeType ?? '') ?? [];
  const encoding = orNothing(() => encodingOf(bytes, charset));
  return typeof encoding === 'string' && bytes.length > 0 && isText(bytes, encoding, part.mimeType)
    ? { ...rest, text: new TextDecoder(encoding).decode(bytes) }
    : part;
}

export function redactContents(
  contents: readonly Contents[],
  redact: Redact,
  auth: Auth | undefined,
): Promise<Contents[]> {
  return Promise.all(
    contents.map(decoded).map(async (part) => {
      const { uri, mimeType } = part;
      if (!('text' in part) || isBinaryType(mimeType)) throw new UnredactableError(uri);
      return { ...part, text: await redact(part.text, { auth, uri, mimeType }) };
    }),
  );
}

/** The result of a read, a tool or a prompt, with all of its texts redacted. */
export async function redactResult(
  result: JsonObject,
  redact: Redact,
  auth: Auth | undefined,
): Promise<JsonObject> {
  const inValue = async (value: unknown): Promise<unknown> => {
    if (typeof value === 'string')
      return redact(value, { auth, uri: undefined, mimeType: undefined });
    // A number is text in the JSON that stands beside it, so it must not show what that hides.
    if (typeof value === 'number' || typeof value === 'bigint') {
      const redacted = await inValue(String(value));
      return redacted === String(value) ? value : redacted;
    }
    if (Array.isArray(value)) return Promise.all(value.map(inValue));
    if (!isObject(value)) return value;
    if (typeof value.toJSON === 'function') return inValue(value.toJSON());
    const entries = Object.entries(value).map((entry) => Promise.all(entry.map(inValue)));
    return Object.fromEntries(await Promise.all(entries));
  };
  const inBlock = async (block: ContentBlock): Promise<unknown> => {
    if (block.type === 'resource_link') return block;
    if (block.type === 'text') return { ...block, text: await inValue(block.text) };
    if (block.type !== 'resource') throw new UnredactableError(`The ${block.type}`);
    return { ...block, resource: (await redactContents([block.resource], redact, auth))[0] };
  };
  const inMessage = async (message: PromptMessage) => ({
    ...message,
    content: await inBlock(message.content),
  });

  const { contents, content, messages, structuredContent, description } = result;
  return {
    ...result,
    ...(Array.isArray(contents) && { contents: await redactContents(contents, redact, auth) }),
    ...(Array.isArray(content) && { content: await Promise.all(content.map(inBlock)) }),
    ...(Array.isArray(messages) && { messages: await Promise.all(messages.map(inMessage)) }),
    ...(structuredContent !== undefined && { structuredContent: await inValue(structuredContent) }),
    ...(description !== undefined && { description: await inValue(description) }),
  };
}
