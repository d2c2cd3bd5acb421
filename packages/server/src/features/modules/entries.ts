import type { Report } from '../../base/errors.ts';
import type { Owner } from '../../dispatch/owner.ts';
import type { NamedCatalog } from '../catalog/named-catalog.ts';
import type { Delegate } from '../delegation/delegate.ts';
import type { Delegates, Mounted } from '../delegation/delegates.ts';
import type { ExtensionDefinition } from '../extensions/definition.ts';
import type { Extensions } from '../extensions/extensions.ts';
import type { PromptDefinition } from '../prompts/definition.ts';
import { type PromptEntry, promptEntry } from '../prompts/entry.ts';
import { type LooseDefinition, ResourceEntry } from '../resources/entry.ts';
import type { ResourceRegistry } from '../resources/registry.ts';
import { type LooseTool, type OwnTool, type ToolEntry, toolEntry } from '../tools/entry.ts';
import type { ModelTools } from '../view/tools.ts';

export interface EntryParts {
  readonly registry: ResourceRegistry;
  readonly modelTools: ModelTools;
  readonly tools: NamedCatalog<ToolEntry>;
  readonly prompts: NamedCatalog<PromptEntry>;
  readonly extensions: Extensions;
  readonly delegates: Delegates;
  readonly hasTenants: boolean;
  readonly report: Report;
}

/** Registers entries for one module, which removes only its own, or for the server, which removes any. */
export class Entries {
  readonly #parts: EntryParts;
  readonly #owner: Owner | undefined;
  readonly #own = {
    resources: new Set<string>(),
    tools: new Set<string>(),
    prompts: new Set<string>(),
    extensions: new Set<string>(),
    delegates: new Set<Mounted>(),
  };

  constructor(parts: EntryParts, owner: Owner | undefined) {
    this.#parts = parts;
    this.#owner = owner;
  }

  addResource(template: string, definition: LooseDefinition): void {
    const { registry, tools, hasTenants, report } = this.#parts;
    const entry = new ResourceEntry(template, definition, this.#owner, report);
    if (entry.memo?.per === 'tenant' && !hasTenants) {
      throw new TypeError(`Resource ${template}: memo.per 'tenant' needs the server's tenantOf`);
    }
    const twin = registry.twinOf(entry);
    if (twin) {
      throw new TypeError(
        `Resource ${template}: it matches just the URIs that ${twin.key} does, so one would hide the other`,
      );
    }
    this.#parts.delegates.willAdd(
      entry.isTemplate ? 'resourceTemplates' : 'resources',
      template,
      this.#owner,
    );
    const tool =
      definition.tool === undefined
        ? undefined
        : this.#prepareTool(definition.tool, this.#parts.modelTools.forResource(entry));

    registry.add(entry);
    this.#own.resources.add(template);
    if (tool) tools.add(tool);
  }

  removeResource(template: string): boolean {
    const { registry, tools } = this.#parts;
    const entry = registry.get(template);
    this.#own.resources.delete(template);
    if (!entry || !this.#mayRemove(entry)) return false;
    registry.remove(entry);
    const { tool } = entry.definition;
    if (tool !== undefined && tools.get(tool)?.resource === entry) tools.remove(tool);
    return true;
  }

  addTool(name: string, tool: OwnTool | { definition: LooseTool }): void {
    this.#parts.tools.add(this.#prepareTool(name, tool));
    this.#own.tools.add(name);
  }

  addPrompt(name: string, definition: PromptDefinition): void {
    const { prompts, report } = this.#parts;
    if (prompts.get(name)) throw new TypeError(`Prompt ${name}: this name is taken`);
    this.#parts.delegates.willAdd('prompts', name, this.#owner);
    prompts.add(promptEntry(name, definition, this.#owner, report));
    this.#own.prompts.add(name);
  }

  remove(kind: 'tools' | 'prompts', name: string): boolean {
    const entry = this.#parts[kind].get(name);
    this.#own[kind].delete(name);
    if (!entry || !this.#mayRemove(entry)) return false;
    this.#parts[kind].remove(name);
    return true;
  }

  addExtension(id: string, definition: ExtensionDefinition): void {
    this.#parts.extensions.add(id, definition, this.#owner);
    this.#own.extensions.add(id);
  }

  addDelegate(delegate: Delegate): void {
    this.#own.delegates.add(this.#parts.delegates.add(delegate, this.#owner));
  }

  removeAll(): void {
    const { resources, tools, prompts, extensions, delegates } = this.#own;
    for (const mounted of delegates) this.#parts.delegates.remove(mounted);
    for (const template of resources) this.removeResource(template);
    for (const name of tools) this.remove('tools', name);
    for (const name of prompts) this.remove('prompts', name);
    for (const id of extensions) this.#parts.extensions.remove(id);
  }

  #mayRemove({ owner }: { owner: Owner | undefined }): boolean {
    return !this.#owner || owner === this.#owner;
  }

  #prepareTool(name: string, tool: OwnTool | { definition: LooseTool }): ToolEntry {
    if (this.#parts.tools.get(name)) throw new TypeError(`Tool ${name}: this name is taken`);
    this.#parts.delegates.willAdd('tools', name, this.#owner);
    return { ...tool, ...toolEntry(name, tool.definition, this.#owner, this.#parts.report) };
  }
}
