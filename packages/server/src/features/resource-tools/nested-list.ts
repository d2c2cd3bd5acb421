import type { Resource, ResourceTemplate } from '@mcp-resources/protocol';
import type { McpRequest } from '../../dispatch/request.ts';
import { ToolRequest, type Wishes } from '../resources/tool-request.ts';
import type { ToolParts } from './parts.ts';

export type Listed = Resource | ResourceTemplate;
export type ListName = keyof typeof METHODS;

const METHODS = { resourceTemplates: 'resources/templates/list', resources: 'resources/list' };

/** One page of a list, as the caller gets it through the rules and middleware. */
export async function listAt(
  list: ListName,
  cursor: string | undefined,
  wishes: Wishes,
  request: McpRequest,
  { dispatcher }: ToolParts,
): Promise<{ items: Listed[]; nextCursor: string | undefined }> {
  const parent = new ToolRequest(request, wishes);
  const result = await dispatcher.nest(METHODS[list], { cursor }, parent, true);
  const page = result as { [Name in ListName]?: Listed[] } & { nextCursor?: string };
  return { items: page[list] ?? [], nextCursor: page.nextCursor || undefined };
}

export function isTemplate(item: Listed): item is ResourceTemplate {
  return 'uriTemplate' in item;
}

export function addressOf(item: Listed): string {
  return isTemplate(item) ? item.uriTemplate : item.uri;
}
