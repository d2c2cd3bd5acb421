import type { BlobResourceContents, ContentBlock } from '../index.ts';
import { toBase64 } from './base64.ts';
import { isObject, type JsonObject } from './json.ts';

/** The base64 that each binary part was made with. Other text may have been put in its place since. */
const encoded = new WeakMap<object, string>();

/** Whether a part's body is known to be base64, without a look at it. */
export function holdsBase64(part: JsonObject): boolean {
  return part.blob !== undefined && encoded.get(part) === part.blob;
}

/** A binary part of a read, from bytes or base64. Gives `undefined` for other text. */
export function blobContents(
  uri: string,
  mimeType: string,
  body: Uint8Array | ArrayBuffer | string,
): BlobResourceContents | undefined {
  const blob =
    typeof body === 'string'
      ? tidy(body)
      : toBase64(body instanceof Uint8Array ? body : new Uint8Array(body));
  if (blob === undefined) return undefined;
  const part = { uri, mimeType, blob };
  encoded.set(part, blob);
  return part;
}

/** Base64 is often saved in lines, or without its padding. */
function tidy(base64: string): string | undefined {
  const digits = base64.replace(/\s+/g, '').replace(/={1,2}$/, '');
  if (/[^A-Za-z0-9+/]/.test(digits) || digits.length % 4 === 1) return undefined;
  return digits.padEnd(Math.ceil(digits.length / 4) * 4, '=');
}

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

/** Whether a value has all that its type of block requires. */
export function isContentBlock(value: unknown): value is ContentBlock {
  return isObject(value) && IS_SOUND.get(value.type)?.(value) === true;
}
