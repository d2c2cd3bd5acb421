import type {
  BlobResourceContents,
  ContentBlock,
  TextResourceContents,
} from '@mcp-resources/protocol';
import { stringify } from '@mcp-resources/protocol/wire';
import { isPending } from './awaitable.ts';
import { toBase64 } from './base64.ts';
import { HandlerError } from './errors.ts';
import { isObject, type JsonObject } from './json.ts';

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

/** The base64 that each binary part was made with. Middleware may have put other text in its place. */
const encoded = new WeakMap<object, string>();

/** Whether a part's body is known to be base64, without a look at it. */
export function holdsBase64(part: JsonObject): boolean {
  return part.blob !== undefined && encoded.get(part) === part.blob;
}

function binary(uri: string, type: string | undefined, body: Bytes | string): Contents {
  const part = { uri, mimeType: type ?? 'application/octet-stream', blob: encode(body) };
  encoded.set(part, part.blob);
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

function encode(body: Bytes | string): string {
  if (typeof body !== 'string') {
    return toBase64(body instanceof Uint8Array ? body : new Uint8Array(body));
  }
  // Base64 is often saved in lines, or without its padding.
  const base64 = body.replace(/\s+/g, '');
  const digits = base64.replace(/={1,2}$/, '');
  if (/[^A-Za-z0-9+/]/.test(digits) || digits.length % 4 === 1) {
    throw new HandlerError('blob() takes bytes or base64. For other text, use text().');
  }
  return digits.padEnd(Math.ceil(digits.length / 4) * 4, '=');
}

/**
 * One piece of a tool's result or a prompt's message: a string, `text()`, `json()`, `blob()` (an
 * image or audio, by its MIME type), what `link` and `embed` give, or any block of the protocol.
 */
export type Block = string | Bytes | Content | ContentBlock;

/** One block or several. What `embed` gives may stand among them as it is. */
export type Blocks = Block | readonly (Block | readonly Block[])[];

const areText = (object: unknown, ...names: string[]): boolean =>
  isObject(object) && names.every((name) => typeof object[name] === 'string');

const IS_SOUND = new Map<unknown, (block: JsonObject) => boolean>([
  ['text', (block) => areText(block, 'text')],
  ['image', (block) => areText(block, 'data', 'mimeType')],
  ['audio', (block) => areText(block, 'data', 'mimeType')],
  ['resource_link', (block) => areText(block, 'uri', 'name')],
  [
    'resource',
    ({ resource }) => areText(resource, 'uri', 'text') || areText(resource, 'uri', 'blob'),
  ],
]);

/** The wire form of `Blocks`, or `undefined` for any other value. */
export function toBlocks(value: unknown): ContentBlock[] | undefined {
  const blocks = [value].flat(2).map(toBlock);
  return blocks.every((block) => block !== undefined) ? blocks : undefined;
}

function toBlock(value: unknown): ContentBlock | undefined {
  if (isPending(value))
    throw new HandlerError('A result holds a promise. Await link() and embed().');
  if (isObject(value) && IS_SOUND.get(value.type)?.(value)) return value as unknown as ContentBlock;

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
