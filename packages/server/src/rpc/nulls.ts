import { MetaKey } from '@mcp-resources/protocol/constants';
import type { JsonObject } from '../base/json.ts';

/**
 * Many clients write an absent field as `null`. This drops those that any request may have;
 * a method's own are dropped as they are checked.
 */
export function dropCommonNulls(params: JsonObject): void {
  if (params._meta === null) delete params._meta;
  if (params.inputResponses === null) delete params.inputResponses;
  if (params.requestState === null) delete params.requestState;
  const meta = params._meta as JsonObject | undefined;
  if (meta?.progressToken === null) delete meta.progressToken;
  if (meta?.[MetaKey.ClientInfo] === null) delete meta[MetaKey.ClientInfo];
  if (meta?.[MetaKey.LogLevel] === null) delete meta[MetaKey.LogLevel];
}
