import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';

/**
 * `cut` resets every connection, `silent` swallows all bytes as a dead switch would, and `deaf`
 * delivers commands but swallows their replies.
 */
type State = 'whole' | 'cut' | 'silent' | 'deaf';

/** A TCP relay between one replica and Redis, which a test can break. */
export async function startCable(redisPort: number) {
  const sockets = new Set<Socket>();
  let state: State = 'whole';
  let port = redisPort;

  const relay = createServer({ noDelay: true }, (replica) => {
    if (state === 'cut') return void replica.destroy();
    const redis = connect({ port, host: '127.0.0.1', noDelay: true });
    // A stream that has lost bytes must never carry any again.
    let spoilt = false;
    for (const [from, to] of [
      [replica, redis],
      [redis, replica],
    ]) {
      sockets.add(from);
      from.on('error', () => {});
      from.on('close', () => {
        sockets.delete(from);
        to.destroy();
      });
      from.on('data', (chunk) => {
        spoilt ||= state !== 'whole';
        if (!spoilt || (state === 'deaf' && to === redis)) to.write(chunk);
      });
    }
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');

  const set = (next: State) => {
    state = next;
    if (state === 'cut') for (const socket of sockets) socket.destroy();
  };
  return {
    url: `redis://127.0.0.1:${relay.address().port}`,
    set,
    /** Leads later connections to another Redis, as a name does after a failover. */
    leadTo(otherPort: number) {
      port = otherPort;
    },
    async close() {
      set('cut');
      await once(relay.close(), 'close');
    },
  };
}
