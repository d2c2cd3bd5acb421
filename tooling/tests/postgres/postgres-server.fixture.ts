import { type ChildProcess, execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';

export const PASSWORD = 'not-for-messages';

const DEBIAN = '/usr/lib/postgresql';
/** Postgres refuses to run as root, so then it runs as nobody. */
const USER = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;

function findProgram(name: string): string {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => +b - +a) : [];
  const folder = [
    spawnSync('pg_config', ['--bindir'], { encoding: 'utf8' }).stdout?.trim(),
    ...(process.env.PATH ?? '').split(delimiter),
    ...versions.map((version) => join(DEBIAN, version, 'bin')),
  ].find((folder) => folder && existsSync(join(folder, name)));
  if (!folder) throw new Error(`Install PostgreSQL: ${name} was not found.`);
  return join(folder, name);
}

/** A real PostgreSQL with a folder and a loopback port of its own. */
export class PostgresServer {
  readonly #folder = mkdtempSync(join(tmpdir(), 'postgres-'));
  #port = 0;
  #process: ChildProcess | undefined;

  static async start(): Promise<PostgresServer> {
    const server = new PostgresServer();
    const cwd = server.#folder;
    const probe = createServer().listen(0, '127.0.0.1');
    await once(probe, 'listening');
    server.#port = (probe.address() as AddressInfo).port;
    await once(probe.close(), 'close');

    writeFileSync(join(cwd, 'password'), PASSWORD);
    if (USER) chownSync(cwd, USER.uid, USER.gid);
    const args = '-D data -U postgres --pwfile password -A scram-sha-256 -E UTF8 --no-locale -N';
    await promisify(execFile)(findProgram('initdb'), args.split(' '), { cwd, ...USER });
    await server.revive();
    return server;
  }

  get url(): string {
    return `postgres://postgres:${PASSWORD}@127.0.0.1:${this.#port}/postgres`;
  }

  async revive(): Promise<void> {
    const args = ['-D', 'data', '-F', '-h', '127.0.0.1', '-p', `${this.#port}`, '-k', ''];
    const child = spawn(findProgram('postgres'), args, { cwd: this.#folder, ...USER });
    this.#process = child;
    let log = '';
    await new Promise<void>((resolve, reject) => {
      child.on('error', reject).on('exit', () => reject(new Error(log)));
      child.stderr.on('data', (chunk) => {
        log = log.slice(-1000) + chunk;
        if (log.includes('ready to accept connections')) resolve();
      });
    });
  }

  /** Ends it as a crash would, with no shutdown. */
  async kill(): Promise<void> {
    if (this.#process?.kill('SIGQUIT')) await once(this.#process, 'exit');
  }

  async stop(): Promise<void> {
    await this.kill();
    rmSync(this.#folder, { recursive: true, force: true, maxRetries: 10 });
  }

  /** Runs SQL from another program, and gives what it prints. */
  async psql(sql: string): Promise<string> {
    const args = ['-X', '-q', '-At', '-v', 'ON_ERROR_STOP=1', this.url];
    const running = promisify(execFile)(findProgram('psql'), args);
    running.child.stdin?.end(sql);
    return (await running).stdout.trim();
  }
}
