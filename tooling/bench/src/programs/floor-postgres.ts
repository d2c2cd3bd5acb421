// The least that answers for a row with the round trips that we make. They hold the same statements,
// since what a write to a socket costs depends on how busy the database is.
import { createInterface } from 'node:readline';
import pg from 'pg';
import { ready } from '../servers/control.ts';
import { givenWorkload, SERVER_INFO } from '../workload.ts';

const pool = new pg.Pool({ connectionString: givenWorkload().postgres });
const _meta = { 'io.modelcontextprotocol/serverInfo': SERVER_INFO };

const BEGIN = `begin; set transaction isolation level read committed, read only;
  set local datestyle = 'ISO'; set local intervalstyle = 'iso_8601';
  set local extra_float_digits = '3'; set local bytea_output = 'hex';
  set local statement_timeout = '10000'; set local jit = 'off'`;
const FINGERPRINT = `select hashtextextended(concat(c.oid, c.xmin, pg_table_is_visible(c.oid),
  c.relnamespace::regnamespace, has_schema_privilege(c.relnamespace, 'usage'), c.relhassubclass,
  current_schemas(false), row_security_active(c.oid),
  array(select concat(xmin, atttypid::regtype, has_column_privilege(attrelid, attnum, 'select'),
      array(select xmin from pg_enum where enumtypid = atttypid))
    from pg_attribute where attrelid = c.oid and attnum > 0 order by attnum),
  array(select oid from pg_constraint where conrelid = c.oid order by oid)) collate "C", 0)::text
  from pg_class c where c.oid = any($1::oid[])`;
const ROW = `select left(id::text, 499912) as id, left(customer::text, 499912) as customer,
  left(total::text, 499912) as total, to_json(paid) as paid from public.orders where id = $1`;
const [{ oid }] = (await pool.query(`select 'orders'::regclass::oid`)).rows;

async function readRow(key: string): Promise<string> {
  const client = await pool.connect();
  await client.query(BEGIN);
  await client.query(FINGERPRINT, [`{${oid}}`]);
  const { rows } = await client.query(ROW, [key]);
  await client.query('rollback');
  client.release();
  return JSON.stringify(rows[0]);
}

createInterface(process.stdin).on('line', async (line) => {
  const { id, params } = JSON.parse(line);
  const { uri } = params;
  const text = await readRow(uri.slice(uri.lastIndexOf('/') + 1));
  const contents = [{ uri, mimeType: 'application/json', text }];
  const result = { contents, ttlMs: 0, cacheScope: 'private', resultType: 'complete', _meta };
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, result })}\n`);
});
ready();
