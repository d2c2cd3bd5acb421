import { UriTemplate, type VariableName } from '@mcp-resources/uri-template';
import { Core } from './core.ts';
import { termsOf } from './live/topics.ts';
import type { ServerOptions } from './options.ts';
import type { PromptArguments, PromptDefinition } from './prompts/definition.ts';
import { promptEntry } from './prompts/entry.ts';
import type { Middleware } from './requests/middleware.ts';
import type { ParamSchemas, ResourceDefinition } from './resources/definition.ts';
import { type LooseDefinition, ResourceEntry } from './resources/entry.ts';
import type { Schema } from './schema.ts';
import type { ToolDefinition, ToolReturn } from './tools/definition.ts';
import { type LooseTool, type ToolEntry, toolEntry } from './tools/entry.ts';
import { RESOURCE_TOOLS } from './tools/resource-tools.ts';
import { toolForResource } from './tools/template-tool.ts';
import { createEndpoint } from './transport/endpoint.ts';
import type { Endpoint } from './transport/seam.ts';

/** An MCP server. One object serves every connection, transport and protocol revision at once. */
export class ResourceServer {
  /** What transports connect to. */
  readonly endpoint: Endpoint;
  readonly #core: Core;
  /** The tools that resources asked for, which go when they go. */
  readonly #resourceTools = new Map<ResourceEntry, ToolEntry>();
  #closing: Promise<void> | undefined;

  constructor(options: ServerOptions) {
    this.#core = new Core(options);
    this.endpoint = createEndpoint(this.#core);
    if (!options.resourceTools) return;
    for (const [name, tool] of Object.entries(RESOURCE_TOOLS))
      this.#addTool(this.#prepareTool(name, tool));
  }

  /** Adds a resource at a URI, or a family of them at an RFC 6570 template. Adding one twice throws. */
  resource<
    const Template extends string,
    Schemas extends ParamSchemas<Template> = Record<never, never>,
  >(template: Template, definition: ResourceDefinition<NoInfer<Template>, Schemas>): this {
    const core = this.#core;
    const entry = new ResourceEntry(
      template,
      definition as unknown as LooseDefinition,
      core.report,
    );
    const tool =
      definition.tool === undefined
        ? undefined
        : this.#prepareTool(definition.tool, toolForResource(entry));

    core.subscriptions.willAdd(entry);
    core.resources.add(entry);
    core.listChanges.added(entry);
    if (definition.complete) core.completers++;
    if (tool) {
      this.#addTool(tool);
      this.#resourceTools.set(entry, tool);
    }
    return this;
  }

  /** Removes a resource, tells its subscribers and stops its watches. Gives `false` if there was none. */
  removeResource(template: string): boolean {
    const core = this.#core;
    const entry = core.resources.get(template);
    if (!entry) return false;

    core.resources.remove(entry);
    core.subscriptions.removed(entry);
    core.listChanges.removed(entry);
    if (entry.definition.complete) core.completers--;
    const tool = this.#resourceTools.get(entry);
    this.#resourceTools.delete(entry);
    if (tool && core.tools.get(tool.key) === tool) this.removeTool(tool.key);
    return true;
  }

  /** Adds a tool. Adding a name twice throws. */
  tool<
    Input extends Schema | undefined = undefined,
    Output extends Schema | undefined = undefined,
    const Returned extends ToolReturn<Output> = ToolReturn<Output>,
  >(name: string, definition: ToolDefinition<Input, Output, Returned>): this {
    this.#addTool(this.#prepareTool(name, definition as unknown as LooseTool));
    return this;
  }

  /** Removes a tool. Gives `false` if there was none. */
  removeTool(name: string): boolean {
    const entry = this.#core.tools.remove(name);
    if (entry) this.#core.listChanges.soon('tools', entry.visibleTo);
    return entry !== undefined;
  }

  /** Adds a prompt. Adding a name twice throws. */
  prompt<const Arguments extends PromptArguments | undefined = undefined>(
    name: string,
    definition: PromptDefinition<Arguments>,
  ): this {
    const core = this.#core;
    if (core.prompts.get(name)) throw new TypeError(`Prompt ${name}: this name is taken`);
    const entry = promptEntry(name, definition as unknown as PromptDefinition, core.report);
    core.prompts.add(entry);
    core.listChanges.soon('prompts', entry.visibleTo);
    if (definition.complete) core.completers++;
    return this;
  }

  /** Removes a prompt. Gives `false` if there was none. */
  removePrompt(name: string): boolean {
    const entry = this.#core.prompts.remove(name);
    if (entry) this.#core.listChanges.soon('prompts', entry.visibleTo);
    if (entry?.definition.complete) this.#core.completers--;
    return entry !== undefined;
  }

  /** Wraps every method in `middleware`. The first added is outermost. */
  use(middleware: Middleware): this {
    if (typeof middleware !== 'function') throw new TypeError('Middleware must be a function');
    this.#core.middleware.push(middleware);
    return this;
  }

  /** Tells the subscribers of a URI, on every replica, that it has changed. */
  async notifyUpdated(uri: string): Promise<void> {
    if (typeof uri !== 'string') throw new TypeError('notifyUpdated takes a URI, as a string');
    if (this.#core.resources.templates.get(uri)) {
      throw new TypeError(`${uri} is a template. Give notifyUpdated a URI, or use notifyMatching.`);
    }
    this.#core.subscriptions.updated(uri);
    await this.#core.bus.publish('updated', { uri });
  }

  /**
   * Tells the subscribers of each URI of a template whose validated values include `values`.
   * With no values, it tells all of the template's subscribers. Write the template as it was registered.
   */
  async notifyMatching<const Template extends string>(
    template: Template,
    values: { readonly [Name in VariableName<Template>]?: unknown } = {},
  ): Promise<void> {
    const { resources, report } = this.#core;
    // A process that only publishes has no resources of its own.
    const { variables } = resources.get(template)?.template ?? new UriTemplate(template);
    const stranger = Object.keys(values).find(
      (name) => !variables.some((known) => known.name === name),
    );
    if (stranger !== undefined)
      throw new TypeError(`The template ${template} has no variable "${stranger}"`);

    // Only reported, since another replica may serve the template as it is written here.
    const longer = resources.get(template) ? undefined : resources.route(template)?.entry.key;
    if (longer?.startsWith(template)) {
      report(new Error(`notifyMatching needs the whole template, ${longer}, not ${template}`));
    }

    const terms = termsOf(values);
    this.#core.subscriptions.updatedMatching(template, terms);
    await this.#core.bus.publish('matching', { template, terms });
  }

  /** Tells clients, on every replica, that the list of resources has changed. */
  async notifyListChanged(): Promise<void> {
    this.#core.listChanges.now('resources');
    await this.#core.bus.publish('listChanged', {});
  }

  /**
   * Aborts requests in flight, ends subscriptions gracefully, stops watches, and closes transports and
   * the backplane. To let requests finish, close the transports first.
   */
  close(): Promise<void> {
    this.#closing ??= this.#core.close();
    return this.#closing;
  }

  #prepareTool(name: string, definition: LooseTool): ToolEntry {
    if (this.#core.tools.get(name)) throw new TypeError(`Tool ${name}: this name is taken`);
    return toolEntry(name, definition, this.#core.report);
  }

  #addTool(entry: ToolEntry): void {
    this.#core.tools.add(entry);
    this.#core.listChanges.soon('tools', entry.visibleTo);
  }
}
