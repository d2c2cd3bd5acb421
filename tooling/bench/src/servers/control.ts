// The benchmark's way into a server's process, apart from the transport that it measures.
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';

/** What only some servers can do. */
interface Hooks {
  notify?(uri: string): unknown;
  /** How many watches are running. */
  watches?(): number;
}

export type Commands = ReturnType<typeof commandsOf>;

const nextTurn = () => new Promise((resolve) => setImmediate(resolve));

function commandsOf(hooks: Hooks) {
  let stopSampling: (() => Promise<number>) | undefined;
  return {
    cpuMicros(): number {
      const { user, system } = process.cpuUsage();
      return user + system;
    },
    /** As it is, with no garbage collected first. */
    rss: (): number => process.memoryUsage.rss(),
    async memory(): Promise<{ rss: number; heap: number }> {
      if (!globalThis.gc) throw new Error('Start this program with --expose-gc.');
      // Finalizers run between turns, and release more for the next pass.
      for (let pass = 0; pass < 4; pass++) {
        globalThis.gc();
        await nextTurn();
      }
      const { rss, heapUsed, external } = process.memoryUsage();
      return { rss, heap: heapUsed + external };
    },
    /** Samples from a thread, since the peak comes while this one is busy. */
    async startSamplingRss(): Promise<void> {
      const { Worker } = await import('node:worker_threads');
      const sampler = new Worker(new URL('rss-sampler.js', import.meta.url));
      const reply = () => new Promise<number>((resolve) => sampler.once('message', resolve));
      await reply();
      stopSampling = () => {
        sampler.postMessage('stop');
        return reply();
      };
    },
    peakRss(): Promise<number> {
      if (!stopSampling) throw new Error('Sampling has not started.');
      return stopSampling();
    },
    /** One update a turn, so that none can be merged with the next. */
    async notify(uri: string, times: number): Promise<void> {
      if (!hooks.notify) throw new Error('This server sends no updates.');
      for (let n = 0; n < times; n++) {
        await hooks.notify(uri);
        await nextTurn();
      }
    },
    watches(): number {
      if (!hooks.watches) throw new Error('This server has no watches.');
      return hooks.watches();
    },
  };
}

/** Reports that the server is ready, and takes commands. With no IPC channel it does nothing. */
export function ready(port = 0, hooks: Hooks = {}): void {
  if (!process.send) return;
  const commands = commandsOf(hooks);
  process.on('message', async ({ name, args }: { name: keyof Commands; args: unknown[] }) => {
    process.send?.({ value: await Reflect.apply(commands[name], undefined, args) });
  });
  process.on('disconnect', () => process.exit());
  process.send({ value: port });
}

export function listenOnLoopback(server: Server, hooks?: Hooks): void {
  server.listen(0, '127.0.0.1', () => ready((server.address() as AddressInfo).port, hooks));
}
