import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createClient } from 'redis';

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

/** A `redis-server` from the PATH, on a loopback port of its own. It saves only when told to. */
export class RedisServer {
  port: number;
  #directory: string;
  #args: string[];
  #process: ChildProcess;

  static async start(...args: string[]): Promise<RedisServer> {
    const redis = new RedisServer();
    redis.port = await freePort();
    redis.#directory = await mkdtemp(join(tmpdir(), 'redis-'));
    redis.#args = args;
    await redis.revive();
    return redis;
  }

  get url(): string {
    return `redis://127.0.0.1:${this.port}`;
  }

  async revive(): Promise<void> {
    const place = ['--bind', '127.0.0.1', '--port', String(this.port), '--dir', this.#directory];
    this.#process = spawn('redis-server', [...place, '--save', '', ...this.#args]);
    let log = '';
    await new Promise<void>((resolve, reject) => {
      this.#process.on('error', reject).on('exit', () => reject(new Error(log)));
      this.#process.stdout.on('data', (chunk) => {
        log += chunk;
        if (log.includes('Ready to accept connections')) resolve();
      });
    });
  }

  async kill(): Promise<void> {
    if (this.#process.kill('SIGKILL')) await once(this.#process, 'exit');
  }

  async stop(): Promise<void> {
    await this.kill();
    await rm(this.#directory, { recursive: true, force: true });
  }

  async command(...args: string[]) {
    const client = await createClient({ url: this.url }).connect();
    try {
      return await client.sendCommand(args);
    } finally {
      client.destroy();
    }
  }
}
