import type { GetPromptResult, PromptMessage } from '@mcp-resources/protocol';
import { toBlocks } from '../../base/blocks.ts';
import { HandlerError, invalidParams } from '../../base/errors.ts';
import { isObject } from '../../base/json.ts';
import * as is from '../../base/params.ts';
import { explain } from '../../base/schema.ts';
import { HandlerContext, type Mentions } from '../../dispatch/handler-context.ts';
import type { Answer, MethodTable } from '../../dispatch/methods.ts';
import { asOwner } from '../../dispatch/owner.ts';
import { type McpRequest, throwIfAborted } from '../../dispatch/request.ts';
import { type NamedCatalog, nameAndArguments } from '../catalog/named-catalog.ts';
import { listMethod, type Paging } from '../catalog/page.ts';
import { type Completers, suggest, type Typing, toCompletion } from '../completion/completer.ts';
import { mending } from '../mend.ts';
import type { PromptEntry } from './entry.ts';

type Prompts = NamedCatalog<PromptEntry>;

interface GetParams {
  name: string;
  arguments?: Record<string, string>;
}

export function addPrompts(
  methods: MethodTable,
  prompts: Prompts,
  mentions: Mentions,
  paging: Paging,
): void {
  methods.advertise(() => prompts.size > 0 && { prompts: { listChanged: true } });
  methods.add('prompts/list', {
    ...listMethod('prompts', prompts, paging),
    offered: prompts.isOffered,
  });
  methods.add('prompts/get', {
    check: is.fields({ name: is.string, arguments: is.optional(is.recordOf(is.string)) }),
    run: mending('messages', paging.report, async (params: GetParams, request) => {
      const entry = await prompts.authorize(params.name, request.auth);
      request.limitTime(entry.timeoutMs);
      return asOwner(entry, { method: 'prompts/get', params }, request, async () => ({
        result: await getPrompt(entry, params, request, mentions),
      }));
    }),
    offered: prompts.isOffered,
    subject: nameAndArguments,
  });
}

export async function completeArgument(
  name: string,
  typing: Typing,
  request: McpRequest,
  prompts: Prompts,
): Promise<Answer> {
  const entry = await prompts.authorize(name, request.auth);
  request.limitTime(entry.timeoutMs);
  return asOwner(
    entry,
    { method: 'completion/complete', params: typing.asked },
    request,
    async () =>
      toCompletion(
        await suggest(entry.definition.complete as Completers | undefined, typing, request),
      ),
  );
}

async function getPrompt(
  { definition, validate }: PromptEntry,
  { name, arguments: input = {} }: GetParams,
  request: McpRequest,
  mentions: Mentions,
): Promise<GetPromptResult> {
  const checked = await validate(input);
  if (checked.issues)
    throw invalidParams(`Invalid arguments for ${name}: ${explain(checked.issues)}`);
  throwIfAborted(request);

  const result: unknown = await definition.get(
    checked.value as never,
    new HandlerContext(request, mentions),
  );
  const { messages, description = definition.description } =
    isObject(result) && 'messages' in result
      ? result
      : { messages: result, description: undefined };
  return {
    description: description as string | undefined,
    messages: [messages].flat().flatMap((turn) => toMessages(name, turn)),
  };
}

function toMessages(prompt: string, turn: unknown): PromptMessage[] {
  const { role, content } =
    isObject(turn) && 'role' in turn ? turn : { role: 'user', content: turn };
  const blocks = toBlocks(content);
  if (!blocks || (role !== 'user' && role !== 'assistant')) {
    throw new HandlerError(
      `The prompt ${prompt} must return a string, text(), json(), blob(), content blocks, or an array of those or of { role, content }`,
    );
  }
  return blocks.map((block) => ({ role, content: block }));
}
