import { once } from 'node:events';
import { connect, type Socket } from 'node:net';

/** A JSON-RPC message, with only the fields that the benchmark looks at. */
export interface Message {
  readonly jsonrpc: '2.0';
  readonly id?: number;
  readonly method?: string;
  readonly params?: Params;
  readonly result?: Result;
  readonly error?: { readonly data?: { readonly uri?: string } };
}

export interface Params {
  readonly uri?: string;
  readonly notifications?: { readonly resourceSubscriptions?: string[] };
  readonly _meta?: Record<string, unknown>;
  readonly [name: string]: unknown;
}

export interface Result {
  readonly contents?: { uri: string; text?: string; blob?: string }[];
  readonly content?: { text?: string }[];
  readonly resources?: { uri: string }[];
  readonly skills?: unknown[];
  readonly nextCursor?: string;
  readonly protocolVersion?: string;
  readonly resultType?: string;
}

/** One connection of the load generator. If it breaks, it throws, which ends the benchmark. */
export interface Link {
  /** Gets each message's JSON. */
  onMessage: (json: string) => void;
  /** Sends a request. */
  send(message: Message): void;
  /** Sends a notification, and resolves when the link can take the next message. */
  tell(message: Message): Promise<void>;
  /** Asks for notifications, where they do not come by themselves. */
  openStream?(): Promise<void>;
  /** Vanishes, with no goodbye. */
  close(): void;
}

export function unexpected(json: string): never {
  throw new Error(`Unexpected message: ${json.slice(0, 500)}`);
}

export async function openSocket(port: number): Promise<Socket> {
  const socket = connect({ host: '127.0.0.1', port, noDelay: true });
  await once(socket, 'connect');
  return socket.on('end', () => {
    throw new Error('The server closed a connection.');
  });
}

/** Takes text in pieces and gives it in lines, in time linear in their length. */
export function splitLines(onLine: (line: string) => void): (text: string) => void {
  let rest = '';
  return (text) => {
    const lines = text.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    for (const line of lines) onLine(line);
  };
}

/** Gathers what is sent within a tick, so that it leaves in one write. */
export function perTick<T>(flush: (items: T[]) => void): (item: T) => void {
  const items: T[] = [];
  return (item) => {
    if (items.push(item) === 1) process.nextTick(() => flush(items.splice(0)));
  };
}
