import type { ContentBlock } from '@mcp-resources/protocol';
import { ErrorCode } from '@mcp-resources/protocol/constants';
import type { CallerView } from './view.ts';

/** A read-only tool that is built on the caller's view. */
export interface ModelTool {
  readonly title: string;
  readonly description: string;
  readonly inputSchema: { readonly type: 'object'; readonly [keyword: string]: unknown };
  /** Takes the inputs as the client sent them. */
  call(input: Record<string, unknown>, context: ToolContext): Promise<ContentBlock[]>;
}

/** What one call of a tool works with. */
export interface ToolContext {
  readonly view: CallerView;
  /** The budget of the result. */
  readonly maxChars: number;
  /** Adds facts to the request's event. */
  annotate(details: Record<string, unknown>): void;
}

/** An error whose message is meant for the model. */
export class ToolError extends Error {
  /** The JSON-RPC error code. */
  readonly code: number;

  constructor(message: string, options: { code?: number; cause?: unknown } = {}) {
    super(message, options);
    this.code = options.code ?? ErrorCode.InvalidParams;
  }
}

export function isNotFound(error: unknown): error is Error {
  return Object(error).code === ErrorCode.ResourceNotFound;
}
