import type { CallToolResult } from '@mcp-resources/protocol';
import { ErrorCode } from '@mcp-resources/protocol/constants';
import { toBlocks } from '../blocks.ts';
import { page } from '../catalog/page.ts';
import { HandlerError, invalidParams, mask, RefusedError } from '../errors.ts';
import { isObject, type JsonObject, stringify } from '../json.ts';
import type { Call } from '../requests/call.ts';
import { HandlerContext } from '../requests/handler-context.ts';
import type { Paged } from '../requests/params.ts';
import { explain } from '../schema.ts';
import type { ToolResult } from './definition.ts';
import type { ToolEntry } from './entry.ts';
import { valueAt } from './mirrored-params.ts';

export function listTools({ cursor }: Paged, call: Call): Promise<object> {
  return page('tools', call.core.tools, cursor, call);
}

export async function callTool(
  { name, arguments: input = {} }: { name: string; arguments?: JsonObject },
  call: Call,
): Promise<CallToolResult> {
  const entry = await call.core.tools.getVisible(name, call.auth);
  if (!entry) throw invalidParams(`Unknown tool: ${name}`);
  for (const { header, path } of entry.mirrored) {
    const problem = call.request.line.checkMirroredParam(header, valueAt(input, path));
    if (problem) throw new RefusedError('bad-request', ErrorCode.HeaderMismatch, problem);
  }

  try {
    const checked = await entry.validateInput(input);
    if (checked.issues)
      throw invalidParams(`Invalid arguments for ${name}: ${explain(checked.issues)}`);
    call.checkNotDone();
    return await toResult(
      entry,
      await entry.definition.call(checked.value as never, new HandlerContext(call)),
    );
  } catch (error) {
    // A model can correct a failed call, but not a fault of the protocol.
    if (error instanceof RefusedError || call.done) throw error;
    return {
      content: [{ type: 'text', text: mask(error, call.core.report).message }],
      isError: true,
    };
  }
}

async function toResult(entry: ToolEntry, returned: unknown): Promise<CallToolResult> {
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
