import type { AuthInfo } from './auth-info.ts';

/** What an `McpServer` and a low-level `Server` of either SDK have in common. */
export interface Connectable {
  connect(transport: never): Promise<void>;
  close(): Promise<void>;
}

/** The shape in which the protocol's reference servers hand over an instance. */
interface WithCleanUp {
  readonly server: Connectable;
  cleanup(sessionId: string): unknown;
}

/** Makes a new `McpServer`, or low-level `Server`, of SDK 1.x or 2.x each time that it is called. */
export type SdkFactory = (context: {
  /** The era of the client that the instance is for. */
  era: 'legacy' | 'modern';
  /** The caller, if one was authenticated. */
  authInfo?: AuthInfo;
}) => Connectable | WithCleanUp | Promise<Connectable | WithCleanUp>;

/** The public members of a low-level `Server` that the bridge uses. */
export interface LowLevelServer extends Connectable {
  readonly transport: unknown;
  onclose: (() => void) | undefined;
  notification(): Promise<void>;
  /** Only in 2.x. */
  getNegotiatedProtocolVersion?(): string | undefined;
}

/** What a factory made. `outer` is the `McpServer`, or `inner` again where there is none. */
export interface SdkServer {
  readonly outer: Connectable;
  readonly inner: LowLevelServer;
  readonly cleanUp: ((sessionId: string) => unknown) | undefined;
}

const seen = new WeakSet<object>();

/** Throws for anything but a server that has never served anyone. */
export function adopt(made: Connectable | WithCleanUp): SdkServer {
  const wrapper = !isConnectable(made) && made ? made : undefined;
  const outer = wrapper?.server ?? made;
  if (!isConnectable(outer)) {
    throw new TypeError('The function given to fromSdk must return an McpServer or a Server');
  }
  const nested: unknown = Reflect.get(outer, 'server');
  const inner = (isConnectable(nested) ? nested : outer) as LowLevelServer;
  if (seen.has(inner) || inner.transport) {
    throw new TypeError(
      'The function given to fromSdk must make a new server each time, and not connect it, since callers would share its state. Move `new McpServer` and its registrations into the function.',
    );
  }
  seen.add(inner);
  return { outer, inner, cleanUp: wrapper?.cleanup?.bind(wrapper) };
}

function isConnectable(value: unknown): value is Connectable {
  return typeof Object(value).connect === 'function';
}
