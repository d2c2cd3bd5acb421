import { patient } from '../../base/awaitable.ts';
import type { Question } from '../../dispatch/request.ts';
import type { Asks } from './delegate.ts';

/** The three questions, each of which `send` puts to the client. */
export function asksThrough(send: (key: string, question: Question) => Promise<unknown>): Asks {
  const ask = <Result>(key: string, method: string, params: object, signal?: AbortSignal) =>
    patient(send(key, { method, params, signal } as Question)) as Promise<Result>;
  return {
    elicit: (key, params, signal) => ask(key, 'elicitation/create', params, signal),
    sample: (key, params, signal) => ask(key, 'sampling/createMessage', params, signal),
    roots: (key = 'roots', signal = undefined) => ask(key, 'roots/list', {}, signal),
  };
}
