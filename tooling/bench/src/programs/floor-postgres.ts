// The least that answers for a row with as many round trips as we make: no routing, no validation,
// no time-out and no cancellation.
import { createInterface } from 'node:readline';
import pg from 'pg';
import { ready } from '../servers/control.ts';
import { givenWorkload, SERVER_INFO } from '../workload.ts';

const pool = new pg.Pool({ connectionString: givenWorkload().postgres });
const _meta = { 'io.modelcontextprotocol/serverInfo': SERVER_INFO };

async function readRow(key: string): Promise<string> {
  const client = await pool.connect();
  await client.query('begin read only; set local statement_timeout = 10000');
  await client.query('select xmin from pg_class where oid = $1::regclass', ['orders']);
  const { rows } = await client.query('select * from orders where id = $1', [key]);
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
