import type {
  ListResourcesResult,
  ListResourceTemplatesResult,
  ReadResourceResult,
} from '@mcp-resources/protocol';
import { ErrorCode } from '@mcp-resources/protocol/constants';
import { UriTemplate } from '@mcp-resources/uri-template';
import { pack, unpack } from '../../base/base64.ts';
import type { Blocks } from '../../base/blocks.ts';
import { blob, json } from '../../base/content.ts';
import { invalidParams, ResourceError } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { outcomeOf, withOutcome } from '../../base/outcome.ts';
import type { Context } from '../../dispatch/context.ts';
import type { Dispatcher } from '../../dispatch/dispatcher.ts';
import { HandlerContext } from '../../dispatch/handler-context.ts';
import { badCursor } from '../catalog/cursor.ts';
import type { LooseTool } from './entry.ts';

const annotations = { readOnlyHint: true };

export const takes = (properties: JsonObject, required: string[]) => ({
  type: 'object',
  properties,
  required,
  additionalProperties: false,
});

/** The tools that stand in for `resources/list` and `resources/read`. */
export const resourceTools = (dispatcher: Dispatcher): Record<string, LooseTool> => ({
  list_resources: {
    title: 'List resources',
    description:
      'Lists the resources of this server, and the URI templates (RFC 6570) from which more URIs can be made. Read any of them with read_resource. If the result has a nextCursor, call again with it for more.',
    input: takes(
      { cursor: { type: 'string', description: 'The nextCursor of the page before.' } },
      [],
    ),
    annotations,
    call: async (input, context) =>
      json(await listPage((input as { cursor?: string }).cursor, context, dispatcher)),
  },
  read_resource: {
    title: 'Read a resource',
    description:
      'Reads a resource. Give a URI from list_resources, or one of its templates with the variables filled in and percent-encoded.',
    input: takes(
      { uri: { type: 'string', description: 'The whole URI, with no {braces} left.' } },
      ['uri'],
    ),
    annotations,
    call: (input, context) => readForModel((input as { uri: string }).uri, context, dispatcher),
  },
});

async function readForModel(
  uri: string,
  context: Context,
  dispatcher: Dispatcher,
): Promise<Blocks> {
  if (/\{[+#./;?&]?[\w,*]+\}/.test(uri)) {
    throw invalidParams(`${uri} is a template: fill in its variables. Write a real brace as %7B.`);
  }
  return readAsBlocks(uri, context, dispatcher).catch((error) => {
    if (!(error instanceof ResourceError) || error.code !== ErrorCode.ResourceNotFound) throw error;
    throw withOutcome(
      outcomeOf(error),
      invalidParams(`${error.message}\nCall list_resources to see what exists.`),
    );
  });
}

/** Text and images go out as plain blocks, because a client without resources may not show embedded ones. */
export async function readAsBlocks(
  uri: string,
  context: Context,
  dispatcher: Dispatcher,
): Promise<Blocks> {
  const result = await dispatcher.nest(
    'resources/read',
    { uri },
    HandlerContext.requestOf(context),
    true,
  );
  return (result as ReadResourceResult).contents.map((resource) => {
    const block = { type: 'resource', resource } as const;
    if (resource.uri !== uri) return block;
    if ('text' in resource) return resource.text;
    return /^(image|audio)\//.test(resource.mimeType ?? '')
      ? blob(resource.blob, resource.mimeType)
      : block;
  });
}

const CURSOR_FORMAT = 1;

/** A page of each list that has more. In the cursor, `null` stands for a list that has ended. */
async function listPage(
  cursor: string | undefined,
  context: Context,
  dispatcher: Dispatcher,
): Promise<object> {
  const position = cursor ? unpack(cursor) : [CURSOR_FORMAT, '', ''];
  if (!Array.isArray(position) || position[0] !== CURSOR_FORMAT) throw badCursor();

  const request = HandlerContext.requestOf(context);
  const fetch = async <Result>(method: string, cursor: unknown): Promise<Partial<Result>> =>
    cursor === null ? {} : await dispatcher.nest(method, { cursor }, request, true);
  const listed = await fetch<ListResourcesResult>('resources/list', position[1]);
  const templated = await fetch<ListResourceTemplatesResult>(
    'resources/templates/list',
    position[2],
  );

  const next = [listed.nextCursor ?? null, templated.nextCursor ?? null];
  return {
    resources: (listed.resources ?? []).map(forModel),
    templates: (templated.resourceTemplates ?? []).map((template) => ({
      ...forModel(template),
      variables: new UriTemplate(template.uriTemplate).variables.map(({ name, required }) => ({
        name,
        required,
      })),
    })),
    nextCursor: next.some(Boolean) ? pack([CURSOR_FORMAT, ...next]) : undefined,
  };
}

/** Icons can be long data URIs, and say nothing to a model. */
function forModel({ icons: _icons, _meta, ...rest }: { icons?: unknown; _meta?: unknown }): object {
  return rest;
}
