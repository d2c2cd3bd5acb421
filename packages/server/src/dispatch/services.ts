import type { Implementation } from '@mcp-resources/protocol';
import type { Backplane } from '../backplane/backplane.ts';
import type { Bus } from '../backplane/bus.ts';
import type { TenantOf } from '../base/auth.ts';
import type { Report } from '../base/errors.ts';
import type { Limits, Timeouts } from '../base/options.ts';
import type { ChangeFeed } from './change-feed.ts';
import type { Dispatcher } from './dispatcher.ts';
import type { Mentions } from './handler-context.ts';
import type { MethodTable } from './methods.ts';
import type { Observers } from './observers.ts';

/**
 * What every part of one server may use. Each layer above extends it with what that layer has made,
 * and a part takes the narrowest of those that holds all it needs.
 */
export interface Services {
  /** What the server says of itself. */
  readonly info: Implementation;
  readonly instructions: string | undefined;
  readonly methods: MethodTable;
  readonly dispatcher: Dispatcher;
  readonly mentions: Mentions;
  readonly observers: Observers;
  readonly feed: ChangeFeed;
  readonly bus: Bus;
  readonly backplane: Backplane;
  readonly limits: Limits;
  readonly timeouts: Timeouts;
  readonly report: Report;
  /** Aborts when the server closes. */
  readonly closing: AbortSignal;
  readonly tenantOf: TenantOf;
  readonly hasTenants: boolean;
  /** Whether there may be other replicas, which can have templates and tenants that this one lacks. */
  readonly hasBackplane: boolean;
  /** The first signs state and seals cursors, and all open those. */
  secrets(): readonly string[];
}
