import { andThen } from '../base/awaitable.ts';
import type { Dispatcher } from '../dispatch/dispatcher.ts';
import type { MethodTable } from '../dispatch/methods.ts';
import { type Codec, eraOf } from '../eras/codec.ts';
import { mendResult } from '../eras/mend.ts';
import type { Callers } from '../live/delegation/callers.ts';
import { dropCommonNulls } from './nulls.ts';
import { type Arrival, OpenRequest, type RequestParts } from './open-request.ts';

export interface ServeParts extends RequestParts {
  readonly codecs: Readonly<Record<'legacy' | 'modern', Codec>>;
  readonly methods: MethodTable;
  readonly dispatcher: Dispatcher;
  readonly callers: Callers;
}

/** A request's whole way: decode, dispatch, encode, send. Throws for one that cannot be decoded. */
export function serve(incoming: Arrival, parts: ServeParts): void {
  dropCommonNulls(incoming.params);
  const codec = parts.codecs[eraOf(incoming)];
  const decoded = codec.decode(incoming);
  const request = new OpenRequest(incoming, decoded, codec, parts);

  const dispatch = () =>
    parts.dispatcher.dispatch(incoming.method, decoded.method, incoming.params, request);
  request.run(() =>
    andThen(andThen(decoded.resume?.(request), dispatch), (answer) => {
      if (request.done) return;
      const result = mendResult(incoming.method, incoming.params, answer.result, parts.report);
      const mended = result === answer.result ? answer : { ...answer, result };
      request.send(codec.encode(mended, request), answer);
    }),
  );
}
