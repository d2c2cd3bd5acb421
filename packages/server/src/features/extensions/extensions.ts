import { MODERN_REVISION } from '@mcp-resources/protocol/constants';
import type { Bus } from '../../backplane/bus.ts';
import { attempt } from '../../base/awaitable.ts';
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

interface Parts extends ExtensionParts {
  readonly bus: Bus;
  readonly hasBackplane: boolean;
}

interface Registered extends Pick<ExtensionDefinition, 'since' | 'onBroadcast'> {
  readonly settings: JsonObject;
  readonly methods: string[];
}

/** The extensions that are registered. Their methods stand in the table beside the protocol's. */
export class Extensions {
  readonly #byId = new Map<string, Registered>();
  readonly #methods: MethodTable;
  readonly #parts: Parts;

  constructor(methods: MethodTable, parts: Parts) {
    this.#methods = methods;
    this.#parts = parts;
    parts.bus.onNote('extension', ({ id, message }) => {
      const hear = this.#byId.get(String(id))?.onBroadcast;
      if (hear && isObject(message)) attempt(() => hear(message), parts.report);
    });
    methods.advertise((era) => {
      const settings = [...this.#byId]
        .filter(([, { since }]) => !since || era === 'modern')
        .map(([id, { settings }]) => [id, settings]);
      return settings.length > 0 && { extensions: Object.fromEntries(settings) };
    });
  }

  /** Adds all of an extension, or throws and adds nothing. */
  add(id: string, definition: ExtensionDefinition, owner: Owner | undefined): void {
    const refuse = (problem: string) => new TypeError(`Extension ${id}: ${problem}`);
    if (!EXTENSION_ID.test(id))
      throw refuse('an id is a prefix and a name, as in com.example/stats');
    if (this.#byId.has(id)) throw refuse('this id is taken');
    checkNames('', definition, ['settings', 'methods', 'since', 'onBroadcast']);
    const { settings = {}, methods = {}, since, onBroadcast } = definition;
    if (!isObject(settings) || !isObject(methods))
      throw refuse('settings and methods must be objects');
    if (since !== undefined && since !== MODERN_REVISION)
      throw refuse(`since can only be '${MODERN_REVISION}'`);
    if (onBroadcast !== undefined && typeof onBroadcast !== 'function')
      throw refuse('onBroadcast must be a function');

    const { bus, hasBackplane } = this.#parts;
    const broadcast = async (message: JsonObject) => {
      if (hasBackplane) await bus.publishNote('extension', { id, message });
      return hasBackplane;
    };
    const extension = { owner, isModernOnly: since !== undefined, broadcast };
    const prepared = Object.entries(methods).map(([name, method]) => {
      if (this.#methods.get(name) || RESERVED.test(name))
        throw refuse(`the method ${name} is taken`);
      return [name, extensionMethod(name, method, extension, this.#parts)] as const;
    });
    this.#byId.set(id, {
      settings: JSON.parse(stringify(settings)),
      methods: Object.keys(methods),
      since,
      onBroadcast,
    });
    for (const [name, method] of prepared) this.#methods.add(name, method);
  }

  remove(id: string): void {
    for (const name of this.#byId.get(id)?.methods ?? []) this.#methods.remove(name);
    this.#byId.delete(id);
  }
}
