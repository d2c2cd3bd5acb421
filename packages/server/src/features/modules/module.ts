import type { Schema } from '@mcp-resources/schema';
import type { AccessRule, Auth } from '../../base/auth.ts';
import type { Middleware } from '../../dispatch/middleware.ts';
import type { Redact } from '../../dispatch/redact.ts';
import type { Delegate } from '../delegation/delegate.ts';
import type { ExtensionDefinition } from '../extensions/definition.ts';
import type { PromptArguments, PromptDefinition } from '../prompts/definition.ts';
import type { ParamSchemas, ResourceDefinition } from '../resources/definition.ts';
import type { Notifiers } from '../resources/notifier.ts';
import type { ToolDefinition, ToolReturn } from '../tools/definition.ts';

/**
 * A part of a server: a function that registers things on its scope. What it returns runs when it is
 * unmounted, and when the server closes.
 */
// biome-ignore lint/suspicious/noConfusingVoidType: a module that returns nothing must fit.
export type Module = (scope: Scope) => (() => unknown) | Scope | void;

/** The options of `mount`. */
export interface MountOptions {
  /** Gates everything in the module, on top of its own rules. */
  readonly allow?: AccessRule;
  /** Rewrites each text that leaves the module: in its resources, tool results and prompts. */
  readonly redact?: Redact;
}

/** What the server and each module can do alike. A module removes only its own, and the server any. */
export interface Registrar extends Notifiers {
  /** Adds a resource at a URI, or a family of them at an RFC 6570 template. A clash throws. */
  resource<
    const Template extends string,
    Schemas extends ParamSchemas<Template> = Record<never, never>,
  >(template: Template, definition: ResourceDefinition<NoInfer<Template>, Schemas>): this;
  /** Removes a resource, tells its subscribers and stops its watches. Gives `false` if there was none. */
  removeResource(template: string): boolean;
  /** Adds a tool. A name that is taken throws. */
  tool<
    Input extends Schema | undefined = undefined,
    Output extends Schema | undefined = undefined,
    const Returned extends ToolReturn<Output> = ToolReturn<Output>,
  >(name: string, definition: ToolDefinition<Input, Output, Returned>): this;
  /** Removes a tool. Gives `false` if there was none. */
  removeTool(name: string): boolean;
  /** Adds a prompt. A name that is taken throws. */
  prompt<const Arguments extends PromptArguments | undefined = undefined>(
    name: string,
    definition: PromptDefinition<Arguments>,
  ): this;
  /** Removes a prompt. Gives `false` if there was none. */
  removePrompt(name: string): boolean;
  /** Advertises an extension of the protocol, and serves its methods. An id or a method that is taken throws. */
  extension<ParamSchemas>(id: string, definition?: ExtensionDefinition<ParamSchemas>): this;
  /**
   * Adds middleware. The first added is outermost. The server's wraps every method, before the access
   * rules, so it cannot answer in place of `next()`: cache with a resource's `memo`. A module's wraps
   * the requests that reach its own entries, after routing and the rules.
   */
  use(middleware: Middleware): this;
  /**
   * Runs a module, which registers its parts on a scope of its own. One that throws leaves nothing
   * behind. The rule and middleware of a module hold for those inside it too.
   */
  mount(module: Module, options?: MountOptions): this;
  /** Removes all that a module added, and waits for its clean-up. Gives `false` if it was not mounted here. */
  unmount(module: Module): Promise<boolean>;
}

/** A module's share of the server. It works for as long as the module is mounted. */
export interface Scope extends Registrar {
  /** Hands what no entry serves to a catalogue that differs by caller, such as another server's. */
  delegate(delegate: Delegate): this;
  /** Whether it is under a `redact`. A module whose data that cannot cover should throw. */
  readonly isRedacted: boolean;
  /** Whether the server has `authenticate`. */
  readonly hasAuthenticate: boolean;
  /** The server's option as it was given, so that a module can refuse a caller for whom it throws. */
  readonly tenantOf: ((auth: Auth) => string | undefined) | undefined;
  /** Hands an error to the server's `onError`. */
  report(error: unknown): void;
}
