import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { pipeline } from 'node:stream';

/** A round-robin proxy that knows nothing of sessions, and passes over replicas that are dead. */
export async function startBalancer(replicas) {
  const served = [];
  let turn = 0;

  const proxy = createServer(async (incoming, outgoing) => {
    const body = Buffer.concat(await incoming.toArray().catch(() => []));
    const alive = replicas.filter((replica) => replica.alive);
    const replica = alive[turn++ % alive.length];
    const { method, headers } = incoming;
    const entry = {
      replica,
      what: method === 'POST' ? (JSON.parse(String(body) || '{}').method ?? 'answer') : method,
    };

    const upstream = request(replica.http, { method, headers, agent: false }, (response) => {
      served.push({ ...entry, status: response.statusCode });
      outgoing.writeHead(response.statusCode, response.headers).flushHeaders();
      pipeline(response, outgoing, () => {});
    });
    upstream.on('error', () => outgoing.destroy()).end(body);
    outgoing.on('close', () => upstream.destroy());
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');

  return {
    url: `http://127.0.0.1:${proxy.address().port}/mcp`,
    /** Each request whose response has begun: `what` it was, its `replica` and its `status`. */
    served,
    close() {
      proxy.close().closeAllConnections();
    },
  };
}
