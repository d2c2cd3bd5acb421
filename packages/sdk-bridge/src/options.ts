import type { Auth } from '@mcp-resources/server';
import { checkOptions } from '@mcp-resources/server/transport';
import { type AuthInfo, toAuthInfo } from './auth-info.ts';

/** The options of `fromSdk`. */
export interface FromSdkOptions {
  /** Goes before the name of each tool and prompt, such as `billing_`. */
  readonly prefix?: string;
  /** Shapes the `authInfo` that handlers get for a caller. */
  readonly authInfo?: (auth: Auth) => AuthInfo;
  /** The most instances that are open at once in this process. Default: 250, which fits a heap of 512 MB. */
  readonly maxInstances?: number;
  /**
   * How long an instance stays open with no request and no subscription. Default: as long as its
   * client has a connection or a stream open, and otherwise 30 minutes.
   */
  readonly idleMs?: number;
}

export type Settings = Required<Omit<FromSdkOptions, 'idleMs'>> & Pick<FromSdkOptions, 'idleMs'>;

export function toSettings(options: FromSdkOptions): Settings {
  checkOptions(options, ['prefix', 'authInfo', 'maxInstances'], { idleMs: 0 });
  const { prefix = '', authInfo = toAuthInfo, maxInstances = 250, idleMs } = options;
  if (typeof prefix !== 'string' || !/^[\w.-]*$/.test(prefix)) {
    throw new TypeError('prefix may hold only ASCII letters, digits, "_", "-" and "."');
  }
  if (typeof authInfo !== 'function') throw new TypeError('authInfo must be a function');
  if (!Number.isSafeInteger(maxInstances) || maxInstances < 1) {
    throw new RangeError(`maxInstances must be a whole number from 1, not ${maxInstances}`);
  }
  return { prefix, authInfo, maxInstances, idleMs };
}
