import { invalidParams, mask, type Report, refusalOf } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import * as is from '../../base/params.ts';
import { explain } from '../../base/schema.ts';
import { HandlerContext, type Mentions } from '../../dispatch/handler-context.ts';
import type { Answer, MethodTable } from '../../dispatch/methods.ts';
import { annotate } from '../../dispatch/observers.ts';
import { asOwner } from '../../dispatch/owner.ts';
import { type McpRequest, throwIfAborted } from '../../dispatch/request.ts';
import { type NamedCatalog, nameAndArguments } from '../catalog/named-catalog.ts';
import { listMethod, type Paging } from '../catalog/page.ts';
import { mending } from '../mend.ts';
import type { ToolEntry } from './entry.ts';
import { valueAt } from './mirrored-params.ts';
import { toToolResult } from './result.ts';

interface ToolParts {
  readonly tools: NamedCatalog<ToolEntry>;
  readonly mentions: Mentions;
  readonly report: Report;
}

interface CallParams {
  name: string;
  arguments?: JsonObject;
}

export function addTools(methods: MethodTable, parts: ToolParts, paging: Paging): void {
  const { tools } = parts;
  methods.advertise(() => tools.size > 0 && { tools: { listChanged: true } });
  const expand = ({ describe, key: name }: ToolEntry) =>
    describe?.().then((listing) => ({ items: [{ name, ...listing }] }));
  const list = listMethod('tools', tools, paging, () => ({ expand }));
  methods.add('tools/list', { ...list, offered: tools.isOffered });
  methods.add('tools/call', {
    check: is.fields({ name: is.string, arguments: is.optional(is.document) }),
    run: mending('content', parts.report, (params: CallParams, request) =>
      callTool(params, request, parts),
    ),
    offered: tools.isOffered,
    subject: nameAndArguments,
  });
}

async function callTool(
  params: CallParams,
  request: McpRequest,
  parts: ToolParts,
): Promise<Answer> {
  const { name, arguments: input = {} } = params;
  const entry = await parts.tools.authorize(name, request.auth);
  request.limitTime(entry.timeoutMs);
  for (const { header, path } of entry.mirrored)
    request.checkMirroredParam(header, valueAt(input, path));
  const target = { method: 'tools/call', params, isRedacted: entry.describe !== undefined };
  return asOwner(entry, target, request, () => runTool(entry, input, request, parts));
}

async function runTool(
  entry: ToolEntry,
  input: JsonObject,
  request: McpRequest,
  { mentions, report }: ToolParts,
): Promise<Answer> {
  try {
    const checked = await entry.validateInput(input);
    if (checked.issues)
      throw invalidParams(`Invalid arguments for ${entry.key}: ${explain(checked.issues)}`);
    throwIfAborted(request);
    const returned = await entry.definition.call(
      checked.value as never,
      Object.assign(new HandlerContext(request, mentions), {
        annotate: (details: JsonObject) => annotate(request, details),
      }),
    );
    return { result: await toToolResult(entry, returned) };
  } catch (error) {
    // A model can correct a failed call, but not a fault of the protocol.
    if (refusalOf(error) || request.isAborted) throw error;
    const content = [{ type: 'text', text: mask(error, report).message }];
    return { result: { content, isError: true }, error };
  }
}
