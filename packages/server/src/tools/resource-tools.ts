import type { ListResourcesResult, ListResourceTemplatesResult } from '@mcp-resources/protocol';
import { ErrorCode } from '@mcp-resources/protocol/constants';
import { UriTemplate } from '@mcp-resources/uri-template';
import { pack, unpack } from '../base64.ts';
import type { Blocks } from '../blocks.ts';
import { badCursor } from '../catalog/cursor.ts';
import { blob, json } from '../content.ts';
import type { Context } from '../context.ts';
import { invalidParams, ResourceError } from '../errors.ts';
import type { JsonObject } from '../json.ts';
import { HandlerContext } from '../requests/handler-context.ts';
import type { ResourceEntry } from '../resources/entry.ts';
import { describe } from '../schema.ts';
import type { LooseTool } from './entry.ts';

const annotations = { readOnlyHint: true };

const takes = (properties: JsonObject, required: string[]) => ({
  type: 'object',
  properties,
  required,
  additionalProperties: false,
});

/** The tools that stand in for `resources/list` and `resources/read`. */
export const RESOURCE_TOOLS: Record<string, LooseTool> = {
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
      json(await listPage((input as { cursor?: string }).cursor, context)),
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
    call: (input, context) => readForModel((input as { uri: string }).uri, context),
  },
};

/** The tool that a resource's `tool` option asks for. */
export function toolForResource(entry: ResourceEntry): LooseTool {
  const { title, name, description = `Reads ${name}.` } = entry.definition;
  const { variables } = entry.template;
  const schemas = new Map(entry.schemas);
  const properties = variables.map(({ name, explode }) => {
    const plain = explode ? { type: 'array', items: { type: 'string' } } : { type: 'string' };
    return [name, describeVariable(schemas.get(name)) ?? plain];
  });
  const required = variables.filter((variable) => variable.required).map(({ name }) => name);
  const advertised = takes(Object.fromEntries(properties), required);

  // The values are validated by the read, as the text that they become in the URI.
  const validate = (input: unknown) => {
    const given = Object.entries(input as JsonObject).filter(([, value]) => value !== null);
    const names = given.map(([name]) => name);
    const known = variables.map(({ name }) => name);
    const issues = [
      ...required.filter((name) => !names.includes(name)).map((name) => `${name} is required`),
      ...names
        .filter((name) => !known.includes(name))
        .map((name) => `${name} is not one of: ${known.join(', ')}`),
    ];
    return issues.length > 0
      ? { issues: issues.map((message) => ({ message })) }
      : { value: Object.fromEntries(given) };
  };

  return {
    title: title ?? name,
    description,
    input: {
      '~standard': {
        version: 1,
        vendor: 'mcp-resources',
        validate,
        jsonSchema: { input: () => advertised },
      },
    },
    annotations,
    allow: entry.visibleTo && (({ auth }) => entry.visibleTo?.(auth) ?? true),
    call: (values, context) => readAsBlocks(uriOf(entry, values as JsonObject), context),
  };
}

function uriOf(entry: ResourceEntry, values: JsonObject): string {
  try {
    return entry.uriFor(values);
  } catch (error) {
    throw invalidParams(`These arguments make no URI of ${entry.key}: ${(error as Error).message}`);
  }
}

function describeVariable(
  schema: Parameters<typeof describe>[0] | undefined,
): JsonObject | undefined {
  try {
    const { $schema: _, ...described } = describe(schema ?? {}, 'input');
    return Object.keys(described).length > 0 ? described : undefined;
  } catch {
    // A schema that has no JSON Schema, such as that of a date, still takes text.
    return undefined;
  }
}

async function readForModel(uri: string, context: Context): Promise<Blocks> {
  if (/\{[+#./;?&]?[\w,*]+\}/.test(uri)) {
    throw invalidParams(`${uri} is a template: fill in its variables. Write a real brace as %7B.`);
  }
  return readAsBlocks(uri, context).catch((error) => {
    if (!(error instanceof ResourceError) || error.code !== ErrorCode.ResourceNotFound) throw error;
    throw invalidParams(`${error.message}\nCall list_resources to see what exists.`);
  });
}

/** Text and images go out as plain blocks, because a client without resources may not show embedded ones. */
async function readAsBlocks(uri: string, context: Context): Promise<Blocks> {
  return (await context.embed(uri)).map((block) => {
    const { resource } = block;
    if (resource.uri !== uri) return block;
    if ('text' in resource) return resource.text;
    return /^(image|audio)\//.test(resource.mimeType ?? '')
      ? blob(resource.blob, resource.mimeType)
      : block;
  });
}

const CURSOR_FORMAT = 1;

/** A page of each list that has more. In the cursor, `null` stands for a list that has ended. */
async function listPage(cursor: string | undefined, context: Context): Promise<object> {
  const position = cursor ? unpack(cursor) : [CURSOR_FORMAT, '', ''];
  if (!Array.isArray(position) || position[0] !== CURSOR_FORMAT) throw badCursor();

  const call = HandlerContext.callOf(context);
  const fetch = async <Result>(method: string, cursor: unknown): Promise<Partial<Result>> =>
    cursor === null ? {} : await call.core.invoke(method, { cursor }, call);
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
