import type { LoggingLevel } from '@mcp-resources/protocol';
import type { DelegateContext } from '@mcp-resources/server';
import { type DelegateCaller, ErrorCode } from '@mcp-resources/server';
import type { Fields, Message } from './link.ts';

/** Passes an instance's notification to its client: with the request that caused it, where one did. */
export function relayNotification(
  method: string,
  params: Fields,
  context: DelegateContext | undefined,
  caller: DelegateCaller,
): void {
  const _meta = params._meta as object | undefined;
  if (method === 'notifications/progress') {
    const { progress, total, message } = params as {
      progress: number;
      total?: number;
      message?: string;
    };
    context?.progress(progress, total, message, _meta);
  } else if (method === 'notifications/message' && context) {
    context.log(
      params.level as LoggingLevel,
      params.data,
      params.logger as string | undefined,
      _meta,
    );
  } else {
    caller.notify(method, params);
  }
}

const ASKS = new Map<string, (asker: Asker, params: never, signal: AbortSignal) => Promise<object>>(
  [
    ['elicitation/create', (asker, params, signal) => asker.elicit('elicitation', params, signal)],
    ['sampling/createMessage', (asker, params, signal) => asker.sample('sampling', params, signal)],
    ['roots/list', (asker, _, signal) => asker.roots('roots', signal)],
  ],
);

type Asker = Pick<DelegateCaller, 'elicit' | 'sample' | 'roots'>;

/** The response to an instance's request. Without an `asker`, the client takes no questions. */
export async function relayQuestion(
  method: string,
  params: Fields,
  asker: Asker | undefined,
  signal: AbortSignal,
): Promise<Message> {
  if (method === 'ping') return { result: {} };
  const ask = ASKS.get(method);
  if (!ask || !asker)
    return { error: { code: ErrorCode.MethodNotFound, message: 'Method not found' } };
  try {
    return { result: (await ask(asker, params as never, signal)) as Fields };
  } catch (thrown) {
    // Where the client answered with an error, that is the cause.
    const { cause } = Object(thrown);
    const { code, message, data } = Object(Number.isInteger(cause?.code) ? cause : thrown);
    const known = Number.isInteger(code) ? code : ErrorCode.InternalError;
    return { error: { code: known, message: String(message), data } };
  }
}
