import type { ListOptions } from '@mcp-resources/model-tools';
import type { ServerCapabilities } from '@mcp-resources/protocol';
import { type ItemsField, mendItems } from '@mcp-resources/protocol/wire';
import { type Awaitable, andThen } from '../base/awaitable.ts';
import type { Report } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import type { CacheHint } from '../base/options.ts';
import type { McpRequest } from './request.ts';

/** What a method gives. */
export interface Answer {
  readonly result: object;
  /** How the result may be cached. */
  readonly cache?: CacheHint | undefined;
  /** What went wrong, where a result stands for a failure, as a tool's does. */
  readonly error?: unknown;
}

/** One JSON-RPC method. An era's own methods get a wider kind of request. */
export interface Method<Params = never, Request = never> {
  /** The one era that has it, unless both do. */
  readonly era?: 'legacy' | 'modern';
  /** Gets parameters that have been checked. A list may be told which part of it is wanted. */
  readonly run: (params: Params, request: Request, wanted?: ListOptions) => Awaitable<Answer>;
  /** Gives the parameters with each of their URIs replaced, given the spelling that it is served in. */
  readonly mapUris?: (
    params: JsonObject,
    replace: (uri: string, served: string) => string,
  ) => JsonObject;
  /** Whether this server has the method at present. */
  readonly offered?: () => boolean;
  /** Whether its requests stay open by design, and so have no deadline and are not in flight. */
  readonly isStream?: boolean;
  /** Whether its result carries cache hints. */
  readonly cacheable?: boolean;
  /** For a method that may ask the client: a snapshot of the parameters that an answer is bound to. */
  readonly subject?: (params: JsonObject) => () => unknown;
  /** The one resource that a request is for, where that is not in `params.uri`. */
  readonly uri?: (params: JsonObject) => unknown;
  /** The template of the resource that a request is for, if any serves it. */
  readonly template?: (params: JsonObject) => string | undefined;
}

type Advertiser = (era: 'legacy' | 'modern') => ServerCapabilities | false;

/** Every method of the server, and the capabilities that advertise them. Features enter their own. */
export class MethodTable {
  readonly #methods = new Map<string, Method>();
  readonly #advertisers: Advertiser[] = [];

  add<Params, Request extends McpRequest = McpRequest>(
    name: string,
    method: Method<Params, Request>,
  ): void {
    this.#methods.set(name, method);
  }

  remove(name: string): void {
    this.#methods.delete(name);
  }

  /** The method of that name, in any era and whether or not it is offered. */
  get(name: string): Method | undefined {
    return this.#methods.get(name);
  }

  /** The method that a client of that era gets. */
  find(name: string, era: 'legacy' | 'modern'): Method | undefined {
    const method = this.#methods.get(name);
    return method && (method.era ?? era) === era && method.offered?.() !== false
      ? method
      : undefined;
  }

  /** Adds to the capabilities. `part` is asked each time, and gives `false` for nothing. */
  advertise(part: Advertiser): void {
    this.#advertisers.push(part);
  }

  capabilitiesIn(era: 'legacy' | 'modern'): ServerCapabilities {
    return Object.assign({}, ...this.#advertisers.map((part) => part(era)));
  }
}

/** Gives a method's `run` that mends the items of what it builds for a client. */
export function mending<Params extends object>(
  field: ItemsField,
  report: Report,
  run: Method<Params, McpRequest>['run'],
): typeof run {
  return (params, request) =>
    andThen(run(params, request), (answer) => {
      const { uri } = params as JsonObject;
      const items = (answer.result as JsonObject)[field];
      if (request.nested || !Array.isArray(items)) return answer;
      // The usual read.
      if (uri && items.length === 1 && items[0]?.uri === uri) return answer;
      const mended = mendItems(field, items, report, uri);
      return { ...answer, result: { ...answer.result, [field]: mended } };
    });
}
