import { connect } from 'node:net';

/** What a `pg` client knows of its session. */
interface Session {
  readonly host?: string;
  readonly port?: number;
  readonly processID?: number;
  readonly secretKey?: number;
}

const CANCEL_REQUEST = 80_877_102;
const PATIENCE_MS = 1000;

/**
 * Sends the protocol's CancelRequest, which unlike `pg_cancel_backend` needs no free connection
 * and passes through poolers. If it fails, the statement still ends at its time-out.
 */
export async function cancelStatement(client: object): Promise<void> {
  const { host, port, processID, secretKey } = client as Session;
  if (!host || !port || typeof processID !== 'number' || typeof secretKey !== 'number') return;

  const request = Buffer.alloc(16);
  for (const [index, word] of [request.length, CANCEL_REQUEST, processID, secretKey].entries())
    request.writeInt32BE(word, index * 4);

  const socket = host.startsWith('/') ? connect(`${host}/.s.PGSQL.${port}`) : connect(port, host);
  socket.setTimeout(PATIENCE_MS, () => socket.destroy()).resume();
  socket.write(request);
  await new Promise((resolve) => socket.on('error', resolve).on('close', resolve));
}
