import { MetaKey } from '@mcp-resources/protocol/constants';

/** The few parts of a message that HTTP cares about. The server validates the whole. */
export interface Outline {
  readonly id: string | number | undefined;
  readonly method: string | undefined;
  /** The revision that `_meta` names. */
  readonly version: string | undefined;
  /** The tool, prompt or resource that the request is for. */
  readonly name: string | undefined;
}

interface Unchecked {
  id?: unknown;
  method?: unknown;
  params?: { name?: unknown; uri?: unknown; _meta?: Record<string, unknown> };
}

/** The methods that have an `Mcp-Name` header, and the parameter that it mirrors. */
export const NAMED_BY: ReadonlyMap<unknown, 'name' | 'uri'> = new Map([
  ['resources/read', 'uri'],
  ['tools/call', 'name'],
  ['prompts/get', 'name'],
]);

/** Outlines any JSON value. A part of the wrong type counts as absent. */
export function outline(message: unknown): Outline {
  const { id, method, params } = (message ?? {}) as Unchecked;
  const namedBy = NAMED_BY.get(method);
  return {
    id: Number.isInteger(id) ? (id as number) : asText(id),
    method: asText(method),
    version: asText(params?._meta?.[MetaKey.ProtocolVersion]),
    name: namedBy && asText(params?.[namedBy]),
  };
}

function asText(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}
