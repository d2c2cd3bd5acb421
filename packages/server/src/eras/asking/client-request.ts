import { LONGEST_TIMEOUT_MS } from '../../base/alarm.ts';
import { ResourceError } from '../../base/errors.ts';
import { isObject, type JsonObject } from '../../base/json.ts';
import { notification, toWire } from '../../base/json-rpc.ts';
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
  let timer: ReturnType<typeof setTimeout> | undefined;
  let abandon = () => {};
  let cancel = () => {};

  try {
    giveUp.throwIfAborted();
    signal?.throwIfAborted();
    const { result, error } = await new Promise<JsonObject>((resolve, reject) => {
      const withdraw = (reason: string, error: unknown) => {
        output.send(notification('notifications/cancelled', { requestId: id, reason }));
        reject(error);
      };
      abandon = () => withdraw('The request that asked has ended', giveUp.reason);
      giveUp.addEventListener('abort', abandon);
      cancel = () => withdraw('The answer is no longer needed', signal?.reason);
      signal?.addEventListener('abort', cancel);
      timer = setTimeout(
        () => {
          const problem = `The client did not answer "${key}" within ${answerMs} ms`;
          withdraw('Timed out', new ResourceError(problem));
        },
        Math.min(answerMs, LONGEST_TIMEOUT_MS),
      );
      conversation.questions ??= new Map();
      conversation.questions.set(id, resolve);
      output.send(json);
    });
    if (error === undefined) return result;
    const reason = isObject(error) && typeof error.message === 'string' ? `: ${error.message}` : '';
    throw new ResourceError(`The client refused to answer "${key}"${reason}`, { cause: error });
  } finally {
    clearTimeout(timer);
    giveUp.removeEventListener('abort', abandon);
    signal?.removeEventListener('abort', cancel);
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
