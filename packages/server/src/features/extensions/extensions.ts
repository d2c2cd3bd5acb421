import { MODERN_REVISION } from '@mcp-resources/protocol/constants';
import { documentProblem, stringify } from '@mcp-resources/protocol/wire';
import { explain, type Validate, validator } from '@mcp-resources/schema';
import { both, type Visibility, visibility } from '../../base/auth.ts';
import { attempt } from '../../base/awaitable.ts';
import {
  HandlerError,
  invalidParams,
  methodNotFound,
  refuseParams,
  withOutcome,
} from '../../base/errors.ts';
import { isObject, type JsonObject } from '../../base/json.ts';
import { checkCacheHint, checkNames, publicBesideRule } from '../../base/options.ts';
import { HandlerContext } from '../../dispatch/handler-context.ts';
import type { Method } from '../../dispatch/methods.ts';
import { asOwner, type Owner } from '../../dispatch/middleware.ts';
import { type McpRequest, throwIfAborted } from '../../dispatch/request.ts';
import type { Services } from '../../dispatch/services.ts';
import { checkDefinition, type Fields } from '../catalog/check-definition.ts';
import type {
  ExtensionCaller,
  ExtensionContext,
  ExtensionDefinition,
  ExtensionMethod,
  KeptCaller,
} from './definition.ts';

const LABEL = '[a-z](?:[a-z\\d-]*[a-z\\d])?';
const EXTENSION_ID = new RegExp(`^${LABEL}(?:\\.${LABEL})*/[a-z\\d](?:[\\w.-]*[a-z\\d])?$`, 'i');

/** The protocol's names that a server never serves, and JSON-RPC's own. */
const RESERVED =
  /^(?:notifications\/|rpc\.|(?:roots\/list|sampling\/createMessage|elicitation\/create)$)/;

interface Registered extends Pick<ExtensionDefinition, 'since' | 'onBroadcast'> {
  readonly settings: JsonObject;
  readonly methods: string[];
}

/** The extensions that are registered. Their methods stand in the table beside the protocol's. */
export class Extensions {
  readonly #byId = new Map<string, Registered>();
  readonly #services: ExtensionServices;

  constructor(services: ExtensionServices) {
    this.#services = services;
    services.bus.onNote('extension', ({ id, message }) => {
      const hear = this.#byId.get(String(id))?.onBroadcast;
      if (hear && isObject(message)) attempt(() => hear(message), services.report);
    });
    services.methods.advertise((era) => {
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

    const { bus, hasBackplane } = this.#services;
    const broadcast = async (message: JsonObject) => {
      if (hasBackplane) await bus.publishNote('extension', { id, message });
      return hasBackplane;
    };
    const extension = { owner, isModernOnly: since !== undefined, broadcast };
    const prepared = Object.entries(methods).map(([name, method]) => {
      if (this.#services.methods.get(name) || RESERVED.test(name))
        throw refuse(`the method ${name} is taken`);
      return [name, extensionMethod(name, method, extension, this.#services)] as const;
    });
    this.#byId.set(id, {
      settings: JSON.parse(stringify(settings)),
      methods: Object.keys(methods),
      since,
      onBroadcast,
    });
    for (const [name, method] of prepared) this.#services.methods.add(name, method);
  }

  remove(id: string): void {
    for (const name of this.#byId.get(id)?.methods ?? []) this.#services.methods.remove(name);
    this.#byId.delete(id);
  }
}

/** What only a higher layer can do with a request. `visibleTo` is the method's own rule. */
export interface Wire<Request extends McpRequest = McpRequest> {
  callerOf(request: Request, visibleTo: Visibility | undefined): ExtensionCaller;
  keep(request: Request, visibleTo: Visibility | undefined): KeptCaller;
  notify(request: Request, method: string, params: JsonObject): Promise<void>;
}

/** What the methods of one extension share. */
interface Extension {
  readonly owner: Owner | undefined;
  readonly isModernOnly: boolean;
  readonly broadcast: ExtensionContext['broadcast'];
}

interface ExtensionServices extends Services {
  readonly wire: Wire;
}

const FIELDS: Fields = {
  call: 'function',
  allow: 'function',
  params: 'any',
  cache: 'object',
  timeoutMs: 'duration',
  streams: 'boolean',
};

/** An extension's method, with validation, rules and a context like any of the protocol's. */
function extensionMethod(
  name: string,
  definition: ExtensionMethod,
  { owner, isModernOnly, broadcast }: Extension,
  { wire, mentions, limits, report }: ExtensionServices,
): Method<JsonObject, McpRequest> {
  const label = `Method ${name}`;
  checkDefinition(label, definition, FIELDS);
  const { params: schema, cache, timeoutMs, streams } = definition;
  checkCacheHint(cache);
  const visibleTo = both(owner?.visibleTo, visibility(definition, report));
  if (visibleTo && cache?.scope === 'public') throw publicBesideRule(label);
  const validateParams: Validate = schema
    ? validator(schema, label, report)
    : (value) => ({ value });

  return {
    cacheable: cache !== undefined,
    isStream: streams === true,
    async run(params, request) {
      if (isModernOnly && request.revision !== MODERN_REVISION)
        throw methodNotFound(name, request.revision);
      // A stream's is made at once, since that counts it against the limits.
      let caller = streams ? wire.callerOf(request, visibleTo) : undefined;
      if ((await visibleTo?.(request.auth)) === false) {
        throw withOutcome('denied', methodNotFound(name, request.revision));
      }
      // Only now, since what is denied must look absent whatever its parameters.
      refuseParams(documentProblem(params, 'params', limits));
      request.limitTime(timeoutMs);

      const context = Object.assign(new HandlerContext(request, mentions), {
        id: request.id,
        keep: () => wire.keep(request, visibleTo),
        notify: (method: string, params: JsonObject) => wire.notify(request, method, params),
        broadcast,
      }) as HandlerContext & ExtensionContext;
      const get = () => (caller ??= wire.callerOf(request, visibleTo));
      Object.defineProperty(context, 'caller', { enumerable: true, get });

      return asOwner({ owner }, { method: name, params }, request, async () => {
        const { _meta, ...own } = params;
        const checked = await validateParams(own);
        if (checked.issues) throw invalidParams(`Invalid params: ${explain(checked.issues)}`);
        throwIfAborted(request);
        const result = (await definition.call(checked.value as JsonObject, context)) ?? {};
        if (!isObject(result)) throw new HandlerError(`${label} must return an object`);
        const isPersonal = HandlerContext.isPersonal(context) || caller !== undefined;
        return { result, cache: isPersonal ? { ttlMs: cache?.ttlMs } : cache };
      });
    },
  };
}
