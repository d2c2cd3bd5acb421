import type { Icon, ToolAnnotations } from '@mcp-resources/protocol';
import type { Schema, Validated } from '@mcp-resources/schema';
import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { AccessRule } from '../../base/auth.ts';
import type { Awaitable } from '../../base/awaitable.ts';
import type { Blocks } from '../../base/content.ts';
import type { Frozen } from '../../base/json.ts';
import type { ToolContext } from '../../dispatch/context.ts';

/** A tool's result with all of its parts named. */
export interface ToolResult<Structured = unknown> {
  /** What the model reads. Default: the structured content as JSON text. */
  readonly content?: Blocks;
  /** What programs read. */
  readonly structuredContent?: Structured;
  /** Says that the call failed, in a way that `content` explains. */
  readonly isError?: boolean;
  /** Fields of your own. */
  readonly _meta?: Record<string, unknown>;
}

type Structured<Output> = Output extends StandardSchemaV1
  ? Frozen<StandardSchemaV1.InferInput<Output>>
  : unknown;

/** What `call` returns: blocks, or with `output` the structured value; or else a `ToolResult`. */
export type ToolReturn<Output> = undefined extends Output
  ? // biome-ignore lint/suspicious/noConfusingVoidType: a tool that returns nothing must fit.
    Blocks | ToolResult | void
  : Structured<Output> | ToolResult<Structured<Output>>;

/** A tool: metadata and its handler. */
export interface ToolDefinition<
  Input extends Schema | undefined = Schema | undefined,
  Output extends Schema | undefined = undefined,
  Returned = ToolReturn<Output>,
> {
  /** Its name, for people. */
  readonly title?: string;
  /** What it does, and when to use it. Models read this. */
  readonly description?: string;
  /** The schema of its arguments, an object. Without one it takes none. */
  readonly input?: Input;
  /** The schema of its structured result. */
  readonly output?: Output;
  /** Hints about its effects. */
  readonly annotations?: ToolAnnotations;
  /** Icons that a client may show. */
  readonly icons?: Frozen<Icon[]>;
  /** Fields of your own. */
  readonly _meta?: Record<string, unknown>;
  /** Gates the tool. To a caller who is denied, it does not exist. */
  readonly allow?: AccessRule;
  /** The deadline of a call, in place of the server's `timeouts.requestMs`. */
  readonly timeoutMs?: number;
  /** Runs with validated arguments. A throw becomes a result with `isError`. */
  readonly call: (
    input: Validated<Input, Record<string, unknown>>,
    context: ToolContext,
  ) => Awaitable<Returned>;
}
