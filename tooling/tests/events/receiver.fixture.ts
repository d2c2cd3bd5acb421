import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const HOST = 'hooks.test';
const OPENSSL = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -subj /CN=${HOST} -addext subjectAltName=DNS:${HOST},IP:127.0.0.1`;
/** The key, and then the certificate. */
const PEM = execFileSync('openssl', OPENSSL.split(' '), { encoding: 'utf8', stdio: 'pipe' });

/** Options with which every name leads to loopback, and the server may deliver there. */
export const TO_LOOPBACK = {
  ca: PEM.slice(PEM.indexOf('-----BEGIN CERTIFICATE')),
  lookup: (_name, _options, done) => done(null, [{ address: '127.0.0.1', family: 4 }]),
  allowAddress: (address: string) => address === '127.0.0.1',
  retryMs: 1,
};

/** An HTTPS endpoint on loopback. Until `handle` is replaced, it echoes challenges and takes the rest. */
export async function startReceiver() {
  const receiver = {
    url: '',
    connections: 0,
    posts: [],
    /** The bodies that are no challenge. */
    get bodies() {
      return receiver.posts.map(({ body }) => body).filter(({ type }) => type !== 'verification');
    },
    handle: async (request: Request) =>
      Response.json({ challenge: (await request.json()).challenge }),
  };
  const server = createServer({ key: PEM, cert: PEM }, async (incoming, outgoing) => {
    const raw = await text(incoming).catch(() => undefined);
    if (raw === undefined) return;
    const { headers, method } = incoming;
    receiver.posts.push({ path: incoming.url, headers, raw, body: JSON.parse(raw) });
    const response = await receiver.handle(
      new Request(receiver.url, { method, headers, body: raw }),
    );
    outgoing.writeHead(response.status, [...response.headers].flat()).end(await response.text());
  });
  server.on('connection', () => receiver.connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  receiver.url = `https://${HOST}:${server.address().port}/hook`;
  return receiver;
}
