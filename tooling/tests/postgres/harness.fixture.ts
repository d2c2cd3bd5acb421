import { postgres } from '@mcp-resources/postgres';
import * as shared from '../database/harness.fixture.ts';

/** PGlite or a pool, and a way to run SQL as its owner. */
export interface Db extends Omit<shared.Db, 'open' | 'dialect' | 'direct'> {
  source: unknown;
}

export const RESET = `
  drop schema if exists public, sales cascade;
  create schema public;
  grant usage on schema public to public;
  drop role if exists app_user, clerk;
  create role app_user;
  create role clerk`;

/** A caller of the tests is named `role` or `role@tenant`. */
export const tenantOf = ({ subject }) => subject.split('@')[1];
export const asRole = ({ subject }) => ({ role: subject.split('@')[0] });
export const asTenant = (auth) => ({ ...asRole(auth), settings: { 'app.tenant': tenantOf(auth) } });

export function asShared(db: Db): shared.Db {
  const direct = async (sql: string) => {
    const values = '(select json_agg(value) from json_each(to_json(q.*)))';
    const rows = await db.run(
      `select encode(convert_to(${values}::text, 'UTF8'), 'hex') as row from (${sql}) q`,
    );
    return rows.map(({ row }) => JSON.parse(Buffer.from(row, 'hex').toString()));
  };
  return { ...db, dialect: 'PostgreSQL', direct, open: (options) => postgres(db.source, options) };
}

/** The server has tenants if the options are for some. */
export function serve(db: Db, options = {}, serverOptions = {}) {
  const hasTenants = options.as || options.live?.tenantColumn;
  return shared.serve(asShared(db), options, { ...(hasTenants && { tenantOf }), ...serverOptions });
}
