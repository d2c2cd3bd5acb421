import type { ContentBlock } from '@mcp-resources/protocol';
import { ErrorCode } from '@mcp-resources/protocol/constants';
import { invalidParams, ResourceError } from '../../base/errors.ts';
import { outcomeOf, withOutcome } from '../../base/outcome.ts';
import type { McpRequest } from '../../dispatch/request.ts';
import { excerpt } from './excerpt.ts';
import { readAt } from './nested-read.ts';
import type { ToolParts } from './parts.ts';
import { readFromCursor, readFromLine } from './pieces.ts';
import type { Place } from './ranges.ts';
import { suggestUris } from './suggestions.ts';

export interface ReadInput {
  readonly uri: string;
  readonly startLine?: number;
  readonly lines?: number;
  readonly cursor?: string;
}

/** `read_resource`, whose errors say what to try next. */
export async function readResourceTool(
  input: ReadInput,
  request: McpRequest,
  parts: ToolParts,
): Promise<ContentBlock[]> {
  const { uri, startLine, lines = 1 } = input;
  if (/\{[+#./;?&]?[\w,*]+\}/.test(uri)) {
    throw invalidParams(`${uri} is a template: fill in its variables. Write a real brace as %7B.`);
  }
  if (startLine === 0)
    throw invalidParams('startLine counts from 1, or from -1 for the last line.');
  if (lines < 1)
    throw invalidParams('lines must be 1 or more. For the end, use a negative startLine.');
  try {
    return await readForModel(input, request, parts);
  } catch (error) {
    if (!(error instanceof ResourceError) || error.code !== ErrorCode.ResourceNotFound) throw error;
    const advice = `${await suggestUris(uri, request, parts)}Call list_resources to see what exists.`;
    throw withOutcome(outcomeOf(error), invalidParams(`${error.message}\n${advice}`));
  }
}

/** As much of a resource as was asked for and fits, in blocks that providers accept. */
export async function readForModel(
  { uri, startLine = 1, lines, cursor }: ReadInput,
  request: McpRequest,
  parts: ToolParts,
): Promise<ContentBlock[]> {
  const { maxChars } = parts;
  const load = (place: Place) => readAt(uri, place, request, parts);
  const reading = await (cursor
    ? readFromCursor(uri, cursor, load, maxChars)
    : readFromLine(uri, startLine, load, maxChars));
  return excerpt(uri, reading, lines, maxChars);
}
