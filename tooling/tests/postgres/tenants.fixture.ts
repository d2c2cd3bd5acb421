import { describe, expect, test } from 'vitest';
import { ROW } from '../database/harness.fixture.ts';
import { TENANTS } from './access.fixture.ts';
import { asRole, asTenant, type Db, serve, tenantOf } from './harness.fixture.ts';

const INVOKER = 'with (security_invoker)';
const GRANT = 'grant select on all tables in schema public to app_user';
const COPY = 'create table x as table orders';
const POLICY = `create policy own on x using (tenant = current_setting('app.tenant'))`;
const BOUND = `${COPY}; ${POLICY}; alter table x enable row level security`;

const names = async ({ read }) => (await read('')).map(({ name }) => name);

export function tenantsSuite(db: Db) {
  describe('a tenant', () => {
    test.each([
      ['has no row-level security', COPY, 'has no row-level security'],
      ['has a policy that was never enabled', `${COPY}; ${POLICY}`, 'enable row level security'],
      ['its role owns', `${BOUND}; alter table x owner to app_user`, 'force row level security'],
      ['is a plain view', 'create view x as table orders', 'set (security_invoker)'],
      ['is a materialised view', 'create materialized view x as table orders', 'materialised'],
      [
        'is an invoker view over a plain one',
        `create schema sales; create view sales.v as table orders; grant select on sales.v to app_user;
        create view x ${INVOKER} as table sales.v`,
        "reads sales.v, which reads with its owner's rights",
      ],
      [
        'is an invoker view over a function',
        `create function f() returns setof orders security definer language sql as 'table orders';
        create view x ${INVOKER} as select * from f()`,
        'calls public.f()',
      ],
      [
        "is an invoker view over an extension's function that runs as its owner",
        `create extension tcn;
        create function f() returns setof orders security definer language sql as 'table orders';
        alter extension tcn add function f; create view x ${INVOKER} as select * from f()`,
        'calls public.f()',
      ],
      [
        'is the child of a bound table',
        'create table x () inherits (orders)',
        'has no row-level security',
      ],
    ])('is not served what %s', async (_, sql, why) => {
      await db.run(`${TENANTS}; ${sql}; ${GRANT}`);
      const { as, reported } = await serve(db, { as: asTenant });
      const acme = as('app_user@acme');

      expect((await acme.failure('/x/rows')).message).toBe(
        'Table "x" not found. The tables are: orders.',
      );
      expect(await acme.complete(ROW, 'table', '')).toEqual(['orders']);
      expect(await acme.search('tenant')).not.toContain('tables/x');
      expect((await acme.listen('/x/rows', '/x')).accepted).toEqual([]);
      expect(reported).toEqual([expect.stringMatching(/: x\. Each would show.*name it in shared/)]);
      expect(reported[0]).toContain(why);
    });

    test.each(['superuser', 'bypassrls'])('is served nothing as a role with %s', async (right) => {
      await db.run(`${TENANTS}; alter role app_user ${right}`);
      const { as, reported } = await serve(db, { as: asTenant });
      expect(await names(as('app_user@acme'))).toEqual([]);
      expect(reported).toEqual([expect.stringContaining('does not bind the role app_user')]);
    });

    test('is served what is bound or shared, and invoker views of those', async () => {
      await db.run(`${TENANTS}; create table countries as select 'nz' as code;
        ${BOUND}; alter table x owner to app_user, force row level security;
        create view joined ${INVOKER} as select id, code from orders, countries; ${GRANT}`);
      const { as, reported } = await serve(db, { as: asTenant, shared: ['countries'] });
      const acme = as('app_user@acme');

      expect(await names(acme)).toEqual(['countries', 'joined', 'orders', 'x']);
      expect((await acme.read('/joined/rows')).rows).toEqual([{ id: 1, code: 'nz' }]);
      expect(await acme.ids('/x/rows')).toEqual([1]);
      expect(reported).toEqual([]);
    });

    test.each([
      ['orders', 'alter table orders disable row level security'],
      ['orders', 'alter table orders owner to app_user'],
      ['orders', 'alter role app_user bypassrls'],
      ['v', 'alter table orders disable row level security'],
      ['v', 'alter view v reset (security_invoker)'],
      ['v', `create or replace view v ${INVOKER} as table x`],
    ])('loses %s at once after "%s"', async (name, change) => {
      await db.run(`${TENANTS}; ${COPY}; create view v ${INVOKER} as table orders; ${GRANT}`);
      const { ids, failure } = (await serve(db, { as: asTenant })).as('app_user@acme');
      for (const _ of [1, 2]) expect(await ids(`/${name}/rows`)).toEqual([1]);
      await db.run(change);
      expect((await failure(`/${name}/rows`)).message).toContain('not found');
    });

    test('is any caller with a tenant or with settings, and no other', async () => {
      await db.run(`${TENANTS}; ${COPY}; ${GRANT}`);
      const byRole = await serve(db, { as: asRole });
      const bySettings = await serve(db, { as: asTenant }, { tenantOf: undefined });

      expect(await names(byRole.as('app_user'))).toEqual(['orders', 'x']);
      expect(await names(byRole.as('app_user@acme'))).toEqual(['orders']);
      expect(await names(bySettings.as('app_user@acme'))).toEqual(['orders']);
    });

    test('gains nothing by a tenantOf that fails', async () => {
      await db.run(`${TENANTS}; ${COPY}; ${GRANT}`);
      for (const tenantOf of [() => 7, async () => 'acme', () => JSON.parse('')]) {
        const { as } = await serve(db, { as: asRole }, { tenantOf });
        expect(await as('app_user').failure('/x/rows')).not.toHaveProperty('answer');
      }
    });

    test('is served by its grants alone under *.*, in later schemas too', async () => {
      const as = () => ({ role: 'app_user', settings: { search_path: 'sales' } });
      const served = await serve(db, { as, shared: ['*.*'] });
      await db.run(`create schema sales authorization app_user create table t (id int)`);
      expect(await names(served.as('app_user@acme'))).toEqual(['t']);
    });
  });

  describe('a server with tenantOf', () => {
    test('mounts no database without as, unless all that it serves is shared', async () => {
      await db.run(`${TENANTS}; create table countries (code text)`);
      await expect(serve(db, { shared: ['countries'] }, { tenantOf })).rejects.toThrow(
        /every tenant would read all rows of: orders\. .*shared/,
      );

      await db.run('drop table orders');
      const { as, reported } = await serve(db, { shared: ['countries'] }, { tenantOf });
      await db.run(TENANTS);
      expect(await names(as('ana@acme'))).toEqual(['countries']);
      expect(reported).toEqual([expect.stringMatching(/: orders\. .*has no as/)]);
    });

    test('is needed for a tenant column', async () => {
      const options = { live: { tenantColumn: 'tenant' } };
      await expect(serve(db, options, { tenantOf: undefined })).rejects.toThrow('needs the server');
    });
  });

  test('an empty page says where policies may be the cause', async () => {
    await db.run(`${TENANTS}; ${COPY}; alter table x enable row level security; ${GRANT};
      alter policy own on orders using (tenant = current_setting('app.tenant', true));
      create view v ${INVOKER} as table x; grant select on v to app_user`);
    const notes = async (options, caller, name) =>
      (await (await serve(db, options)).as(caller).read(`/${name}/rows`)).notes;

    expect(await notes({ as: asRole }, 'app_user', 'orders')).toEqual([
      expect.stringContaining('Row-level security decides'),
    ]);
    for (const name of ['x', 'v']) {
      expect(await notes({ as: asTenant }, 'app_user@acme', name)).toEqual([
        expect.stringContaining('no policy lets it read'),
      ]);
    }
    expect(await notes({ as: asTenant }, 'app_user@initech', 'orders')).toBeUndefined();
  });
}
