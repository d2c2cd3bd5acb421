import { MetaKey } from '@mcp-resources/protocol/constants';

/** The few parts of a message that HTTP cares about. The server validates the whole. */
export interface Outline {
  /** The id of a request. */
  readonly id: string | number | undefined;
  readonly isResponse: boolean;
  readonly method: string | undefined;
  /** The revision that `_meta` names. */
  readonly version: string | undefined;
  /** The tool, prompt or resource that the request is for. */
  readonly name: string | undefined;
}

interface Unchecked {
  id?: unknown;
  method?: unknown;
  result?: unknown;
  error?: unknown;
  params?: { name?: unknown; uri?: unknown; _meta?: Record<string, unknown> };
}

/** The methods that have an `Mcp-Name` header, and the parameter that it mirrors. */
export const NAMED_BY: ReadonlyMap<unknown, 'name' | 'uri'> = new Map([
  ['resources/read', 'uri'],
  ['tools/call', 'name'],
  ['prompts/get', 'name'],
  ['events/poll', 'name'],
  ['events/stream', 'name'],
  ['events/subscribe', 'name'],
  ['events/unsubscribe', 'name'],
]);

/** Outlines any JSON value. A part of the wrong type counts as absent. */
export function outline(message: unknown): Outline {
  const { id, method, params } = (message ?? {}) as Unchecked;
  const namedBy = NAMED_BY.get(method);
  const isResponse = method === undefined && hasOutcome(message);
  return {
    id: isResponse ? undefined : asId(id),
    isResponse,
    method: asText(method),
    version: asText(params?._meta?.[MetaKey.ProtocolVersion]),
    name: namedBy && asText(params?.[namedBy]),
  };
}

function hasOutcome(message: unknown): boolean {
  const { result, error } = (message ?? {}) as Unchecked;
  return result !== undefined || error !== undefined;
}

function asId(value: unknown): string | number | undefined {
  return Number.isInteger(value) ? (value as number) : asText(value);
}

function asText(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}
