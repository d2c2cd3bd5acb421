import { namedValues } from '@mcp-resources/schema';
import type { StandardSchemaV1 } from '@standard-schema/spec';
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
  /** Whether the caller may see where these values lead, laid over the filled-in ones. */
  readonly allows: (values: Readonly<Record<string, string>>) => Promise<boolean>;
}

/**
 * Suggestions for one variable or argument: a function, or a list of which those are offered that
 * start with the typed text, whatever its case and accents.
 */
export type Completer =
  | readonly Suggestion[]
  | ((
      typed: string,
      context: CompleteContext,
    ) => Awaitable<readonly Suggestion[] | Suggestions<Suggestion>>);

type Suggestion = string | number | bigint;

/** Some of a completer's values, as a query with a limit gives. */
export interface Suggestions<Value = string> {
  readonly values: readonly Value[];
  /** Whether there are more than these. */
  readonly hasMore?: boolean;
  /** How many there are in all. It is not sent where an access rule could hide some. */
  readonly total?: number;
}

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
  { auth, signal }: McpRequest,
  allows: CompleteContext['allows'] = async () => true,
): Promise<Suggestions> {
  const completer = completers && Object.hasOwn(completers, name) ? completers[name] : undefined;
  if (!completer) return { values: [] };
  if (typeof completer !== 'function') {
    const typed = fold(value);
    return {
      values: completer.map(String).filter((candidate) => fold(candidate).startsWith(typed)),
    };
  }
  const given = await completer(value, { params, auth, signal, allows });
  const { values, hasMore, total } = Object(Array.isArray(given) ? { values: given } : given);
  if (!Array.isArray(values) || !(total === undefined || Number.isSafeInteger(total))) {
    throw new HandlerError(`complete.${name} must return an array, or { values, hasMore, total }`);
  }
  return { values: values.map(String), hasMore: Boolean(hasMore) || total > values.length, total };
}

export function toCompletion({ values, hasMore = false, total = 0 }: Suggestions): Answer {
  const isCounted = !hasMore || total > values.length;
  const completion = {
    values: values.slice(0, MOST_VALUES),
    ...(isCounted && { total: Math.max(total, values.length) }),
    hasMore: hasMore || values.length > MOST_VALUES,
  };
  return { result: { completion } };
}

function fold(text: string): string {
  // Normalising a long run of accents takes quadratic time, so those that stand alone go first.
  return text.replace(ACCENTS, '').normalize('NFD').replace(ACCENTS, '').toLowerCase();
}

/** Adds a completer for each variable that has none, and whose schema names its values. */
export function withEnums(
  completers: Completers | undefined,
  schemas: readonly (readonly [name: string, schema: StandardSchemaV1])[],
): Completers | undefined {
  const enums = schemas
    .filter(([name]) => !(completers && Object.hasOwn(completers, name) && completers[name]))
    .map(([name, schema]) => [name, namedValues(schema)] as const)
    .filter(([, values]) => values.length > 0);
  return enums.length > 0 ? { ...completers, ...Object.fromEntries(enums) } : completers;
}
