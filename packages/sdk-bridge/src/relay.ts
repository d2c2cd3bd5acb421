import type { LoggingLevel } from '@mcp-resources/protocol';
import { type Context, type DelegateCaller, ErrorCode } from '@mcp-resources/server';
import type { Fields, Message } from './link.ts';

/** Passes an instance's notification to its client: with the request that caused it, where one did. */
export function relayNotification(
  method: string,
  params: Fields,
  context: Context | undefined,
  caller: DelegateCaller,
): void {
  if (method === 'notifications/progress') {
    const { progress, total, message } = params as {
      progress: number;
      total?: number;
      message?: string;
    };
    context?.progress(progress, total, message);
  } else if (method === 'notifications/message' && context) {
    context.log(params.level as LoggingLevel, params.data, params.logger as string | undefined);
  } else if (method !== 'notifications/cancelled') {
    // A cancellation names an id that the client never saw. The question ends with its request.
    caller.notify(method, params);
  }
}

const ASKS = new Map<string, (asker: Asker, params: never) => Promise<object>>([
  ['elicitation/create', (asker, params) => asker.elicit('elicitation', params)],
  ['sampling/createMessage', (asker, params) => asker.sample('sampling', params)],
  ['roots/list', (asker) => asker.roots()],
]);

type Asker = Pick<Context, 'elicit' | 'sample' | 'roots'>;

/** The response to an instance's request. Without an `asker`, the client takes no questions. */
export async function relayQuestion(
  method: string,
  params: Fields,
  asker: Asker | undefined,
): Promise<Message> {
  if (method === 'ping') return { result: {} };
  const ask = ASKS.get(method);
  if (!ask || !asker)
    return { error: { code: ErrorCode.MethodNotFound, message: 'Method not found' } };
  try {
    return { result: (await ask(asker, params as never)) as Fields };
  } catch (thrown) {
    // Where the client answered with an error, that is the cause.
    const { cause } = Object(thrown);
    const { code, message, data } = Object(Number.isInteger(cause?.code) ? cause : thrown);
    const known = Number.isInteger(code) ? code : ErrorCode.InternalError;
    return { error: { code: known, message: String(message), data } };
  }
}
