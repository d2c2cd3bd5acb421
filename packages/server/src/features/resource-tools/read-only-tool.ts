import type { Blocks } from '../../base/blocks.ts';
import { ResourceError, refusalOf } from '../../base/errors.ts';
import { outcomeOf, withOutcome } from '../../base/outcome.ts';
import { HandlerContext } from '../../dispatch/handler-context.ts';
import type { McpRequest } from '../../dispatch/request.ts';
import type { LooseTool } from '../tools/entry.ts';
import { clip } from './text.ts';

/** A tool that makes requests as its caller. Its errors fit the budget too. */
export function readOnlyTool<Input>(
  listing: Omit<LooseTool, 'call'>,
  maxChars: number,
  run: (input: Input, request: McpRequest) => Promise<Blocks>,
): LooseTool {
  const shorten = (error: unknown): never => {
    const isLong = error instanceof ResourceError && error.message.length > maxChars;
    if (!isLong || refusalOf(error)) throw error;
    const short = new ResourceError(clip(error.message, maxChars), {
      code: error.code,
      cause: error,
    });
    throw withOutcome(outcomeOf(error), short);
  };
  return {
    ...listing,
    annotations: { readOnlyHint: true },
    call: (input, context) => run(input as Input, HandlerContext.requestOf(context)).catch(shorten),
  };
}
