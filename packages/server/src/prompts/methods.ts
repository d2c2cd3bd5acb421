import type { GetPromptResult, PromptMessage } from '@mcp-resources/protocol';
import { toBlocks } from '../blocks.ts';
import { page } from '../catalog/page.ts';
import { type Completers, suggest, type Typing } from '../completion.ts';
import { HandlerError, invalidParams } from '../errors.ts';
import { isObject } from '../json.ts';
import type { Call } from '../requests/call.ts';
import { HandlerContext } from '../requests/handler-context.ts';
import type { Paged } from '../requests/params.ts';
import { explain } from '../schema.ts';
import type { PromptEntry } from './entry.ts';

export function listPrompts({ cursor }: Paged, call: Call): Promise<object> {
  return page('prompts', call.core.prompts, cursor, call);
}

export async function getPrompt(
  { name, arguments: input = {} }: { name: string; arguments?: Record<string, string> },
  call: Call,
): Promise<GetPromptResult> {
  const { definition, validate } = await find(name, call);
  const checked = await validate(input);
  if (checked.issues)
    throw invalidParams(`Invalid arguments for ${name}: ${explain(checked.issues)}`);
  call.checkNotDone();

  const result: unknown = await definition.get(checked.value as never, new HandlerContext(call));
  const { messages, description = definition.description } =
    isObject(result) && 'messages' in result
      ? result
      : { messages: result, description: undefined };
  return {
    description: description as string | undefined,
    messages: [messages].flat().flatMap((turn) => toMessages(name, turn)),
  };
}

export async function completeArgument(
  name: string,
  typing: Typing,
  call: Call,
): Promise<string[]> {
  const { definition } = await find(name, call);
  return suggest(definition.complete as Completers | undefined, typing, call);
}

async function find(name: string, call: Call): Promise<PromptEntry> {
  const entry = await call.core.prompts.getVisible(name, call.auth);
  if (!entry) throw invalidParams(`Unknown prompt: ${name}`);
  return entry;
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
