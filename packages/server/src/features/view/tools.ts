import type { ModelTool, Template } from '@mcp-resources/model-tools';
import { inputOf, refusesAbsence } from '@mcp-resources/schema';
import type { StandardSchemaV1 } from '@standard-schema/spec';
import { outcomeOf, ResourceError, refusalOf, withOutcome } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { checkCount, checkNames } from '../../base/options.ts';
import { HandlerContext } from '../../dispatch/handler-context.ts';
import type { ResourceEntry } from '../resources/entry.ts';
import type { OwnTool } from '../tools/tools.ts';
import { createView, loadOpening, type ViewParts } from './view.ts';

/** How the tools for a model answer. */
export interface ResourceToolsOptions {
  /** The most characters of text in one result, 1000 or more. Default: 30,000. */
  readonly maxChars?: number;
  /** Whether there is `search_resources`. Default: `true`. */
  readonly search?: boolean;
  /** What is served, in a sentence or two, for the description of the search tool. */
  readonly about?: string;
}

type Package = typeof import('@mcp-resources/model-tools');

/** Less would leave no space beside the words that say how to go on. */
const LEAST_MAX_CHARS = 1000;

/** Makes tools of those in `@mcp-resources/model-tools`, which loads when a client first asks for one. */
export class ModelTools {
  /** What the option `resourceTools` asks for, by name. */
  readonly offered = new Map<string, OwnTool>();
  readonly #maxChars: number;
  readonly #parts: ViewParts;

  constructor(option: boolean | ResourceToolsOptions | undefined, parts: ViewParts) {
    const options = typeof option === 'boolean' ? {} : (option ?? {});
    checkNames('resourceTools.', options, ['maxChars', 'search', 'about']);
    const { maxChars = 30_000, search = true, about } = options;
    checkCount('resourceTools.maxChars', maxChars, LEAST_MAX_CHARS);
    if (typeof search !== 'boolean')
      throw new TypeError('resourceTools.search must be true or false');
    this.#maxChars = maxChars;
    this.#parts = parts;
    if (!option) return;
    const offer = (name: string, make: (tools: Package) => ModelTool) =>
      this.offered.set(name, this.#tool(make));
    offer('list_resources', (tools) => tools.listTool());
    offer('read_resource', (tools) => tools.readTool());
    if (search) offer('search_resources', (tools) => tools.searchTool({ about }));
  }

  /** The tool that a resource's `tool` option asks for. */
  forResource(entry: ResourceEntry): OwnTool {
    const { visibleTo } = entry;
    const tool = this.#tool((tools) => tools.templateTool(templateOf(entry)));
    const allow: OwnTool['definition']['allow'] = visibleTo && (({ auth }) => visibleTo(auth));
    return { ...tool, definition: { ...tool.definition, allow }, resource: entry };
  }

  #tool(make: (tools: Package) => ModelTool): OwnTool {
    let loaded: Promise<[ModelTool, Package]> | undefined;
    const load = () => {
      loaded ??= Promise.all([import('@mcp-resources/model-tools'), loadOpening()]).then(
        ([tools]) => [make(tools), tools],
      );
      return loaded;
    };
    const maxChars = this.#maxChars;
    return {
      async describe() {
        const [{ title, description, inputSchema }] = await load();
        return { title, description, inputSchema, annotations: { readOnlyHint: true } };
      },
      definition: {
        call: async (input, context) => {
          const [tool, tools] = await load();
          const view = createView(HandlerContext.requestOf(context), this.#parts);
          try {
            return await tool.call(input as JsonObject, {
              view,
              maxChars,
              annotate: context.annotate,
            });
          } catch (error) {
            throw forModel(error, maxChars, tools);
          }
        },
      },
    };
  }
}

/** An error that the model may see, within the budget. Observers still learn what lay behind it. */
function forModel(error: unknown, maxChars: number, { ToolError, clip }: Package): unknown {
  const isLong = error instanceof ResourceError && error.message.length > maxChars;
  if (!(error instanceof ToolError || isLong) || refusalOf(error)) return error;
  const cause = error instanceof ToolError ? error.cause : error;
  const shown = new ResourceError(clip(error.message, maxChars), { code: error.code, cause });
  return withOutcome(outcomeOf(cause ?? shown), shown);
}

function templateOf(entry: ResourceEntry): Template {
  const { name, title = name, description = `Reads ${name}.`, params = {} } = entry.definition;
  const schemas = Object.entries<StandardSchemaV1>(params).filter(([, schema]) => schema);
  return {
    template: entry.key,
    title,
    description,
    schemas: new Map(schemas.map(([name, schema]) => [name, inputOf(schema)])),
    demanded: schemas.filter(([, schema]) => refusesAbsence(schema)).map(([name]) => name),
    uriFor: (values) => entry.uriFor(values),
  };
}
