import type { CompleteResult } from '@mcp-resources/protocol';
import type { Auth } from './auth.ts';
import type { Awaitable } from './awaitable.ts';
import { HandlerError } from './errors.ts';
import type { Call } from './requests/call.ts';

/** What a completion function gets beside the typed text. */
export interface CompleteContext {
  /** The other values that the user has filled in. No schema has seen them. */
  readonly params: Readonly<Record<string, string | undefined>>;
  /** The caller. */
  readonly auth: Auth | undefined;
  /** Aborts on cancellation, disconnect and shutdown. */
  readonly signal: AbortSignal;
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
}

const MOST_VALUES = 100;
const ACCENTS = /\p{M}/gu;

export async function suggest(
  completers: Completers | undefined,
  { name, value, params }: Typing,
  { auth, signal }: Call,
): Promise<string[]> {
  const completer = completers && Object.hasOwn(completers, name) ? completers[name] : undefined;
  if (!completer) return [];
  if (typeof completer !== 'function') {
    const typed = fold(value);
    return completer.map(String).filter((candidate) => fold(candidate).startsWith(typed));
  }
  const values = await completer(value, { params, auth, signal });
  if (!Array.isArray(values)) throw new HandlerError(`complete.${name} must return an array`);
  return values.map(String);
}

export function toCompletion(values: readonly string[]): CompleteResult {
  const total = values.length;
  return {
    completion: { values: values.slice(0, MOST_VALUES), total, hasMore: total > MOST_VALUES },
  };
}

function fold(text: string): string {
  // Normalising a long run of accents takes quadratic time, so those that stand alone go first.
  return text.replace(ACCENTS, '').normalize('NFD').replace(ACCENTS, '').toLowerCase();
}
