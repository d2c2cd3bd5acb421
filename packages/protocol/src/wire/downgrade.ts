import type { LegacyRevision } from '../constants.ts';
import type {
  CallToolResult,
  ContentBlock,
  CreateMessageRequestParams,
  ElicitRequestParams,
  GetPromptResult,
  ListToolsResult,
  Tool,
} from '../index.ts';
import { isObject, type JsonObject, stringify } from './json.ts';
import type { Question } from './question.ts';

/** The revision that brought each of the things that older ones cannot carry. */
const SINCE = {
  audio: '2025-03-26',
  resourceLinks: '2025-06-18',
  structuredContent: '2025-06-18',
  elicitation: '2025-06-18',
  richQuestions: '2025-11-25',
} as const;

/** A result in the nearest form that the client's revision has. */
export function downgradeResult(method: string, result: object, revision: LegacyRevision): object {
  switch (method) {
    case 'tools/call':
      return downgradeToolResult(result as CallToolResult, revision);
    case 'tools/list':
      return {
        ...result,
        tools: (result as ListToolsResult).tools.map((tool) => downgradeTool(tool, revision)),
      };
    case 'prompts/get':
      return {
        ...result,
        messages: (result as GetPromptResult).messages.map((message) => ({
          ...message,
          content: downgradeBlock(message.content, revision),
        })),
      };
    default:
      return result;
  }
}

function downgradeBlock(block: ContentBlock, revision: LegacyRevision): ContentBlock {
  const { annotations } = block;
  if (block.type === 'audio' && revision < SINCE.audio) {
    const resource = { uri: 'attachment:audio', mimeType: block.mimeType, blob: block.data };
    return { type: 'resource', resource, annotations };
  }
  if (block.type === 'resource_link' && revision < SINCE.resourceLinks) {
    const about = block.description ? `\n${block.description}` : '';
    return {
      type: 'text',
      text: `Resource "${block.title ?? block.name}": ${block.uri}${about}`,
      annotations,
    };
  }
  return block;
}

function downgradeToolResult(result: CallToolResult, revision: LegacyRevision): CallToolResult {
  const { structuredContent, ...rest } = result;
  const content = result.content.map((block) => downgradeBlock(block, revision));
  if (
    structuredContent === undefined ||
    (revision >= SINCE.structuredContent && isObject(structuredContent))
  ) {
    return { ...result, content };
  }
  const text = stringify(structuredContent);
  const isTold = content.some((block) => block.type === 'text' && block.text === text);
  return { ...rest, content: isTold ? content : [...content, { type: 'text', text }] };
}

function downgradeTool(
  { inputSchema, outputSchema, ...tool }: Tool,
  revision: LegacyRevision,
): Tool {
  const keepsOutput = revision >= SINCE.structuredContent && outputSchema?.type === 'object';
  return {
    ...tool,
    inputSchema: withObjectProperties(inputSchema),
    ...(keepsOutput && { outputSchema: withObjectProperties(outputSchema) }),
  };
}

/** Legacy revisions do not take `true` or `false` as the schema of a property. */
function withObjectProperties<Schema extends JsonObject>(schema: Schema): Schema {
  if (!isObject(schema.properties)) return schema;
  const properties = Object.entries(schema.properties).map(([name, property]) => [
    name,
    property === true ? {} : property === false ? { not: {} } : property,
  ]);
  return { ...schema, properties: Object.fromEntries(properties) };
}

/** A question in the client's revision. For one that would lose its meaning, it throws what `refuse` gives. */
export function downgradeQuestion(
  question: Question,
  revision: LegacyRevision,
  refuse: (problem: string) => Error,
): Question {
  const cannotCarry = (what: string) =>
    refuse(`Revision ${revision} of the protocol cannot carry ${what}`);
  switch (question.method) {
    case 'elicitation/create':
      return { ...question, params: downgradeElicitation(question.params, revision, cannotCarry) };
    case 'sampling/createMessage':
      return { ...question, params: downgradeSampling(question.params, revision, cannotCarry) };
    default:
      return question;
  }
}

type CannotCarry = (what: string) => Error;

function downgradeElicitation(
  params: ElicitRequestParams,
  revision: LegacyRevision,
  cannotCarry: CannotCarry,
): ElicitRequestParams {
  if (revision < SINCE.elicitation) throw cannotCarry('elicitation');
  if (revision >= SINCE.richQuestions) {
    return params.mode === 'url' ? { elicitationId: crypto.randomUUID(), ...params } : params;
  }
  if (params.mode === 'url') throw cannotCarry('elicitation by URL');

  const properties = Object.entries(params.requestedSchema.properties).map(([name, field]) => {
    if (field.type === 'array') throw cannotCarry('a multiple choice');
    const { oneOf, ...rest } = field as { oneOf?: { const: string; title: string }[] };
    const choices = oneOf && {
      enum: oneOf.map((one) => one.const),
      enumNames: oneOf.map((one) => one.title),
    };
    return [name, { ...rest, ...choices }];
  });
  return {
    ...params,
    requestedSchema: { ...params.requestedSchema, properties: Object.fromEntries(properties) },
  };
}

function downgradeSampling(
  params: CreateMessageRequestParams,
  revision: LegacyRevision,
  cannotCarry: CannotCarry,
): CreateMessageRequestParams {
  if (revision >= SINCE.richQuestions) {
    return params.tools
      ? { ...params, tools: params.tools.map((tool) => downgradeTool(tool, revision)) }
      : params;
  }
  const messages = params.messages.flatMap((message) =>
    [message.content].flat().map((content) => ({ ...message, content })),
  );
  for (const { content } of messages) {
    if (content.type === 'audio' && revision < SINCE.audio) throw cannotCarry('audio for sampling');
    if (content.type.startsWith('tool_')) throw cannotCarry('tools for sampling');
  }
  return { ...params, messages };
}
