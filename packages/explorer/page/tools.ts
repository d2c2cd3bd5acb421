import type { CallToolResult, Tool } from '@mcp-resources/protocol';
import { capabilities } from './connection.ts';
import { Pages } from './pages.ts';
import { type AskingOptions, requestAsking } from './question.ts';

export const LIST_TOOL = 'list_resources';
export const READ_TOOL = 'read_resource';
export const SEARCH_TOOL = 'search_resources';

export type Input = Record<string, unknown>;

/** What a tool gave. `next` has the arguments of the call that goes on, if it was cut short. */
export interface ToolText {
  readonly blocks: string[];
  readonly next?: Input;
  /** What it says of the cut. */
  readonly notice?: string;
}

export async function listTools(): Promise<Tool[]> {
  if (!capabilities.tools) return [];
  return new Pages<Tool>('tools/list', 'tools').take(Infinity, { test: hasSoundHeaders });
}

export const findTool = async (name: string) =>
  (await listTools()).find((tool) => tool.name === name);

export const takes = (tool: Tool | undefined, input: string) =>
  Object.hasOwn(tool?.inputSchema.properties ?? {}, input);

/** Calls a tool as a model would. A result that is an error is thrown. */
export async function callTool(
  tool: Tool,
  input: Input,
  options: AskingOptions,
): Promise<ToolText> {
  const { content, isError } = await requestAsking<CallToolResult>(
    'tools/call',
    { name: tool.name, arguments: input },
    { ...options, mirrored: mirroredHeaders(tool, input) },
  );
  const blocks = content.flatMap((block) => {
    if (block.type === 'resource' && 'text' in block.resource) return block.resource.text;
    return block.type === 'text' ? block.text : [];
  });
  if (isError) throw new Error(blocks.join('\n'));
  const next = blocks.length > 1 ? nextInput(blocks.at(-1) ?? '') : undefined;
  const notice = next && blocks.pop()?.replace(/(?:For more, call \w+ with )?\{".*/s, '');
  return { blocks, next, notice };
}

/** A result that is cut short has a last block that ends in the next call's arguments. */
function nextInput(block: string): Input | undefined {
  try {
    const input = JSON.parse(block.slice(block.indexOf('{"')));
    return typeof input.cursor === 'string' ? input : undefined;
  } catch {
    return undefined;
  }
}

/** A tool may want some of its arguments repeated in headers, for a gateway to route by. */
function mirroredHeaders({ inputSchema }: Tool, input: Input): Record<string, string> {
  const schemas = (inputSchema.properties ?? {}) as Record<string, Input | undefined>;
  const headers: Record<string, string> = {};
  for (const [name, value] of Object.entries(input)) {
    const header = schemas[name]?.['x-mcp-header'];
    if (header && value !== null && value !== undefined)
      headers[`mcp-param-${header}`] = `${value}`;
  }
  return headers;
}

/** A client must leave out a tool that wants an argument repeated in a header which cannot carry it. */
function hasSoundHeaders({ inputSchema }: Tool): boolean {
  const names = new Set<string>();
  const isSound = (schema: object): boolean => {
    const { 'x-mcp-header': name, type, properties = {} } = Object(schema);
    if (name === undefined) return Object.values<object>(properties).every(isSound);
    const folded = String(name).toLowerCase();
    if (names.has(folded)) return false;
    names.add(folded);
    return /^[\w!#$%&'*+.^`|~-]+$/.test(name) && ['string', 'integer', 'boolean'].includes(type);
  };
  return isSound(inputSchema);
}
