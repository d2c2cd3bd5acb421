import type {
  BlobResourceContents,
  ContentBlock,
  TextResourceContents,
} from '@mcp-resources/protocol';
import { blobContents, isContentBlock, stringify } from '@mcp-resources/protocol/wire';
import { isPending } from './awaitable.ts';
import { HandlerError } from './errors.ts';
import { isObject } from './json.ts';

/** Binary data. */
export type Bytes = Uint8Array | ArrayBuffer;

/**
 * Text or bytes with their MIME type, from `text`, `json` or `blob`.
 * To give a part a URI of its own, write `{ ...text('…'), uri }`.
 */
export type Content = ({ text: string } | { blob: Bytes | string }) & {
  mimeType?: string;
  uri?: string;
  _meta?: Record<string, unknown>;
};

/** Text. Its MIME type is the one given, else the resource's, else `text/plain`. */
export function text(value: string, mimeType?: string): Content {
  return { text: value, mimeType };
}

/**
 * A value as JSON text. A `bigint` keeps all its digits, and a string becomes a JSON string.
 * It throws for a promise, a `Map` or a `Set`, which JSON would write as `{}`.
 */
export function json(value: unknown): Content {
  const text = stringify(value);
  if (text.includes('{}')) refuseOpaque(value);
  return { text, mimeType: 'application/json' };
}

function refuseOpaque(value: unknown): void {
  if (typeof value !== 'object' || value === null || 'toJSON' in value) return;
  if (isPending(value)) throw new HandlerError('json() was given a promise. Await it first.');
  if (value instanceof Map || value instanceof Set) {
    throw new HandlerError('json() was given a Map or a Set. Make it an object or an array first.');
  }
  for (const item of Object.values(value)) refuseOpaque(item);
}

/**
 * Bytes, as they are or in base64. Their MIME type is the one given, else the resource's, else
 * `application/octet-stream`.
 */
export function blob(bytesOrBase64: Bytes | string, mimeType?: string): Content {
  return { blob: bytesOrBase64, mimeType };
}

export type Contents = TextResourceContents | BlobResourceContents;

/** The characters in the parts of a read. */
export function sizeOfContents(contents: readonly Contents[]): number {
  return contents.reduce(
    (sum, part) => sum + part.uri.length + ('text' in part ? part.text : part.blob).length,
    0,
  );
}

/** The wire form of a string, bytes or `Content`; `undefined` for any other value. */
export function toContents(part: unknown, uri: string, mimeType?: string): Contents | undefined {
  if (typeof part === 'string') return { uri, mimeType: mimeType ?? 'text/plain', text: part };
  if (isBytes(part)) return binary(uri, mimeType, part);
  if (!isContent(part)) return undefined;
  const type = part.mimeType ?? mimeType;
  const contents: Contents =
    'blob' in part
      ? binary(part.uri ?? uri, type, part.blob)
      : { uri: part.uri ?? uri, mimeType: type ?? 'text/plain', text: part.text };
  if (part._meta) contents._meta = part._meta;
  return contents;
}

function binary(uri: string, type: string | undefined, body: Bytes | string): Contents {
  const part = blobContents(uri, type ?? 'application/octet-stream', body);
  if (!part) throw new HandlerError('blob() takes bytes or base64. For other text, use text().');
  return part;
}

function isBytes(value: unknown): value is Bytes {
  return value instanceof Uint8Array || value instanceof ArrayBuffer;
}

const CONTENT_FIELDS = new Map<string, (value: unknown) => boolean>([
  ['text', (value) => typeof value === 'string'],
  ['blob', (value) => typeof value === 'string' || isBytes(value)],
  ['mimeType', (value) => value === undefined || typeof value === 'string'],
  ['uri', (value) => value === undefined || typeof value === 'string'],
  ['_meta', (value) => value === undefined || isObject(value)],
]);

// Strict, so that a database row with a column named `text` is an error and not half an answer.
function isContent(value: unknown): value is Content {
  if (!isObject(value) || Object.hasOwn(value, 'text') === Object.hasOwn(value, 'blob'))
    return false;
  for (const field in value) if (!CONTENT_FIELDS.get(field)?.(value[field])) return false;
  return true;
}

/**
 * One piece of a tool's result or a prompt's message: a string, `text()`, `json()`, `blob()` (an
 * image or audio, by its MIME type), what `link` and `embed` give, or any block of the protocol.
 */
export type Block = string | Bytes | Content | ContentBlock;

/** One block or several. What `embed` gives may stand among them as it is. */
export type Blocks = Block | readonly (Block | readonly Block[])[];

/** The wire form of `Blocks`, or `undefined` for any other value. */
export function toBlocks(value: unknown): ContentBlock[] | undefined {
  const blocks = [value].flat(2).map(toBlock);
  return blocks.every((block) => block !== undefined) ? blocks : undefined;
}

function toBlock(value: unknown): ContentBlock | undefined {
  if (isPending(value))
    throw new HandlerError('A result holds a promise. Await link() and embed().');
  if (isContentBlock(value)) return value;

  const resource = toContents(value, 'attachment:data');
  if (!resource) return undefined;
  if ((value as Content).uri !== undefined) return { type: 'resource', resource };
  if ('text' in resource) return { type: 'text', text: resource.text };

  const { blob: data, mimeType = '' } = resource;
  const [type] = mimeType.toLowerCase().split('/');
  return type === 'image' || type === 'audio'
    ? { type, data, mimeType }
    : { type: 'resource', resource };
}
