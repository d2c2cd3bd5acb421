export { checkOptions } from './check-options.ts';
export { createGate, type Denial, type Gate, type GateOptions } from './transport/gate.ts';
export type { ProtectedResource } from './transport/gate-oauth.ts';
export type {
  Caller,
  Channel,
  CloseReason,
  Connection,
  Endpoint,
  ExchangeOptions,
  Link,
  Refusal,
  ReplyChannel,
  Sessions,
  StreamChannel,
} from './transport/seam.ts';
