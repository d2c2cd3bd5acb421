import type { CallerView } from '@mcp-resources/model-tools';
import type { Schema, Validated } from '@mcp-resources/schema';
import type { AccessRule, Auth } from '../../base/auth.ts';
import type { Awaitable } from '../../base/awaitable.ts';
import type { CacheHint } from '../../base/options.ts';
import type { Context } from '../../dispatch/context.ts';

/** The caller of an extension's method, and the server as that caller sees it. */
export interface ExtensionCaller {
  /** As last confirmed by `authenticate`. */
  readonly auth: Auth | undefined;
  /** The same only for callers with the same `auth`, client and connection, if any. Absent where that cannot be told. */
  readonly key: string | undefined;
  /** Until its token expires. It may be infinite. */
  readonly timeLeftMs: number;
  /** Aborts at its end. If that is for its token, `reason.cause.data.reason` is `token-revoked` or `token-expired`. */
  readonly signal: AbortSignal;
  /** Each of its reads has a deadline and reserves memory by itself, so do not `reserve` before one. */
  readonly view: CallerView;
}

/** A caller that lasts until `release`, the end of its token, `disconnect` or the server's close. */
export interface KeptCaller extends ExtensionCaller {
  release(): void;
}

/** The context of an extension's method. */
export interface ExtensionContext extends Context {
  /** The request's JSON-RPC id. */
  readonly id: string | number;
  /** The caller, until the request ends. */
  readonly caller: ExtensionCaller;
  /** The caller, for work after the answer. Its token is checked again as an open stream's is. */
  readonly keep: () => KeptCaller;
  /** Sends a notification with this request. Settles once the client can take another. */
  readonly notify: (method: string, params: Record<string, unknown>) => Promise<void>;
  /** Sends JSON to `onBroadcast` on the other replicas. Gives `false` on a server with no backplane. */
  readonly broadcast: (message: Record<string, unknown>) => Promise<boolean>;
}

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
  /**
   * Says that its request stays open, with no deadline, and counts as a subscription. When the server
   * wants to end it, `caller.signal` aborts, and a second is left for a last word.
   */
  readonly streams?: boolean;
  /** Runs with validated parameters, and gives the result. Nothing stands for `{}`. */
  readonly call: (
    params: Validated<ParamSchema, Record<string, unknown>>,
    context: ExtensionContext,
  ) => Awaitable<object | undefined> | Awaitable<void>;
}

/** An extension of the protocol. */
export interface ExtensionDefinition<ParamSchemas = Record<string, unknown>> {
  /** What clients find under `capabilities.extensions`. Default: `{}`. */
  readonly settings?: Readonly<Record<string, unknown>>;
  /** Hides it from clients of the earlier revisions. */
  readonly since?: '2026-07-28';
  /** Hears another replica's `broadcast`. That may run another release, so give messages a version. */
  readonly onBroadcast?: (message: Record<string, unknown>) => unknown;
  /** Its methods, by name. */
  readonly methods?: { readonly [Name in keyof ParamSchemas]: ExtensionMethod<ParamSchemas[Name]> };
}
