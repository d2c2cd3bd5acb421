import { expectTypeOf, test } from 'vitest';
import { type Auth, type Notifier, ResourceServer } from '../index.ts';

test('a tenant can be read from the claims, which any authenticate may fill in', () => {
  const orgOf = (auth?: Auth) => (typeof auth?.claims?.org === 'string' ? auth.claims.org : '');
  expectTypeOf(orgOf).returns.toEqualTypeOf<string>();

  const ann: Auth = { subject: 'ann', scopes: [], claims: { org: 'acme' } };
  const options = { name: 'shop', version: '1', authenticate: () => ann, tenantOf: orgOf };
  const server = new ResourceServer(options);
  expectTypeOf(server.forAll()).toEqualTypeOf<Notifier>();
  expectTypeOf(server.forTenant('acme')).toEqualTypeOf<Notifier>();
});
