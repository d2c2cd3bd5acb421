import type {
  GetPromptRequestParams,
  GetPromptResult,
  Prompt,
  PromptArgument,
  PromptMessage,
} from '@mcp-resources/protocol';
import { metadata } from '@mcp-resources/protocol/wire';
import { objectSchema, type Schema, type Validate, validator } from '@mcp-resources/schema';
import { both, visibility } from '../../base/auth.ts';
import { toBlocks } from '../../base/content.ts';
import { HandlerError, type Report } from '../../base/errors.ts';
import { isObject, type JsonObject } from '../../base/json.ts';
import { HandlerContext, type Mentions } from '../../dispatch/handler-context.ts';
import { mending } from '../../dispatch/methods.ts';
import { asOwner, type Owner } from '../../dispatch/middleware.ts';
import type { McpRequest } from '../../dispatch/request.ts';
import {
  type Named,
  type NamedCatalog,
  nameAndArguments,
  validArguments,
} from '../catalog/catalog.ts';
import { checkDefinition, type Fields } from '../catalog/check-definition.ts';
import { listMethod, type Paging } from '../catalog/page.ts';
import type { PromptDefinition } from './definition.ts';

/** A registered prompt. */
export interface PromptEntry extends Named {
  readonly definition: PromptDefinition;
  readonly listing: Prompt;
}

const METADATA = ['title', 'description', 'icons', '_meta'] as const;
const FIELDS: Fields = {
  get: 'function',
  allow: 'function',
  arguments: 'any',
  complete: 'object',
  timeoutMs: 'duration',
};
const ARGUMENT_FIELDS: Fields = {
  name: 'any',
  title: 'any',
  description: 'any',
  required: 'boolean',
};

export function promptEntry(
  name: string,
  definition: PromptDefinition,
  owner: Owner | undefined,
  report: Report,
): PromptEntry {
  const label = `Prompt ${name}`;
  checkDefinition(label, definition, FIELDS, METADATA);
  const given = definition.arguments ?? [];
  const listed: PromptArgument[] = Array.isArray(given)
    ? given
    : argumentsOf(label, given as Schema);

  for (const argument of listed) checkDefinition(`${label}, argument`, argument, ARGUMENT_FIELDS);
  for (const completed of Object.keys(definition.complete ?? {})) {
    if (!listed.some(({ name }) => name === completed)) {
      throw new TypeError(`${label}: there is no argument "${completed}" to complete`);
    }
  }
  return {
    key: name,
    definition,
    listing: {
      ...metadata(label, { name }, ['name']),
      ...metadata(label, definition, METADATA),
      arguments: listed.map((argument) => ({
        ...metadata(`${label}, argument`, argument, ['name', 'title', 'description']),
        required: argument.required === true,
      })),
    },
    validate: Array.isArray(given)
      ? demandRequired(listed)
      : validator(given as Schema, label, report),
    visibleTo: both(owner?.visibleTo, visibility(definition, report)),
    completes: Boolean(definition.complete),
    owner,
    timeoutMs: definition.timeoutMs,
  };
}

function argumentsOf(label: string, schema: Schema): PromptArgument[] {
  const { properties = {}, required = [] } = objectSchema(label, 'arguments', schema) as {
    properties?: Record<string, Partial<PromptArgument>>;
    required?: string[];
  };
  return Object.entries(properties).map(([name, { title, description }]) => ({
    name,
    title,
    description,
    required: required.includes(name),
  }));
}

function demandRequired(listed: readonly PromptArgument[]): Validate {
  return (value) => {
    const missing = listed.filter(
      ({ name, required }) => required && !Object.hasOwn(value as JsonObject, name),
    );
    return missing.length > 0
      ? { issues: missing.map(({ name }) => ({ message: `${name} is required` })) }
      : { value };
  };
}

export function addPrompts(prompts: NamedCatalog<PromptEntry>, paging: Paging): void {
  const { methods, mentions, report } = paging;
  methods.advertise(() => prompts.size > 0 && { prompts: { listChanged: true } });
  methods.add('prompts/list', {
    ...listMethod('prompts', prompts, paging),
    offered: prompts.isOffered,
  });
  methods.add('prompts/get', {
    run: mending('messages', report, async (params: GetPromptRequestParams, request) => {
      const entry = await prompts.authorize(params.name, request);
      return asOwner(entry, { method: 'prompts/get', params }, request, async () => ({
        result: await getPrompt(entry, params, request, mentions),
      }));
    }),
    offered: prompts.isOffered,
    subject: nameAndArguments,
  });
}

async function getPrompt(
  entry: PromptEntry,
  { name, arguments: input = {} }: GetPromptRequestParams,
  request: McpRequest,
  mentions: Mentions,
): Promise<GetPromptResult> {
  const { definition } = entry;
  const valid = await validArguments(entry, input, request);
  const result: unknown = await definition.get(
    valid as never,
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
