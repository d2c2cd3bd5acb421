// The least that answers `read_resource` from a folder: `readFile`, with no check of any kind.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { ready } from '../servers/control.ts';
import { givenWorkload, LEGACY, SERVER_INFO } from '../workload.ts';

const { folder = '' } = givenWorkload();

async function resultOf(method: string, params: { arguments: { uri: string } }): Promise<object> {
  if (method === 'initialize')
    return { protocolVersion: LEGACY, capabilities: { tools: {} }, serverInfo: SERVER_INFO };
  const text = await readFile(join(folder, params.arguments.uri.slice('file:///'.length)), 'utf8');
  return { content: [{ type: 'text', text }] };
}

createInterface(process.stdin).on('line', async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const result = await resultOf(method, params);
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, result })}\n`);
});
ready();
