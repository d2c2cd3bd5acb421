import type { Auth } from '../../base/auth.ts';
import type { Awaitable } from '../../base/awaitable.ts';
import { HandlerError } from '../../base/errors.ts';
import type { Answer } from '../../dispatch/methods.ts';
import type { McpRequest } from '../../dispatch/request.ts';

/** What a completion function gets beside the typed text. */
export interface CompleteContext {
  /** The other values that the user has filled in. No schema has seen them. */
  readonly params: Readonly<Record<string, string | undefined>>;
  /** The caller. */
  readonly auth: Auth | undefined;
  /** Aborts on cancellation, disconnect and shutdown. */
  readonly signal: AbortSignal;
  /**
   * Whether the caller may see where these values lead, laid over the filled-in ones. It is there
   * only for a resource, and only while a rule could hide one.
   */
  readonly allows?: (values: Readonly<Record<string, string>>) => Promise<boolean>;
}

/**
 * Suggestions for one variable or argument: a function, or a list of which those are offered that
 * start with the typed text, whatever its case and accents.
 */
export type Completer =
  | readonly (string | number | bigint)[]
  | ((typed: string, context: CompleteContext) => Awaitable<readonly (string | number | bigint)[]>);

export type Completers = Readonly<Record<string, Completer | undefined>>;

/** The variable or argument that is being typed, and those that are filled in already. */
export interface Typing {
  readonly name: string;
  readonly value: string;
  readonly params: Readonly<Record<string, string>>;
  /** The request's parameters, for a module's middleware. */
  readonly asked: object;
}

const MOST_VALUES = 100;
const ACCENTS = /\p{M}/gu;

export async function suggest(
  completers: Completers | undefined,
  { name, value, params }: Typing,
  { auth, signal }: McpRequest,
  allows?: CompleteContext['allows'],
): Promise<string[]> {
  const completer = completers && Object.hasOwn(completers, name) ? completers[name] : undefined;
  if (!completer) return [];
  if (typeof completer !== 'function') {
    const typed = fold(value);
    return completer.map(String).filter((candidate) => fold(candidate).startsWith(typed));
  }
  const values = await completer(value, { params, auth, signal, ...(allows && { allows }) });
  if (!Array.isArray(values)) throw new HandlerError(`complete.${name} must return an array`);
  return values.map(String);
}

export function toCompletion(values: readonly string[]): Answer {
  const total = values.length;
  const completion = { values: values.slice(0, MOST_VALUES), total, hasMore: total > MOST_VALUES };
  return { result: { completion } };
}

function fold(text: string): string {
  // Normalising a long run of accents takes quadratic time, so those that stand alone go first.
  return text.replace(ACCENTS, '').normalize('NFD').replace(ACCENTS, '').toLowerCase();
}
