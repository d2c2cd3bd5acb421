import type { AccessRule } from '../../base/auth.ts';
import type { Awaitable } from '../../base/awaitable.ts';
import type { CacheHint } from '../../base/options.ts';
import type { Schema, Validated } from '../../base/schema.ts';
import type { Context } from '../../dispatch/context.ts';

/** One method of an extension. */
export interface ExtensionMethod<ParamSchema = unknown> {
  /** The schema of its parameters, an object. `_meta` is not among them. */
  readonly params?: ParamSchema & Schema;
  /** How its result may be cached. Without this, the result carries no hints. */
  readonly cache?: CacheHint;
  /** Gates the method. To a caller who is denied, it does not exist. */
  readonly allow?: AccessRule;
  /** Its deadline, in place of the server's `timeouts.requestMs`. */
  readonly timeoutMs?: number;
  /** Runs with validated parameters, and gives the result. Nothing stands for `{}`. */
  readonly call: (
    params: Validated<ParamSchema, Record<string, unknown>>,
    context: Context,
  ) => Awaitable<object | undefined> | Awaitable<void>;
}

/** An extension of the protocol. */
export interface ExtensionDefinition<ParamSchemas = Record<string, unknown>> {
  /** What clients find under `capabilities.extensions`. Default: `{}`. */
  readonly settings?: Readonly<Record<string, unknown>>;
  /** Its methods, by name. */
  readonly methods?: { readonly [Name in keyof ParamSchemas]: ExtensionMethod<ParamSchemas[Name]> };
}
