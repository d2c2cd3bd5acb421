export type { Refusal, RefusalDetail } from './base/errors.ts';
export { checkOptions } from './base/options.ts';
export type { Endpoint } from './endpoint/endpoint.ts';
export { createGate, type Denial, type Gate, type GateOptions } from './endpoint/gate.ts';
export type { ProtectedResource } from './endpoint/gate-oauth.ts';
export type * from './rpc/channel.ts';
