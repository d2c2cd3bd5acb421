import { randomUUID } from 'node:crypto';
import type { Drivers } from '../database/drivers.ts';
import { sqlState } from '../errors.ts';
import type { LiveOptions } from '../options.ts';

const CHANNEL = 'mcp_resources_test';
const PATIENCE_MS = 3000;
const ADVICE = 'Give live.pool (in the command, --listen-url) a direct connection to the primary.';

/** Throws unless a notification arrives. A pooler would accept `LISTEN`, and pass nothing on. */
export async function testListening(
  { reads, listening }: Drivers,
  live: LiveOptions,
  isStandby: boolean,
) {
  if (isStandby && live.pool?.options?.max === 1)
    throw new RangeError('Beside a standby, live.pool needs a max of 2 or more');
  const payload = randomUUID();
  let finish = (_isHeard: boolean) => {};
  const outcome = new Promise<boolean>((resolve) => {
    finish = resolve;
  });
  const heard = (text: string) => void (text === payload && finish(true));
  const stop = await listening.listen(CHANNEL, { heard, lost: () => {} }).catch((error) => {
    throw sqlState(error) === '25006'
      ? new Error(`live cannot listen on a standby. ${ADVICE}`)
      : error;
  });

  let timer: NodeJS.Timeout | undefined;
  try {
    // From the main pool, this also shows that both lead to one database.
    await (isStandby ? listening : reads).notify(CHANNEL, payload);
    timer = setTimeout(finish, PATIENCE_MS, false);
    if (await outcome) return;
  } finally {
    clearTimeout(timer);
    await stop();
  }
  throw new Error(
    `live would hear no change: a test notification did not arrive, as happens through a pooler in transaction mode, or from another database. ${ADVICE}`,
  );
}
