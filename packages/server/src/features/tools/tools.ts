import type { CallToolRequestParams, CallToolResult, Tool } from '@mcp-resources/protocol';
import type { MirroredParam } from '@mcp-resources/protocol/wire';
import { metadata, mirroredParams, stringify, valueAt } from '@mcp-resources/protocol/wire';
import type { Schema, Validate } from '@mcp-resources/schema';
import { describe, explain, forClients, objectSchema, validator } from '@mcp-resources/schema';
import { both, visibility } from '../../base/auth.ts';
import { toBlocks } from '../../base/content.ts';
import { HandlerError, mask, type Report, refusalOf } from '../../base/errors.ts';
import { isObject, type JsonObject } from '../../base/json.ts';
import { HandlerContext } from '../../dispatch/handler-context.ts';
import { type Answer, mending } from '../../dispatch/methods.ts';
import { asOwner, type Owner } from '../../dispatch/middleware.ts';
import { annotate } from '../../dispatch/observers.ts';
import type { McpRequest } from '../../dispatch/request.ts';
import {
  type Named,
  type NamedCatalog,
  nameAndArguments,
  validArguments,
} from '../catalog/catalog.ts';
import { checkDefinition, type Fields } from '../catalog/check-definition.ts';
import { listMethod, type Paging } from '../catalog/page.ts';
import type { ToolDefinition, ToolResult } from './definition.ts';

export type LooseTool = ToolDefinition<Schema | undefined, Schema | undefined>;

/** A tool of the server's own. What it gives is redacted already, and its listing is made on demand. */
export interface OwnTool {
  readonly definition: LooseTool;
  describe(): Promise<Omit<Tool, 'name'>>;
  /** The resource whose `tool` option asked for it, with which it goes. */
  readonly resource?: object;
}

/** A registered tool. */
export interface ToolEntry extends Named, Partial<OwnTool> {
  readonly definition: LooseTool;
  readonly listing: Tool;
  readonly validateOutput: Validate | undefined;
  readonly mirrored: readonly MirroredParam[];
}

const METADATA = ['title', 'description', 'icons', '_meta'] as const;
const FIELDS: Fields = {
  call: 'function',
  allow: 'function',
  input: 'any',
  output: 'any',
  annotations: 'object',
  timeoutMs: 'duration',
};
const TOOL_NAME = /^[\w.-]{1,128}$/;

export function toolEntry(
  name: string,
  definition: LooseTool,
  owner: Owner | undefined,
  report: Report,
): ToolEntry {
  const label = `Tool ${name}`;
  if (typeof name !== 'string' || !TOOL_NAME.test(name)) {
    throw new TypeError(`${label}: a name has 1 to 128 letters, digits, "_", "-" or "."`);
  }
  checkDefinition(label, definition, FIELDS, METADATA);

  const { input, output, annotations } = definition;
  const inputSchema = objectSchema(label, 'input', input ?? { properties: {} });
  return {
    key: name,
    definition,
    listing: {
      ...metadata(label, definition, METADATA),
      name,
      inputSchema,
      ...(output && { outputSchema: forClients(describe(output, 'output')) }),
      ...(annotations && { annotations }),
    },
    validate: input ? validator(input, label, report) : (value) => ({ value }),
    validateOutput: output && validator(output, label, report),
    mirrored: mirroredParams(label, inputSchema),
    visibleTo: both(owner?.visibleTo, visibility(definition, report)),
    owner,
    timeoutMs: definition.timeoutMs,
  };
}

export function addTools(tools: NamedCatalog<ToolEntry>, paging: Paging): void {
  const { methods, report } = paging;
  methods.advertise(() => tools.size > 0 && { tools: { listChanged: true } });
  const expand = ({ describe, key: name }: ToolEntry) =>
    describe?.().then((listing) => ({ items: [{ name, ...listing }] }));
  const list = listMethod('tools', tools, paging, () => ({ expand }));
  methods.add('tools/list', { ...list, offered: tools.isOffered });
  methods.add('tools/call', {
    run: mending('content', report, async (params: CallToolRequestParams, request) => {
      const { name, arguments: input = {} } = params;
      const entry = await tools.authorize(name, request);
      for (const { header, path } of entry.mirrored)
        request.checkMirroredParam?.(header, valueAt(input, path));
      const target = { method: 'tools/call', params, isRedacted: entry.describe !== undefined };
      return asOwner(entry, target, request, () => runTool(entry, input, request, paging));
    }),
    offered: tools.isOffered,
    subject: nameAndArguments,
  });
}

async function runTool(
  entry: ToolEntry,
  input: JsonObject,
  request: McpRequest,
  { mentions, report }: Paging,
): Promise<Answer> {
  try {
    const valid = await validArguments(entry, input, request);
    const context = Object.assign(new HandlerContext(request, mentions), {
      annotate: (details: JsonObject) => annotate(request, details),
    });
    const returned = await entry.definition.call(valid as never, context);
    return { result: await toToolResult(entry, returned) };
  } catch (error) {
    // A model can correct a failed call, but not a fault of the protocol.
    if (refusalOf(error) || request.isAborted) throw error;
    const content = [{ type: 'text', text: mask(error, report).message }];
    return { result: { content, isError: true }, error };
  }
}

/** What a tool returned, in the protocol's form. */
async function toToolResult(entry: ToolEntry, returned: unknown): Promise<CallToolResult> {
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
