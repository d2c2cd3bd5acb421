interface Socket {
  readonly destroyed: boolean;
  once(event: 'close', action: () => void): unknown;
}

const waiting = new WeakMap<Socket, Set<() => void>>();

/**
 * Hono's Node adapter aborts a request when its response closes, which a pipelined one never does.
 * So this calls `action` when the socket itself closes. Returns the function that calls that off.
 */
export function onSocketClose(request: Request, action: () => void): (() => void) | undefined {
  const key = Object.getOwnPropertySymbols(request).find(
    ({ description }) => description === 'incomingKey',
  );
  const socket: Socket | undefined = key && Reflect.get(request, key)?.socket;
  if (!socket) return undefined;
  if (socket.destroyed) queueMicrotask(action);

  const actions = waiting.get(socket) ?? new Set();
  if (!waiting.has(socket)) {
    waiting.set(socket, actions);
    socket.once('close', () => {
      for (const waiter of actions) waiter();
    });
  }
  actions.add(action);
  return () => actions.delete(action);
}
