import { visibility } from '../../base/auth.ts';
import { isPending } from '../../base/awaitable.ts';
import { checkNames } from '../../base/options.ts';
import { type Middleware, Owner } from '../../dispatch/middleware.ts';
import type { NamedCatalog } from '../catalog/catalog.ts';
import type { Delegate } from '../delegation/delegate.ts';
import type { DelegateServices } from '../delegation/delegates.ts';
import type { Extensions } from '../extensions/extensions.ts';
import type { PromptDefinition } from '../prompts/definition.ts';
import { type PromptEntry, promptEntry } from '../prompts/prompts.ts';
import { type LooseDefinition, ResourceEntry } from '../resources/entry.ts';
import { createNotifiers } from '../resources/notifier.ts';
import { type LooseTool, type OwnTool, type ToolEntry, toolEntry } from '../tools/tools.ts';
import type { ModelTools } from '../view/tools.ts';
import type { Module, MountOptions, Scope } from './module.ts';

/** The services, with all that a module can add to. */
interface MountServices extends DelegateServices {
  readonly tools: NamedCatalog<ToolEntry>;
  readonly prompts: NamedCatalog<PromptEntry>;
  readonly extensions: Extensions;
  readonly modelTools: ModelTools;
  /** What each scope tells its module of the server's options. */
  readonly given: Pick<Scope, 'tenantOf' | 'hasAuthenticate'>;
}

/** A module while it is mounted. The server itself is the outermost, and has no owner. */
export class Mounting {
  readonly scope: Scope;
  readonly #services: MountServices;
  readonly #owner: Owner | undefined;
  readonly #inner = new Map<Module, Mounting>();
  /** What removes each thing that it has added, by kind and name. */
  readonly #removers = new Map<unknown, () => unknown>();
  /** The clean-ups that are under way, shared by all the mountings of a server. */
  readonly #cleaning: Set<PromiseLike<unknown>>;
  #cleanUp: (() => unknown) | undefined;
  #isOver = false;

  constructor(services: MountServices, owner?: Owner, cleaning = new Set<PromiseLike<unknown>>()) {
    this.#services = services;
    this.#owner = owner;
    this.#cleaning = cleaning;
    this.scope = this.#createScope();
    if (!owner) for (const [name, tool] of services.modelTools.offered) this.#addTool(name, tool);
  }

  /** Unmounts every module, the last first, and waits for all clean-ups. */
  async close(): Promise<void> {
    this.#isOver = true;
    this.#unmountInner();
    await Promise.all(this.#cleaning);
  }

  #mount(module: Module, options: MountOptions = {}): void {
    if (typeof module !== 'function') {
      throw new TypeError(
        isPending(module)
          ? 'The module is a promise: await it'
          : 'A module is a function of its scope',
      );
    }
    checkNames('', options, ['allow', 'redact']);
    for (const [name, hook] of Object.entries(options)) {
      if (hook !== undefined && typeof hook !== 'function')
        throw new TypeError(`${name} must be a function`);
    }
    if (this.#isOver) throw new Error('The server is closed');
    if (this.#inner.has(module)) throw new TypeError('This module is mounted already');

    const { feed, report } = this.#services;
    const owner = new Owner(this.#owner, visibility(options, report), options.redact);
    const mounting = new Mounting(this.#services, owner, this.#cleaning);
    feed.unlessThrown(() => mounting.#start(module));
    this.#inner.set(module, mounting);
  }

  #start(module: Module): void {
    try {
      const returned: unknown = module(this.scope);
      if (isPending(returned)) {
        returned.then(undefined, () => {});
        throw new TypeError(
          'A module cannot be async. Prepare in an async function that returns the module.',
        );
      }
      if (typeof returned === 'function') this.#cleanUp = returned as () => unknown;
    } catch (error) {
      this.#stop();
      throw error;
    }
  }

  async #unmount(module: Module): Promise<boolean> {
    const mounting = this.#inner.get(module);
    if (!mounting) return false;
    this.#inner.delete(module);
    await mounting.#stop();
    return true;
  }

  #unmountInner(): Promise<unknown> {
    return Promise.all([...this.#inner.keys()].reverse().map((module) => this.#unmount(module)));
  }

  /** The entries go at once. The clean-up runs after those of the modules inside, which may need its things. */
  #stop(): Promise<unknown> {
    this.#isOver = true;
    const inner = this.#unmountInner();
    for (const remove of this.#removers.values()) remove();
    const cleaned = inner.then(() => this.#cleanUp?.()).catch(this.#services.report);
    this.#cleaning.add(cleaned);
    return cleaned.finally(() => this.#cleaning.delete(cleaned));
  }

  #addResource(template: string, definition: LooseDefinition): void {
    const { registry, tools, delegates, modelTools, hasTenants, report } = this.#services;
    const refuse = (problem: string) => new TypeError(`Resource ${template}: ${problem}`);
    const entry = new ResourceEntry(template, definition, this.#owner, report);
    if (entry.memo?.per === 'tenant' && !hasTenants)
      throw refuse("memo.per 'tenant' needs the server's tenantOf");
    const twin = registry.twinOf(entry);
    if (twin)
      throw refuse(`it matches just the URIs that ${twin.key} does, so one would hide the other`);
    delegates.willAdd(entry.isTemplate ? 'resourceTemplates' : 'resources', template, this.#owner);
    const { tool: name } = definition;
    const tool = name !== undefined && this.#toolEntry(name, modelTools.forResource(entry));

    registry.add(entry);
    this.#removers.set(`resources ${template}`, () => this.#removeResource(template));
    if (tool) tools.add(tool);
  }

  #removeResource(template: string): boolean {
    const { registry, tools } = this.#services;
    const entry = registry.get(template);
    this.#removers.delete(`resources ${template}`);
    if (!entry || !this.#mayRemove(entry)) return false;
    registry.remove(entry);
    const { tool } = entry.definition;
    if (tool !== undefined && tools.get(tool)?.resource === entry) tools.remove(tool);
    return true;
  }

  #addTool(name: string, tool: OwnTool | { definition: LooseTool }): void {
    this.#services.tools.add(this.#toolEntry(name, tool));
    this.#removers.set(`tools ${name}`, () => this.#remove('tools', name));
  }

  #toolEntry(name: string, tool: OwnTool | { definition: LooseTool }): ToolEntry {
    const { tools, delegates, report } = this.#services;
    if (tools.get(name)) throw new TypeError(`Tool ${name}: this name is taken`);
    delegates.willAdd('tools', name, this.#owner);
    return { ...tool, ...toolEntry(name, tool.definition, this.#owner, report) };
  }

  #addPrompt(name: string, definition: PromptDefinition): void {
    const { prompts, delegates, report } = this.#services;
    if (prompts.get(name)) throw new TypeError(`Prompt ${name}: this name is taken`);
    delegates.willAdd('prompts', name, this.#owner);
    prompts.add(promptEntry(name, definition, this.#owner, report));
    this.#removers.set(`prompts ${name}`, () => this.#remove('prompts', name));
  }

  #remove(kind: 'tools' | 'prompts', name: string): boolean {
    const catalog = this.#services[kind];
    const entry = catalog.get(name);
    this.#removers.delete(`${kind} ${name}`);
    return entry !== undefined && this.#mayRemove(entry) && catalog.remove(name) === entry;
  }

  #mayRemove({ owner }: { owner: Owner | undefined }): boolean {
    return !this.#owner || owner === this.#owner;
  }

  #createScope(): Scope {
    const { dispatcher, extensions, delegates, given, report } = this.#services;
    const chained =
      <Args extends unknown[]>(add: (...args: Args) => unknown) =>
      (...args: Args) => {
        if (this.#isOver && this.#owner) throw new Error('This module is no longer mounted');
        add(...args);
        return this.scope;
      };
    return {
      ...createNotifiers(this.#services),
      ...given,
      resource: chained((template: string, definition: object) =>
        this.#addResource(template, definition as LooseDefinition),
      ),
      tool: chained((name: string, definition: object) =>
        this.#addTool(name, { definition: definition as LooseTool }),
      ),
      prompt: chained((name: string, definition: object) =>
        this.#addPrompt(name, definition as PromptDefinition),
      ),
      extension: chained((id: string, definition: object = {}) => {
        extensions.add(id, definition, this.#owner);
        this.#removers.set(`extensions ${id}`, () => extensions.remove(id));
      }),
      delegate: chained((delegate: Delegate) => {
        const mounted = delegates.add(delegate, this.#owner);
        this.#removers.set(mounted, () => delegates.remove(mounted));
      }),
      use: chained((middleware: Middleware) => (this.#owner ?? dispatcher).use(middleware)),
      mount: chained((module: Module, options?: MountOptions) => this.#mount(module, options)),
      unmount: (module) => this.#unmount(module),
      removeResource: (template) => this.#removeResource(template),
      removeTool: (name) => this.#remove('tools', name),
      removePrompt: (name) => this.#remove('prompts', name),
      isRedacted: this.#owner?.redact !== undefined,
      report,
    };
  }
}
