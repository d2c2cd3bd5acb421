import type { Icon, PromptArgument, Role } from '@mcp-resources/protocol';
import type { Schema, Validated } from '@mcp-resources/schema';
import type { AccessRule } from '../../base/auth.ts';
import type { Awaitable } from '../../base/awaitable.ts';
import type { Blocks } from '../../base/content.ts';
import type { Frozen } from '../../base/json.ts';
import type { Context } from '../../dispatch/context.ts';
import type { Completer } from '../completion/completer.ts';

/** A prompt's arguments: a list of their names, or the schema of an object. Clients send them as text. */
export type PromptArguments = readonly Readonly<PromptArgument>[] | Schema;

/** What a prompt's handler gets for its arguments. */
export type PromptInput<Arguments> = Arguments extends readonly (infer Each extends {
  name: string;
})[]
  ? { [One in Each as One['name']]: One extends { required: true } ? string : string | undefined }
  : Validated<Arguments, Record<string, string | undefined>>;

/** One turn of a prompt. Each of its blocks becomes a message. */
export interface PromptTurn {
  /** Who says it. */
  readonly role: Role;
  /** What is said. */
  readonly content: Blocks;
}

/** What `get` returns: blocks for the user to say, or turns, with a description if you like. */
export type PromptResult =
  | Blocks
  | readonly (PromptTurn | Blocks)[]
  | { readonly description?: string; readonly messages: readonly PromptTurn[] };

/** A prompt: metadata and its handler. */
export interface PromptDefinition<
  Arguments extends PromptArguments | undefined = PromptArguments | undefined,
> {
  /** Its name, for people. */
  readonly title?: string;
  /** What it is for. */
  readonly description?: string;
  /** What the user fills in. */
  readonly arguments?: Arguments;
  /** Suggests values for arguments. */
  readonly complete?: {
    readonly [Name in keyof PromptInput<NoInfer<Arguments>>]?: Completer;
  };
  /** Icons that a client may show. */
  readonly icons?: Frozen<Icon[]>;
  /** Fields of your own. */
  readonly _meta?: Record<string, unknown>;
  /** Gates the prompt. To a caller who is denied, it does not exist. */
  readonly allow?: AccessRule;
  /** The deadline of `get` and of completions, in place of the server's `timeouts.requestMs`. */
  readonly timeoutMs?: number;
  /** Runs with validated arguments. */
  readonly get: (input: PromptInput<Arguments>, context: Context) => Awaitable<PromptResult>;
}
