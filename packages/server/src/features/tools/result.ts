import type { CallToolResult } from '@mcp-resources/protocol';
import { toBlocks } from '../../base/blocks.ts';
import { HandlerError } from '../../base/errors.ts';
import { isObject, stringify } from '../../base/json.ts';
import { explain } from '../../base/schema.ts';
import type { ToolResult } from './definition.ts';
import type { ToolEntry } from './entry.ts';

/** What a tool returned, in the protocol's form. */
export async function toToolResult(entry: ToolEntry, returned: unknown): Promise<CallToolResult> {
  const { content, isError, _meta, structuredContent: given } = nameParts(entry, returned);
  const structuredContent = isError ? given : await checkOutput(entry, given);
  const blocks = toBlocks(
    content ?? (structuredContent === undefined ? [] : stringify(structuredContent)),
  );
  if (!blocks) {
    throw new HandlerError(
      `The tool ${entry.key} must return a string, text(), json(), blob(), content blocks, an array of those, or { content, structuredContent }. To return a plain value, give the tool an output schema.`,
    );
  }
  return { content: blocks, structuredContent, isError, _meta };
}

const RESULT_FIELDS = ['content', 'structuredContent', 'isError', '_meta'];

function nameParts({ validateOutput }: ToolEntry, returned: unknown): ToolResult {
  const fields = isObject(returned) ? Object.keys(returned) : [];
  const isNamed = fields.length > 0 && fields.every((field) => RESULT_FIELDS.includes(field));
  if (!validateOutput) return isNamed ? (returned as ToolResult) : { content: returned as never };
  // A structured value may well have a field called `content`.
  const isResult =
    isNamed && (fields.includes('structuredContent') || (returned as ToolResult).isError);
  return isResult ? (returned as ToolResult) : { structuredContent: returned };
}

async function checkOutput({ key, validateOutput }: ToolEntry, value: unknown): Promise<unknown> {
  if (!validateOutput) return value;
  const checked = await validateOutput(value);
  // Masked, because a schema's complaints may quote the value.
  if (checked.issues)
    throw new TypeError(
      `The result of ${key} does not fit its output schema: ${explain(checked.issues)}`,
    );
  return checked.value;
}
