import type { Auth, TenantOf } from '../base/auth.ts';
import { isPending } from '../base/awaitable.ts';
import type { Report } from '../base/errors.ts';
import { stringify } from '../base/json.ts';

/** Throws unless a tenant is named, so that one that is missing never comes to mean everyone. */
export function checkTenant(name: string): string {
  if (typeof name === 'string' && name !== '') return name;
  throw new TypeError(`forTenant takes a string that is not empty, not ${stringify(name)}`);
}

/** Makes the server's `tenantOf` safe to ask. A caller for whom it fails has no tenant. */
export function tenantFinder(tenantOf: (auth: Auth) => unknown, report: Report): TenantOf {
  return (auth) => {
    try {
      const tenant = auth && tenantOf(auth);
      if (typeof tenant === 'string') return tenant || undefined;
      if (tenant === undefined || tenant === null) return undefined;
      if (isPending(tenant)) tenant.then(undefined, report);
      throw new TypeError('tenantOf must return a string or undefined, and cannot be async');
    } catch (error) {
      report(error);
      return undefined;
    }
  };
}

/** Stands in where the server has no `tenantOf`. It says so once, when a subscriber is passed over. */
export function noTenants(report: Report): TenantOf {
  let isReported = false;
  return () => {
    if (!isReported)
      report(new Error('A notification for a tenant reached nobody: the server has no tenantOf'));
    isReported = true;
    return undefined;
  };
}
