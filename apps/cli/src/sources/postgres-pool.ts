import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import { Client, type ClientConfig, Pool, type PoolClient, type PoolConfig } from 'pg';
import { messageOf, UsageError } from '../messages.ts';
import type { Connection } from './postgres-url.ts';

type Tls = ConnectionOptions | false;

/** The server, or its `pg_hba.conf`, wants TLS where there was none, or the reverse. */
const WRONG_KIND = /\b(SSL|TLS)\b|pg_hba\.conf|no encryption|insecure/i;

/** A pool that connects as libpq would. `pg` alone has no `prefer`, and takes `require` for `verify-full`. */
export function createPool(connection: Connection, timeoutMs: number): Pool {
  const { user, password, host, port, dbname, options, connect_timeout: seconds } = connection;
  const binding = connection.channel_binding ?? process.env.PGCHANNELBINDING;
  const [ssl, otherwise] = tlsChoices(connection);
  const config = {
    user,
    password,
    host,
    port: port ? Number(port) : undefined,
    database: dbname,
    options,
    ssl,
    sslnegotiation: connection.sslnegotiation as ClientConfig['sslnegotiation'],
    enableChannelBinding: binding === 'require' || binding === 'prefer',
    Client: binding === 'require' ? (BoundClient as PoolConfig['Client']) : undefined,
    connectionTimeoutMillis: Number(seconds) > 0 ? Number(seconds) * 1000 : timeoutMs,
    application_name: connection.application_name,
    fallback_application_name: 'mcp-resources',
  };
  const pool = otherwise === undefined ? new Pool(config) : new EitherPool(config, otherwise);
  // The module reports these while it is mounted. Before and after, one would end the process.
  return pool.on('error', () => {});
}

/** What to try first, and for `prefer` and `allow` what to try next. */
function tlsChoices(connection: Connection): [Tls, Tls?] {
  const given = (name: keyof Connection) =>
    connection[name] ?? (process.env[`PG${name.toUpperCase()}`] || undefined);
  const file = (name: keyof Connection, usualName: string) => {
    const usual = join(homedir(), '.postgresql', usualName);
    return read(name, given(name) ?? (existsSync(usual) ? usual : undefined));
  };
  const trustsSystem = given('sslrootcert') === 'system';
  // Whoever names a root wants it checked, and `prefer` could end with no TLS at all.
  const mode = given('sslmode') ?? (given('sslrootcert') ? 'require' : 'prefer');
  if (!/^(disable|allow|prefer|require|no-verify|verify-ca|verify-full)$/.test(mode))
    throw new UsageError('sslmode is disable, allow, prefer, require, verify-ca or verify-full.');
  if (mode === 'disable' || given('host')?.startsWith('/')) return [false];

  const ca = trustsSystem
    ? read('SSL_CERT_FILE', process.env.SSL_CERT_FILE || undefined)
    : file('sslrootcert', 'root.crt');
  // Anyone can get a certificate from a public authority, so there only the host's name proves anything.
  const isPublic = trustsSystem || (!ca && mode.startsWith('verify'));
  const checksHost = isPublic || mode === 'verify-full';
  const tls = {
    ca,
    crl: file('sslcrl', 'root.crl'),
    cert: file('sslcert', 'postgresql.crt'),
    key: file('sslkey', 'postgresql.key'),
    passphrase: connection.sslpassword,
    rejectUnauthorized: checksHost || ca !== undefined,
    ...(!checksHost && { checkServerIdentity: () => undefined }),
  };
  if (checksHost) return [tls];
  return mode === 'prefer' ? [tls, false] : mode === 'allow' ? [false, tls] : [tls];
}

function read(name: string, path: string | undefined): Buffer | undefined {
  try {
    return path === undefined ? undefined : readFileSync(path);
  } catch (error) {
    throw new UsageError(`Cannot read the file of ${name}: ${messageOf(error)}`);
  }
}

/** Tries with and without TLS, and keeps to what the server took. */
class EitherPool extends Pool {
  readonly #choices: readonly PoolConfig['ssl'][];

  constructor(config: PoolConfig, otherwise: Tls) {
    super(config);
    this.#choices = [config.ssl, otherwise];
  }

  override async connect(): Promise<PoolClient> {
    const tried = this.options.ssl;
    try {
      return await super.connect();
    } catch (error) {
      if (!WRONG_KIND.test(messageOf(error))) throw error;
      this.options.ssl = this.#choices.find((choice) => choice !== tried);
      return super.connect();
    }
  }
}

/** For `channel_binding=require`. `pg` binds where the server offers it, but does not insist. */
class BoundClient extends Client {
  constructor(config?: ClientConfig) {
    super(config);
    const { connection } = this;
    let isBound = false;
    const refuse = () => {
      // It may have come in the same packet.
      connection.removeAllListeners('readyForQuery');
      connection.stream.destroy(new Error('the server does not offer channel binding'));
    };
    // These run before the listeners of `pg`, so no password is sent.
    connection
      .on('authenticationCleartextPassword', refuse)
      .on('authenticationMD5Password', refuse)
      .on('authenticationSASL', ({ mechanisms }) => {
        if (!this.ssl || !mechanisms.includes('SCRAM-SHA-256-PLUS')) refuse();
      })
      .on('authenticationSASLFinal', () => {
        isBound = true;
      })
      .on('authenticationOk', () => isBound || refuse());
  }
}
