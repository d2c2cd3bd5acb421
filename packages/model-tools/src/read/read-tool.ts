import type { ContentBlock } from '@mcp-resources/protocol';
import { treeOf } from '../list/list-tool.ts';
import { headOf, plain, urisFor } from '../prefix.ts';
import { isNotFound, type ToolContext, ToolError } from '../tool.ts';
import type { Opened, Shown } from '../view.ts';
import { excerpt } from './excerpt.ts';
import { toBlock } from './media.ts';
import { readFromCursor, readFromLine } from './pieces.ts';

export interface ReadInput {
  readonly uri: string;
  readonly startLine?: number;
  readonly lines?: number;
  readonly cursor?: string;
}

type Read = Shown & { readonly uri: string; readonly words?: string; readonly isFolder?: true };

/** `read_resource`, which takes a path for a URI, and whose errors say what to try next. */
export async function readResource(
  input: ReadInput,
  context: ToolContext,
): Promise<ContentBlock[]> {
  const { uri, startLine, lines = 1 } = input;
  if (/\{[+#./;?&]?[\w,*]+\}/.test(uri)) {
    throw new ToolError(`${uri} is a template: fill in its variables. Write a real brace as %7B.`);
  }
  if (startLine === 0)
    throw new ToolError('startLine counts from 1, or from -1 for the last line.');
  if (lines < 1)
    throw new ToolError('lines must be 1 or more. For the end, use a negative startLine.');
  try {
    return await readPart(input, context);
  } catch (error) {
    if (!isNotFound(error)) throw error;
    return readAsPath(input, error, context);
  }
}

/** As much of a resource as was asked for and fits, in blocks that providers accept. */
export async function readPart(input: ReadInput, context: ToolContext): Promise<ContentBlock[]> {
  const read = await context.view.open(input.uri, (opened) => select(opened, input, context));
  if (read.isFolder) return treeOf(read.uri.replace(/\/?$/, '/'), context);
  const blocks = read.shown.map((contents) => toBlock(contents, read.uri));
  return read.words ? [...blocks, { type: 'text', text: read.words }] : blocks;
}

async function select(
  opened: Opened,
  { uri, startLine = 1, lines, cursor }: ReadInput,
  { maxChars }: ToolContext,
): Promise<Read> {
  const first = cursor ? undefined : await opened.part({ line: startLine });
  if (first?.unreadable) throw new ToolError(first.unreadable);
  if (first?.isFolder) return { uri: opened.uri, shown: [], isFolder: true };
  const reading = first
    ? readFromLine(uri, startLine, first, opened.part, maxChars)
    : await readFromCursor(uri, cursor as string, opened.part, maxChars);
  return { uri: opened.uri, ...(await excerpt(uri, reading, lines, maxChars)) };
}

/** For what is no served URI: the one resource that it names as a path, or the sources below it. */
async function readAsPath(
  input: ReadInput,
  absence: Error,
  context: ToolContext,
): Promise<ContentBlock[]> {
  const { view } = context;
  const sources = await view.sources();
  const folder = plain(input.uri).replace(/\/?$/, '/');
  const heads = sources.filter(({ lists }) => lists).map(({ template }) => plain(headOf(template)));
  if (heads.some((head) => head !== folder && head.startsWith(folder))) {
    return treeOf(folder, context);
  }

  const present: string[] = [];
  for (const uri of urisFor(input.uri, sources)) {
    const probe = async ({ part }: Opened) => {
      const isThere = await part({ index: 0 }).then(Boolean, (error) => !isNotFound(error));
      return { shown: [], isThere };
    };
    if (uri !== input.uri && (await view.tryOpen(uri, probe))?.isThere) present.push(uri);
  }
  const [only, ...others] = present;
  if (only !== undefined && others.length === 0) return readPart({ ...input, uri: only }, context);
  if (only !== undefined) throw new ToolError(`Which one is meant: ${present.join(' or ')}?`);
  if (/^\.?\/?$/.test(input.uri)) return treeOf('', context);
  const advice = 'Call list_resources to see what exists.';
  throw new ToolError(`${absence.message}\n${advice}`, { cause: absence });
}
