import {
  JSONRPC_VERSION,
  JSONRPCMessageSchema,
  MetaKey,
  MODERN_REVISION,
  type ServerNotification,
  ServerNotificationSchema,
} from '@mcp-resources/protocol';

const RETRY_MS = 1000;

const META = {
  [MetaKey.ProtocolVersion]: MODERN_REVISION,
  [MetaKey.ClientInfo]: { name: 'explorer', version: '1.0.0' },
  [MetaKey.ClientCapabilities]: {},
};

interface RequestOptions {
  /** Cancels the request, whose promise then never settles. */
  signal?: AbortSignal;
  /** Gets the request's progress, or its subscription's notifications. */
  onNotification?(notification: ServerNotification): void;
}

interface Pending extends RequestOptions {
  resolve(result: unknown): void;
  reject(error: Error): void;
}

let socket: WebSocket | undefined;
let lastId = 0;
const pending = new Map<unknown, Pending>();

/** Stays connected to the server that the page came from. Requests in flight end with their socket. */
export function connect(token: string | null, onChange: (connected: boolean) => void): void {
  const url = new URL('/mcp', location.href.replace(/^http/, 'ws'));
  // A browser cannot set headers on a WebSocket, so the token goes as a subprotocol.
  socket = new WebSocket(url, token ? ['mcp', `bearer.${token}`] : ['mcp']);
  socket.onopen = () => onChange(true);
  socket.onmessage = ({ data }) => receive(JSON.parse(data));
  socket.onclose = () => {
    pending.clear();
    onChange(false);
    setTimeout(connect, RETRY_MS, token, onChange);
  };
}

/** Makes a request on revision 2026-07-28, which needs no handshake. */
export function request(
  method: string,
  params: object,
  { signal, onNotification }: RequestOptions = {},
): Promise<unknown> {
  return new Promise((resolve, reject) => {
    if (socket?.readyState !== WebSocket.OPEN) throw new Error('The server is not connected.');
    const id = ++lastId;
    pending.set(id, { resolve, reject, onNotification });
    send({ id, method, params: { ...params, _meta: { ...META, progressToken: id } } });
    signal?.addEventListener('abort', () => {
      if (pending.delete(id))
        send({ method: 'notifications/cancelled', params: { requestId: id } });
    });
  });
}

function send(message: object): void {
  socket?.send(JSON.stringify({ jsonrpc: JSONRPC_VERSION, ...message }));
}

function receive(data: unknown): void {
  const message = JSONRPCMessageSchema.parse(data);
  if ('method' in message) {
    const notification = ServerNotificationSchema.parse(message);
    const id =
      notification.method === 'notifications/progress'
        ? notification.params.progressToken
        : notification.params?._meta?.[MetaKey.SubscriptionId];
    pending.get(id)?.onNotification?.(notification);
    return;
  }
  const waiting = pending.get(message.id);
  pending.delete(message.id);
  if ('result' in message) waiting?.resolve(message.result);
  else waiting?.reject(new Error(`${message.error.message} (${message.error.code})`));
}
