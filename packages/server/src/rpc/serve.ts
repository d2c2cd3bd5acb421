import { andThen } from '../base/awaitable.ts';
import { eraOf } from '../eras/codec.ts';
import type { Core } from './core.ts';
import { type Arrival, OpenRequest } from './open-request.ts';

/** A request's whole way: decode, dispatch, encode, send. Throws for one that cannot be decoded. */
export function serve(incoming: Arrival, core: Core): void {
  const codec = core.codecs[eraOf(incoming)];
  const decoded = codec.decode(incoming);
  const request = new OpenRequest(incoming, decoded, codec, core);

  const dispatch = () =>
    core.dispatcher.dispatch(incoming.method, decoded.method, incoming.params, request);
  request.run(() =>
    andThen(andThen(decoded.resume?.(request), dispatch), (answer) => {
      if (!request.done) request.send(codec.encode(answer, request), answer);
    }),
  );
}
