import type { IncomingMessage, Server } from 'node:http';
import type { Socket } from 'node:net';
import { Server as TlsServer } from 'node:tls';
import { asksForWebSocket, denial, SUBPROTOCOL, speaksMcp, turnAway } from './handshake.ts';

type OnUpgrade = (request: IncomingMessage, socket: Socket, head: Buffer) => void;

/** How many headers Node keeps of a request, unless `maxHeadersCount` says otherwise. */
const MOST_HEADERS = 1000;

/** The path that each of our `upgrade` listeners serves. */
const paths = new WeakMap<object, string>();

/**
 * Takes the MCP upgrades at `path`, and leaves the server's others as they were.
 * Returns the function that undoes this.
 */
export function claimUpgrades(httpServer: Server, path: string, accept: OnUpgrade): () => void {
  const claimed = () => httpServer.listeners('upgrade').map((other) => paths.get(other));
  if (claimed().includes(path)) {
    throw new Error(`This HTTP server already has an MCP WebSocket at ${path}`);
  }

  const onUpgrade: OnUpgrade = (request, socket, head) => {
    if (asksForWebSocket(request, path) && speaksMcp(request)) {
      if (isSound(httpServer, request, socket)) accept(request, socket, head);
      return;
    }
    // Node leaves an upgrade to its listeners. If all are ours, one must see to it, or it would hang.
    const ours = claimed();
    if (!ours.every((other) => other !== undefined)) return;
    const owner = ours.find((other) => asksForWebSocket(request, other));
    if ((owner ?? ours[0]) !== path || !isSound(httpServer, request, socket)) return;
    if (owner) turnAway(socket, denial(400, `Offer the subprotocol "${SUBPROTOCOL}"`));
    else serveAsRequest(httpServer, request, socket, head);
  };
  paths.set(onUpgrade, path);
  httpServer.on('upgrade', onUpgrade);
  return () => httpServer.off('upgrade', onUpgrade);
}

/** Whether an upgrade can be served safely. If not, this disposes of its socket. */
function isSound(httpServer: Server, request: IncomingMessage, socket: Socket): boolean {
  // Node hands over a pipelined upgrade out of turn, and stops tending the response before it.
  if ((socket as { _httpMessage?: unknown })._httpMessage) {
    socket.destroy();
    return false;
  }
  // Node drops further headers silently, and they may hold the origin or the length of a body.
  const most = httpServer.maxHeadersCount ?? MOST_HEADERS;
  if (most > 0 && request.rawHeaders.length >= 2 * most) {
    turnAway(socket, denial(431, `An upgrade must have fewer than ${most} headers`));
    return false;
  }
  return true;
}

/**
 * Has the server read a request again without its `Upgrade` header, which is what Node does while
 * nobody listens for upgrades. Java's HTTP client, for one, offers `h2c` on an ordinary POST.
 */
function serveAsRequest(
  httpServer: Server,
  request: IncomingMessage,
  socket: Socket,
  head: Buffer,
): void {
  const lines = request.rawHeaders.map((name, index, all) =>
    index % 2 === 0 && name.toLowerCase() !== 'upgrade' ? `${name}: ${all[index + 1]}\r\n` : '',
  );
  const text = `${request.method} ${request.url} HTTP/${request.httpVersion}\r\n${lines.join('')}\r\n`;
  socket.unshift(Buffer.concat([Buffer.from(text, 'latin1'), head]));
  httpServer.emit(httpServer instanceof TlsServer ? 'secureConnection' : 'connection', socket);
}
