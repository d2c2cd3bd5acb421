import { MetaKey } from '@mcp-resources/protocol/constants';
import { andThen } from '../base/awaitable.ts';
import type { JsonObject } from '../base/json.ts';
import { eraOf } from '../eras/codec.ts';
import type { Core } from './core.ts';
import { type Arrival, OpenRequest } from './open-request.ts';

/** A request's whole way: decode, dispatch, encode, send. Throws for one that cannot be decoded. */
export function serve(incoming: Arrival, core: Core): void {
  dropCommonNulls(incoming.params);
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

/**
 * Many clients write an absent field as `null`. This drops those that any request may have;
 * a method's own are dropped as they are checked.
 */
function dropCommonNulls(params: JsonObject): void {
  if (params._meta === null) delete params._meta;
  if (params.inputResponses === null) delete params.inputResponses;
  if (params.requestState === null) delete params.requestState;
  const meta = params._meta as JsonObject | undefined;
  if (meta?.progressToken === null) delete meta.progressToken;
  if (meta?.[MetaKey.ClientInfo] === null) delete meta[MetaKey.ClientInfo];
  if (meta?.[MetaKey.LogLevel] === null) delete meta[MetaKey.LogLevel];
}
