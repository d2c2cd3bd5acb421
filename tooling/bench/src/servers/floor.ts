// The least that gives the same answers as our server: no routing and no validation.
import { givenWorkload, LARGE_URI, LEGACY, largeContent, SERVER_INFO } from '../workload.ts';

export interface Incoming {
  id?: number;
  method: string;
  params: { uri: string; _meta?: object; notifications: { resourceSubscriptions: [string] } };
}

const workload = givenWorkload();
const large = workload.large && largeContent(workload.large);

const META = { 'io.modelcontextprotocol/serverInfo': SERVER_INFO };

function contentOf(uri: string): object {
  if (uri !== LARGE_URI) return { uri, mimeType: 'text/plain', text: uri.slice('db://'.length) };
  return typeof large === 'string'
    ? { uri, mimeType: 'text/plain', text: large }
    : { uri, mimeType: 'application/octet-stream', blob: '' };
}

function resultOf({ method, params }: Incoming): object {
  if (method === 'initialize')
    return { protocolVersion: LEGACY, capabilities: { resources: {} }, serverInfo: SERVER_INFO };
  const contents = [contentOf(params.uri)];
  if (!params._meta) return { contents };
  return { contents, ttlMs: 0, cacheScope: 'private', resultType: 'complete', _meta: META };
}

/** The answer as JSON. A notification has none. */
export function answer(message: Incoming): string | undefined {
  if (message.id === undefined) return undefined;
  const json = JSON.stringify({ jsonrpc: '2.0', id: message.id, result: resultOf(message) });
  if (typeof large !== 'object' || message.params.uri !== LARGE_URI) return json;
  // Base64 has nothing to escape, so `JSON.stringify` need not see it.
  const [before, after] = json.split('"blob":""');
  return `${before}"blob":"${large.toString('base64')}"${after}`;
}
