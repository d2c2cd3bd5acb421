import { createInterface } from 'node:readline';
import Database from 'libsql';
import { ready } from '../servers/control.ts';
import { givenWorkload, SERVER_INFO } from '../workload.ts';

const row = new Database(`${givenWorkload().sqlite}`).prepare('select * from orders where id = ?');
const _meta = { 'io.modelcontextprotocol/serverInfo': SERVER_INFO };

createInterface(process.stdin).on('line', (line) => {
  const { id, params } = JSON.parse(line);
  const { uri } = params;
  const { _metadata, ...values } = Object(row.get(uri.slice(uri.lastIndexOf('/') + 1)));
  const contents = [{ uri, mimeType: 'application/json', text: JSON.stringify(values) }];
  const result = { contents, ttlMs: 0, cacheScope: 'private', resultType: 'complete', _meta };
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, result })}\n`);
});
ready();
