import { splitLines } from '../load/link.ts';
import { ready } from '../servers/control.ts';
import {
  DOCUMENT_URI,
  documentResult,
  findNothing,
  TOOLS,
  toolResult,
} from '../waiting-workload.ts';

async function outcomeOf({ name, uri }: { name: string; uri?: string }): Promise<object> {
  const call = TOOLS[name];
  if (call || uri === DOCUMENT_URI) {
    const result = call ? toolResult(await call()) : documentResult();
    return { result: { resultType: 'complete', ...result } };
  }
  await findNothing();
  return { error: { code: -32602, message: `Resource not found: ${uri}`, data: { uri } } };
}

const receive = splitLines(async (line) => {
  const { id, params } = JSON.parse(line);
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...(await outcomeOf(params)) })}\n`);
});
process.stdin.setEncoding('utf8').on('data', receive);
ready();
