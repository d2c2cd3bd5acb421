import type { VariableName } from '@mcp-resources/uri-template';
import { type Assembly, assemble, type ServerStatus } from './assemble.ts';
import type { Schema } from './base/schema.ts';
import type { Middleware } from './dispatch/middleware.ts';
import type { ServerEvent } from './dispatch/observers.ts';
import type { Endpoint } from './endpoint/endpoint.ts';
import type { ExtensionDefinition } from './features/extensions/definition.ts';
import type { Module, MountOptions, Scope } from './features/modules/module.ts';
import type { PromptArguments, PromptDefinition } from './features/prompts/definition.ts';
import type { ParamSchemas, ResourceDefinition } from './features/resources/definition.ts';
import type { Notifier } from './features/resources/notifier.ts';
import type { ToolDefinition, ToolReturn } from './features/tools/definition.ts';
import type { ServerOptions } from './server-options.ts';

/** An MCP server. One object serves every connection, transport and protocol revision at once. */
export class ResourceServer {
  /** What transports connect to. */
  readonly endpoint: Endpoint;
  readonly #assembly: Assembly;
  /** The server is the outermost scope, which may also remove what its modules added. */
  readonly #scope: Scope;
  #closing: Promise<void> | undefined;

  constructor(options: ServerOptions) {
    this.#assembly = assemble(options);
    this.#scope = this.#assembly.scope;
    this.endpoint = this.#assembly.endpoint;
  }

  /** Adds a resource at a URI, or a family of them at an RFC 6570 template. Adding one twice throws. */
  resource<
    const Template extends string,
    Schemas extends ParamSchemas<Template> = Record<never, never>,
  >(template: Template, definition: ResourceDefinition<NoInfer<Template>, Schemas>): this {
    this.#scope.resource<Template, Schemas>(template, definition);
    return this;
  }

  /** Removes a resource, tells its subscribers and stops its watches. Gives `false` if there was none. */
  removeResource(template: string): boolean {
    return this.#scope.removeResource(template);
  }

  /** Adds a tool. Adding a name twice throws. */
  tool<
    Input extends Schema | undefined = undefined,
    Output extends Schema | undefined = undefined,
    const Returned extends ToolReturn<Output> = ToolReturn<Output>,
  >(name: string, definition: ToolDefinition<Input, Output, Returned>): this {
    this.#scope.tool(name, definition);
    return this;
  }

  /** Removes a tool. Gives `false` if there was none. */
  removeTool(name: string): boolean {
    return this.#scope.removeTool(name);
  }

  /** Adds a prompt. Adding a name twice throws. */
  prompt<const Arguments extends PromptArguments | undefined = undefined>(
    name: string,
    definition: PromptDefinition<Arguments>,
  ): this {
    this.#scope.prompt(name, definition);
    return this;
  }

  /** Removes a prompt. Gives `false` if there was none. */
  removePrompt(name: string): boolean {
    return this.#scope.removePrompt(name);
  }

  /** Advertises an extension of the protocol, and serves its methods. An id or a method that is taken throws. */
  extension<ParamSchemas>(id: string, definition?: ExtensionDefinition<ParamSchemas>): this {
    this.#scope.extension(id, definition);
    return this;
  }

  /**
   * Wraps every method in `middleware`. The first added is outermost. It runs before the access rules,
   * so it cannot answer in place of `next()`: cache with a resource's `memo`.
   */
  use(middleware: Middleware): this {
    this.#scope.use(middleware);
    return this;
  }

  /** Runs a module, which registers its parts on a scope of its own. One that throws leaves nothing behind. */
  mount(module: Module, options?: MountOptions): this {
    this.#scope.mount(module, options);
    return this;
  }

  /** Removes all that a module added, and waits for its clean-up. Gives `false` if it was not mounted. */
  unmount(module: Module): Promise<boolean> {
    return this.#scope.unmount(module);
  }

  /** Tells the subscribers of a URI, on every replica, that it has changed. */
  notifyUpdated(uri: string): Promise<void> {
    return this.#scope.notifyUpdated(uri);
  }

  /**
   * Tells the subscribers of each URI of a template whose validated values include `values`.
   * With no values, it tells all of the template's subscribers. Write the template as it was registered.
   */
  notifyMatching<const Template extends string>(
    template: Template,
    values: { readonly [Name in VariableName<Template>]?: unknown } = {},
  ): Promise<void> {
    return this.#scope.notifyMatching(template, values);
  }

  /** Like `notifyMatching`, but also tells the URIs that leave a variable out, such as an unfiltered list. */
  notifyAffected<const Template extends string>(
    template: Template,
    values: { readonly [Name in VariableName<Template>]?: unknown },
  ): Promise<void> {
    return this.#scope.notifyAffected(template, values);
  }

  /** Tells clients, on every replica, that the list of resources has changed. */
  notifyListChanged(): Promise<void> {
    return this.#scope.notifyListChanged();
  }

  /** The notifying methods, for one tenant's subscribers only. It throws for an empty name. */
  forTenant(name: string): Notifier {
    return this.#scope.forTenant(name);
  }

  /** The notifying methods, for the subscribers of every tenant. With `tenantOf`, the server's own reject. */
  forAll(): Notifier {
    return this.#scope.forAll();
  }

  /** Ends a subject's requests, streams and sockets, on every replica. A good token can connect again. */
  async disconnect(caller: { readonly subject: string }): Promise<void> {
    const subject = caller?.subject;
    if (typeof subject !== 'string' || subject === '') {
      throw new TypeError('disconnect takes { subject }, with a string that is not empty');
    }
    await this.#assembly.disconnect(subject);
  }

  /** Tells `observer` of each request, failed sign-in and delivery. Gives the function that stops this. */
  observe(observer: (event: ServerEvent) => unknown): () => void {
    return this.#assembly.observers.add(observer);
  }

  /** How the server is doing, for a health check or a gauge. */
  status(): ServerStatus {
    return this.#assembly.status();
  }

  /**
   * Aborts requests in flight, ends subscriptions gracefully, stops watches, unmounts modules, and
   * closes transports and the backplane. To let requests finish, close the transports first.
   */
  close(): Promise<void> {
    this.#closing ??= this.#assembly.close();
    return this.#closing;
  }
}
