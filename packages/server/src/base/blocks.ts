import type { ContentBlock } from '@mcp-resources/protocol';
import { isPending } from './awaitable.ts';
import { type Bytes, type Content, toContents } from './content.ts';
import { HandlerError } from './errors.ts';
import { isObject, type JsonObject } from './json.ts';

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
