import { type Auth, errorWithoutToken, withoutToken } from '../base/auth.ts';
import { attempt } from '../base/awaitable.ts';
import type { Outcome, Report } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import type { Method } from './methods.ts';
import { type McpRequest, type Trace, traceOf } from './request.ts';

/** A request that has ended. One that a handler made, as with `embed`, has the type `nested`. */
interface RequestEvent<Type extends 'request' | 'nested' = 'request'> {
  readonly type: Type;
  readonly method: string;
  readonly outcome: Outcome;
  readonly durationMs: number;
  readonly auth: Auth | undefined;
  /** The resource that it asked for. */
  readonly uri: string | undefined;
  /** The template, or fixed URI, that serves that resource. */
  readonly template: string | undefined;
  /** The tool or prompt that it asked for. */
  readonly name: string | undefined;
  /** What was thrown, before it was masked for the client, or a stand-in if that holds the token. */
  readonly error: unknown;
  /** What a tool said of its work, such as a search's `query` and the `uris` that it showed. */
  readonly details: Readonly<Record<string, unknown>> | undefined;
  readonly id: string | number | undefined;
  /** The revision of the protocol, unless the request was refused before that was known. */
  readonly revision: string | undefined;
  /** The client's trace context: the same object that middleware got for this request. */
  readonly trace: Trace;
}

/** What `observe` tells. Later releases may add types, so skip those that you do not know. */
export type ServerEvent =
  | RequestEvent
  | RequestEvent<'nested'>
  /** A caller was turned away for its token. */
  | {
      readonly type: 'authentication';
      readonly outcome: 'missing' | 'invalid' | 'insufficient-scope' | 'error';
    }
  /** A notification went to a subscriber: of a resource, or without `uri` of a list. */
  | {
      readonly type: 'delivery';
      readonly method: string;
      readonly auth: Auth | undefined;
      readonly uri: string | undefined;
      readonly template: string | undefined;
    }
  /** The other replicas went out of reach, or are back and messages may have been lost. */
  | { readonly type: 'backplane'; readonly state: 'up' | 'down' };

/** Tells observers how a request ended. */
export type Conclude = (outcome: Outcome, error?: unknown) => void;

const details = new WeakMap<object, JsonObject>();

export function annotate(request: McpRequest, facts: JsonObject): void {
  details.set(request, { ...details.get(request), ...facts });
}

/** Those who called `observe`. While there are none, no event is made. */
export class Observers {
  readonly #observers = new Set<{ observe: (event: ServerEvent) => unknown }>();
  readonly #report: Report;

  constructor(report: Report) {
    this.#report = report;
  }

  get any(): boolean {
    return this.#observers.size > 0;
  }

  add(observe: (event: ServerEvent) => unknown): () => void {
    if (typeof observe !== 'function') throw new TypeError('An observer must be a function');
    const observer = { observe };
    this.#observers.add(observer);
    return () => void this.#observers.delete(observer);
  }

  emit(event: ServerEvent): void {
    const safe = 'auth' in event ? { ...event, auth: withoutToken(event.auth) } : event;
    for (const { observe } of this.#observers) attempt(() => observe(safe), this.#report);
  }

  /** Starts the clock of a request, whose parameters may be anything. */
  begin(
    type: 'request' | 'nested',
    method: string,
    params: JsonObject,
    served: Method | undefined,
    request: Partial<McpRequest>,
  ): Conclude | undefined {
    if (!this.any) return undefined;
    const startedAt = performance.now();
    const { id, auth, revision } = request;
    const trace = traceOf(request, params);
    const [uri, name] = [served?.uri?.(params) ?? params.uri, params.name].map((text) =>
      typeof text === 'string' ? text : undefined,
    );
    const template = served?.template?.(params);
    return (outcome, error) => {
      const durationMs = performance.now() - startedAt;
      this.emit({
        type,
        method,
        outcome,
        durationMs,
        auth,
        uri,
        template,
        name,
        error: errorWithoutToken(error, auth),
        details: details.get(request),
        id,
        revision,
        trace,
      });
    };
  }
}
