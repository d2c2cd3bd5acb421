import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';

export interface Redis {
  readonly url: string;
  /** A field of `INFO`. */
  info(field: string): Promise<string>;
  /** The processor time that Redis has used so far. */
  cpuSeconds(): Promise<number>;
  /** Subscribes as a replica would, but discards what it gets, so that the machine is left to Redis. */
  addListener(channel: string): Promise<Socket>;
  stop(): void;
}

/** Starts `redis-server` from the PATH on a free loopback port. */
export async function startRedis(): Promise<Redis> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');

  const args = ['--bind', '127.0.0.1', '--port', String(port), '--save', ''];
  const child = spawn('redis-server', args, { cwd: tmpdir() });
  await new Promise<void>((resolve, reject) => {
    child.on('error', reject).on('exit', () => reject(new Error('redis-server did not start')));
    child.stdout.on('data', (chunk) => String(chunk).includes('Ready to accept') && resolve());
  });

  async function readInfo(): Promise<Map<string, string>> {
    const socket = connect(port, '127.0.0.1');
    socket.write('INFO\r\nQUIT\r\n');
    const lines = (await socket.setEncoding('utf8').toArray()).join('').split('\r\n');
    return new Map(lines.map((line) => line.split(':') as [string, string]));
  }

  return {
    url: `redis://127.0.0.1:${port}`,
    info: async (field) => (await readInfo()).get(field) ?? '',
    async cpuSeconds() {
      const info = await readInfo();
      return Number(info.get('used_cpu_sys')) + Number(info.get('used_cpu_user'));
    },
    async addListener(channel) {
      const socket = connect(port, '127.0.0.1');
      socket.write(`HELLO 3\r\nSUBSCRIBE ${channel}\r\n`);
      await once(socket, 'data');
      return socket.resume();
    },
    stop: () => void child.kill(),
  };
}
