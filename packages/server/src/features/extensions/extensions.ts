import { checkNames } from '../../base/check-options.ts';
import { isObject, type JsonObject, stringify } from '../../base/json.ts';
import type { MethodTable } from '../../dispatch/methods.ts';
import type { Owner } from '../../dispatch/owner.ts';
import type { ExtensionDefinition } from './definition.ts';
import { type ExtensionParts, extensionMethod } from './method.ts';

const LABEL = '[a-z](?:[a-z\\d-]*[a-z\\d])?';
const EXTENSION_ID = new RegExp(`^${LABEL}(?:\\.${LABEL})*/[a-z\\d](?:[\\w.-]*[a-z\\d])?$`, 'i');

/** The protocol's names that a server never serves, and JSON-RPC's own. */
const RESERVED =
  /^(?:notifications\/|rpc\.|(?:roots\/list|sampling\/createMessage|elicitation\/create)$)/;

/** The extensions that are registered. Their methods stand in the table beside the protocol's. */
export class Extensions {
  readonly #byId = new Map<string, { settings: JsonObject; methods: string[] }>();
  readonly #methods: MethodTable;
  readonly #parts: ExtensionParts;

  constructor(methods: MethodTable, parts: ExtensionParts) {
    this.#methods = methods;
    this.#parts = parts;
    methods.advertise(() => {
      const settings = [...this.#byId].map(([id, { settings }]) => [id, settings]);
      return settings.length > 0 && { extensions: Object.fromEntries(settings) };
    });
  }

  /** Adds all of an extension, or throws and adds nothing. */
  add(id: string, definition: ExtensionDefinition, owner: Owner | undefined): void {
    const refuse = (problem: string) => new TypeError(`Extension ${id}: ${problem}`);
    if (!EXTENSION_ID.test(id))
      throw refuse('an id is a prefix and a name, as in com.example/stats');
    if (this.#byId.has(id)) throw refuse('this id is taken');
    checkNames('', definition, ['settings', 'methods']);
    const { settings = {}, methods = {} } = definition;
    if (!isObject(settings) || !isObject(methods))
      throw refuse('settings and methods must be objects');

    const prepared = Object.entries(methods).map(([name, method]) => {
      if (this.#methods.get(name) || RESERVED.test(name))
        throw refuse(`the method ${name} is taken`);
      return [name, extensionMethod(name, method, owner, this.#parts)] as const;
    });
    this.#byId.set(id, {
      settings: JSON.parse(stringify(settings)),
      methods: Object.keys(methods),
    });
    for (const [name, method] of prepared) this.#methods.add(name, method);
  }

  remove(id: string): void {
    for (const name of this.#byId.get(id)?.methods ?? []) this.#methods.remove(name);
    this.#byId.delete(id);
  }
}
