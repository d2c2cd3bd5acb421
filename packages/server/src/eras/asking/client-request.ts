import { notification, toWire } from '@mcp-resources/protocol/wire';
import { setAlarm } from '../../base/alarm.ts';
import { onAbort } from '../../base/awaitable.ts';
import { ResourceError } from '../../base/errors.ts';
import { isObject, type JsonObject } from '../../base/json.ts';
import type { Question } from '../../dispatch/request.ts';
import type { Asking } from '../codec.ts';

/**
 * Sends a question to a legacy client as a request of our own, and gives its result unchecked.
 * When the request that asks ends, when `signal` aborts and after `answerMs`, it withdraws the
 * question and rejects.
 */
export async function requestFromClient(
  key: string,
  question: Question,
  request: Asking,
  answerMs: number,
  signal?: AbortSignal,
): Promise<unknown> {
  const { output } = request;
  const { conversation } = request.incoming;
  const giveUp = giveUpSignal(request);
  // Random, because the answer may come back through any replica.
  const id = crypto.randomUUID();
  const json = toWire({ jsonrpc: '2.0', id, ...question });
  const tooLarge = output.sizeError(json);
  if (tooLarge) throw tooLarge;
  giveUp.throwIfAborted();
  signal?.throwIfAborted();

  let cleanUps: ((() => void) | undefined)[] = [];
  try {
    const { result, error } = await new Promise<JsonObject>((resolve, reject) => {
      const withdraw = (reason: string, error: unknown) => {
        output.send(notification('notifications/cancelled', { requestId: id, reason }));
        reject(error);
      };
      const late = `The client did not answer "${key}" within ${answerMs} ms`;
      cleanUps = [
        onAbort(giveUp, () => withdraw('The request that asked has ended', giveUp.reason)),
        signal && onAbort(signal, () => withdraw('The answer is no longer needed', signal.reason)),
        setAlarm(answerMs, () => withdraw('Timed out', new ResourceError(late)), true),
      ];
      conversation.questions ??= new Map();
      conversation.questions.set(id, resolve);
      output.send(json);
    });
    if (error === undefined) return result;
    const reason = isObject(error) && typeof error.message === 'string' ? `: ${error.message}` : '';
    throw new ResourceError(`The client refused to answer "${key}"${reason}`, { cause: error });
  } finally {
    for (const cleanUp of cleanUps) cleanUp?.();
    conversation.questions?.delete(id);
  }
}

const giveUpSignals = new WeakMap<Asking, AbortSignal>();

/** Aborts once the client's answers to a request's questions can no longer come, or are of no use. */
function giveUpSignal(request: Asking): AbortSignal {
  const known = giveUpSignals.get(request);
  if (known) return known;
  const controller = new AbortController();
  const giveUp = () => controller.abort(request.signal.reason);
  giveUpSignals.set(request, controller.signal);
  request.signal.addEventListener('abort', giveUp);
  request.defer(giveUp);
  request.onEnding(() =>
    controller.abort(new ResourceError('The connection is ending, so the client cannot answer')),
  );
  return controller.signal;
}
