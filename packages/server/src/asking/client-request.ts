import { LONGEST_TIMEOUT_MS } from '../alarm.ts';
import { ResourceError } from '../errors.ts';
import { isObject, type JsonObject, stringify } from '../json.ts';
import type { Call } from '../requests/call.ts';
import { notification } from '../requests/wire.ts';
import type { Question } from './question.ts';

/**
 * Sends a question to a legacy client as a request of our own, and gives its result unchecked.
 * When `giveUp` aborts, and after the time-out, it withdraws the question and rejects.
 */
export async function requestFromClient(
  key: string,
  question: Question,
  call: Call,
  giveUp: AbortSignal,
): Promise<unknown> {
  const { peer, line } = call.request;
  const { answerMs } = call.core.timeouts;
  // Random, because the answer may come back through any replica.
  const id = crypto.randomUUID();
  const json = stringify({ jsonrpc: '2.0', id, ...question });
  let timer: ReturnType<typeof setTimeout> | undefined;
  let abandon = () => {};

  try {
    giveUp.throwIfAborted();
    const { result, error } = await new Promise<JsonObject>((resolve, reject) => {
      const withdraw = (reason: string, error: unknown) => {
        line.send(notification('notifications/cancelled', { requestId: id, reason }));
        reject(error);
      };
      abandon = () => withdraw('The request that asked has ended', giveUp.reason);
      giveUp.addEventListener('abort', abandon);
      timer = setTimeout(
        () => {
          const problem = `The client did not answer "${key}" within ${answerMs} ms`;
          withdraw('Timed out', new ResourceError(problem));
        },
        Math.min(answerMs, LONGEST_TIMEOUT_MS),
      );
      peer.questions ??= new Map();
      peer.questions.set(id, resolve);
      line.send(json);
    });
    if (error === undefined) return result;
    const reason = isObject(error) && typeof error.message === 'string' ? `: ${error.message}` : '';
    throw new ResourceError(`The client refused to answer "${key}"${reason}`, { cause: error });
  } finally {
    clearTimeout(timer);
    giveUp.removeEventListener('abort', abandon);
    peer.questions?.delete(id);
  }
}
