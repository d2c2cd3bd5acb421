import type { Icon, PromptArgument, Role } from '@mcp-resources/protocol';
import type { AccessRule } from '../auth.ts';
import type { Awaitable } from '../awaitable.ts';
import type { Blocks } from '../blocks.ts';
import type { Completer } from '../completion.ts';
import type { Context } from '../context.ts';
import type { Frozen } from '../json.ts';
import type { Schema, Validated } from '../schema.ts';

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
  readonly complete?: { readonly [Name in keyof PromptInput<NoInfer<Arguments>>]?: Completer };
  /** Icons that a client may show. */
  readonly icons?: Frozen<Icon[]>;
  /** Fields of your own. */
  readonly _meta?: Record<string, unknown>;
  /** Gates the prompt. To a caller who is denied, it does not exist. */
  readonly allow?: AccessRule;
  /** Runs with validated arguments. */
  readonly get: (input: PromptInput<Arguments>, context: Context) => Awaitable<PromptResult>;
}
