import {
  ErrorCode,
  InsufficientScopeError,
  ResourceError,
  type ServerEvent,
} from '@mcp-resources/server';
import type { Attributes } from '@opentelemetry/api';

export type RequestEvent = Extract<ServerEvent, { type: 'request' | 'nested' }>;

/** What a request asks for. */
export interface Operation {
  readonly method: string;
  readonly name?: string | undefined;
  readonly template?: string | undefined;
  readonly revision?: string | undefined;
}

/** The conventions do not count these as the server's errors. */
const CALLERS_FAULTS: readonly number[] = [
  ErrorCode.ParseError,
  ErrorCode.InvalidRequest,
  ErrorCode.MethodNotFound,
  ErrorCode.InvalidParams,
  ErrorCode.ResourceNotFound,
];

/** The tool or prompt, where the method is for one. */
export function targetOf({ method, name }: Operation): string | undefined {
  return method === 'tools/call' || method === 'prompts/get' ? name : undefined;
}

export function operationAttributes(operation: Operation): Attributes {
  const { method, template, revision } = operation;
  const isTool = method === 'tools/call';
  return present({
    'mcp.method.name': method,
    'mcp.protocol.version': revision,
    'gen_ai.operation.name': isTool ? 'execute_tool' : undefined,
    [isTool ? 'gen_ai.tool.name' : 'gen_ai.prompt.name']: targetOf(operation),
    'mcp_resources.template': template,
  });
}

/** `isToolError` says that the client got a result with `isError`, and so no error code. */
export function endingAttributes(event: RequestEvent, isToolError: boolean): Attributes {
  const code = isToolError ? undefined : codeOf(event);
  const fault = code === undefined || CALLERS_FAULTS.includes(code) ? undefined : String(code);
  return present({
    'mcp_resources.outcome': event.outcome,
    'error.type': isToolError ? 'tool_error' : fault,
    // The conventions are changing this name, and dashboards go by either.
    'rpc.status_code': code?.toString(),
    'rpc.response.status_code': code?.toString(),
  });
}

/** The JSON-RPC error code that the client got. */
function codeOf({ outcome, error, revision = '' }: RequestEvent): number | undefined {
  if (outcome === 'ok' || outcome === 'cancelled') return undefined;
  if (outcome === 'timeout') return ErrorCode.Timeout;
  if (error instanceof InsufficientScopeError) return ErrorCode.InvalidRequest;
  if (!(error instanceof ResourceError))
    return outcome === 'error' ? ErrorCode.InternalError : ErrorCode.InvalidRequest;
  const isRetired = error.code === ErrorCode.ResourceNotFound && revision >= '2026-07-28';
  return isRetired ? ErrorCode.InvalidParams : error.code;
}

/** To the metrics SDK, an undefined value is a label like any other. */
function present(attributes: Attributes): Attributes {
  return Object.fromEntries(Object.entries(attributes).filter(([, value]) => value !== undefined));
}
