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
    '/usr/sbin',
  ].find((folder) => folder && existsSync(join(folder, name)));
  if (!folder) throw new Error(`Install PostgreSQL and PgBouncer: ${name} was not found.`);
  return join(folder, name);
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** Resolves once a program has logged something. */
function logged(child: ChildProcess, wanted: RegExp): Promise<void> {
  let log = '';
  return new Promise((resolve, reject) => {
    child.on('error', reject).on('exit', () => reject(new Error(log)));
    child.stderr?.on('data', (chunk) => {
      log = log.slice(-1000) + chunk;
      if (wanted.test(log)) resolve();
    });
  });
}

interface ServerOptions {
  /** The folder of its programs, for another version than the usual one. */
  readonly bin?: string | undefined;
  /** To write into its data folder before it starts, such as `pg_hba.conf`. */
  readonly files?: Record<string, string>;
  /** Makes each commit wait for the disk, as in production. */
  readonly isDurable?: boolean;
  /** Makes it a standby of this one. */
  readonly primary?: PostgresServer;
}

/** A real PostgreSQL with a folder and a loopback port of its own. */
export class PostgresServer {
  readonly #folder = mkdtempSync(join(tmpdir(), 'postgres-'));
  #bin: string | undefined;
  #isDurable = false;
  #port = 0;
  #process: ChildProcess | undefined;

  static async start(options: ServerOptions = {}): Promise<PostgresServer> {
    const { bin, files = {}, isDurable = false, primary } = options;
    const server = new PostgresServer();
    server.#bin = bin;
    server.#isDurable = isDurable;
    server.#port = await freePort();
    if (USER) chownSync(server.#folder, USER.uid, USER.gid);
    server.#write('password', PASSWORD);
    const [name, args] = primary
      ? ['pg_basebackup', `-D data -R -N -c fast -d ${primary.url}`]
      : ['initdb', '-D data -U postgres --pwfile password -A scram-sha-256 -E UTF8 --no-locale -N'];
    await promisify(execFile)(server.#program(name), args.split(' '), {
      cwd: server.#folder,
      ...USER,
    });
    for (const [name, text] of Object.entries(files)) server.#write(join('data', name), text);
    await server.revive();
    return server;
  }

  get url(): string {
    return `postgres://postgres:${PASSWORD}@127.0.0.1:${this.#port}/postgres`;
  }

  async revive(): Promise<void> {
    const args = ['-D', 'data', '-h', '127.0.0.1', '-p', `${this.#port}`, '-k', ''];
    if (!this.#isDurable) args.push('-F');
    this.#process = spawn(this.#program('postgres'), args, { cwd: this.#folder, ...USER });
    await logged(this.#process, /ready to accept (read-only )?connections/);
  }

  /** Starts a PgBouncer in transaction mode before it. */
  async pooler(): Promise<{ url: string; stop(): Promise<unknown> }> {
    const port = await freePort();
    this.#write('users', `"postgres" "${PASSWORD}"`);
    this.#write(
      'pgbouncer.ini',
      `[databases]\n* = host=127.0.0.1 port=${this.#port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = ${port}
unix_socket_dir =\npool_mode = transaction\nauth_type = scram-sha-256\nauth_file = users\n`,
    );
    const child = spawn(findProgram('pgbouncer'), ['pgbouncer.ini'], {
      cwd: this.#folder,
      ...USER,
    });
    await logged(child, /process up/);
    return {
      url: this.url.replace(`:${this.#port}/`, `:${port}/`),
      stop: async () => child.kill('SIGKILL') && once(child, 'exit'),
    };
  }

  #program(name: string): string {
    return this.#bin ? join(this.#bin, name) : findProgram(name);
  }

  #write(name: string, text: string): void {
    const path = join(this.#folder, name);
    writeFileSync(path, text, { mode: 0o600 });
    if (USER) chownSync(path, USER.uid, USER.gid);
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
  psql(sql: string, url = this.url): Promise<string> {
    return feed('psql', ['-X', '-q', '-At', '-v', 'ON_ERROR_STOP=1', url], sql);
  }

  /** How many times a second some clients together can run a statement. */
  async rateOf(sql: string, clients: number, seconds: number): Promise<number> {
    const args = ['-n', '-f', '-', '-c', `${clients}`, '-T', `${seconds}`, this.url];
    return Number(/tps = ([\d.]+)/.exec(await feed('pgbench', args, sql))?.[1]);
  }
}

async function feed(program: string, args: string[], input: string): Promise<string> {
  const running = promisify(execFile)(findProgram(program), args);
  running.child.stdin?.end(input);
  return (await running).stdout.trim();
}
