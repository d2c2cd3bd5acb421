import { visibility } from '../../base/auth.ts';
import { isPending } from '../../base/awaitable.ts';
import { checkNames } from '../../base/check-options.ts';
import type { Dispatcher } from '../../dispatch/dispatcher.ts';
import type { Middleware } from '../../dispatch/middleware.ts';
import { Owner } from '../../dispatch/owner.ts';
import type { Delegate } from '../delegation/delegate.ts';
import type { PromptDefinition } from '../prompts/definition.ts';
import type { LooseDefinition } from '../resources/entry.ts';
import { createNotifiers, type NotifierParts } from '../resources/notifier.ts';
import type { LooseTool } from '../tools/entry.ts';
import { Entries, type EntryParts } from './entries.ts';
import type { Module, MountOptions, Scope } from './module.ts';

export type MountParts = EntryParts &
  NotifierParts &
  Pick<Scope, 'tenantOf' | 'hasAuthenticate'> & { readonly dispatcher: Dispatcher };

/** A module while it is mounted. The server itself is the outermost, and has no owner. */
export class Mounting {
  readonly scope: Scope;
  readonly entries: Entries;
  readonly #parts: MountParts;
  readonly #owner: Owner | undefined;
  readonly #inner = new Map<Module, Mounting>();
  /** The clean-ups that are under way, shared by all the mountings of a server. */
  readonly #cleaning: Set<PromiseLike<unknown>>;
  #cleanUp: (() => unknown) | undefined;
  #isOver = false;

  constructor(parts: MountParts, owner?: Owner, cleaning = new Set<PromiseLike<unknown>>()) {
    this.#parts = parts;
    this.#owner = owner;
    this.#cleaning = cleaning;
    this.entries = new Entries(parts, owner);
    this.scope = this.#createScope();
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

    const { feed, report } = this.#parts;
    const owner = new Owner(this.#owner, visibility(options, report), options.redact);
    const mounting = new Mounting(this.#parts, owner, this.#cleaning);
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
    this.entries.removeAll();
    const cleaned = inner.then(() => this.#cleanUp?.()).catch(this.#parts.report);
    this.#cleaning.add(cleaned);
    return cleaned.finally(() => this.#cleaning.delete(cleaned));
  }

  #createScope(): Scope {
    const parts = this.#parts;
    const { entries } = this;
    const chained =
      <Args extends unknown[]>(add: (...args: Args) => unknown) =>
      (...args: Args) => {
        if (this.#isOver && this.#owner) throw new Error('This module is no longer mounted');
        add(...args);
        return this.scope;
      };
    return {
      ...createNotifiers(parts),
      resource: chained((template: string, definition: object) =>
        entries.addResource(template, definition as LooseDefinition),
      ),
      tool: chained((name: string, definition: object) =>
        entries.addTool(name, { definition: definition as LooseTool }),
      ),
      prompt: chained((name: string, definition: object) =>
        entries.addPrompt(name, definition as PromptDefinition),
      ),
      extension: chained((id: string, definition: object = {}) =>
        entries.addExtension(id, definition),
      ),
      delegate: chained((delegate: Delegate) => entries.addDelegate(delegate)),
      use: chained((middleware: Middleware) => (this.#owner ?? parts.dispatcher).use(middleware)),
      mount: chained((module: Module, options?: MountOptions) => this.#mount(module, options)),
      unmount: (module) => this.#unmount(module),
      removeResource: (template) => entries.removeResource(template),
      removeTool: (name) => entries.remove('tools', name),
      removePrompt: (name) => entries.remove('prompts', name),
      isRedacted: this.#owner?.redact !== undefined,
      hasAuthenticate: parts.hasAuthenticate,
      tenantOf: parts.tenantOf,
      report: parts.report,
    };
  }
}
