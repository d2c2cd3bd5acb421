import { type Auth, json, type Module } from '@mcp-resources/server';
import { z } from 'zod';

const TILL = 'mcp://branch/till';

/** The server's `tenantOf`. Each of the sample users works in a branch of their own. */
export const branchOf = (auth: Auth | undefined): string =>
  auth?.subject === 'manager' ? 'high-street' : 'harbour';

/** One URI that differs by tenant. `memo` keeps a result for each branch, until a sale drops it. */
export const till: Module = (scope) => {
  const takings = new Map<string, number>();

  scope
    .resource(TILL, {
      name: 'Till',
      description: "Your branch's takings. countedAt stays the same while the result is kept",
      mimeType: 'application/json',
      memo: { ttlMs: 60_000, per: 'tenant' },
      read: (_params, { auth }) => {
        const branch = branchOf(auth);
        return json({ branch, takings: takings.get(branch) ?? 0, countedAt: new Date() });
      },
    })
    .tool('ring_up', {
      description: `Adds a sale to ${TILL}, and tells the subscribers in your branch alone`,
      input: z.object({ amount: z.int().positive() }),
      call: async ({ amount }, { auth, link }) => {
        const branch = branchOf(auth);
        takings.set(branch, (takings.get(branch) ?? 0) + amount);
        await scope.forTenant(branch).notifyUpdated(TILL);
        return link(TILL);
      },
    });
};
