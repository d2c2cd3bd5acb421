import { assemble, type ServerStatus } from './assemble.ts';
import type { ServerEvent } from './dispatch/observers.ts';
import type { Endpoint } from './endpoint/endpoint.ts';
import type { Registrar } from './features/modules/module.ts';
import type { ServerOptions } from './server-options.ts';

const REGISTRAR_METHODS = [
  'resource',
  'removeResource',
  'tool',
  'removeTool',
  'prompt',
  'removePrompt',
  'extension',
  'use',
  'mount',
  'unmount',
  'notifyUpdated',
  'notifyMatching',
  'notifyAffected',
  'notifyListChanged',
  'forTenant',
  'forAll',
] satisfies (keyof Registrar)[];

/** The methods that the server shares with a module's scope. */
export interface ResourceServer extends Registrar {}

/** An MCP server. One object serves every connection, transport and protocol revision at once. */
// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: its static block adds those methods.
export class ResourceServer {
  /** What transports connect to. */
  readonly endpoint: Endpoint;
  readonly #assembly: ReturnType<typeof assemble>;
  #closing: Promise<void> | undefined;

  constructor(options: ServerOptions) {
    this.#assembly = assemble(options);
    this.endpoint = this.#assembly.endpoint;
  }

  // The server is the outermost scope, and hands each of these calls to it.
  static {
    for (const name of REGISTRAR_METHODS) {
      ResourceServer.prototype[name] = function (this: ResourceServer, ...args: unknown[]) {
        const { scope } = this.#assembly;
        const result = Reflect.apply(scope[name], scope, args);
        return result === scope ? this : result;
      };
    }
  }

  /** Ends a subject's requests, streams and sockets, on every replica. A good token can connect again. */
  async disconnect(caller: { readonly subject: string }): Promise<void> {
    const subject = caller?.subject;
    if (typeof subject !== 'string' || subject === '') {
      throw new TypeError('disconnect takes { subject }, with a string that is not empty');
    }
    await this.#assembly.disconnect(subject);
  }

  /** Tells `observer` of each request, failed sign-in and delivery. Gives the function that stops this. */
  observe(observer: (event: ServerEvent) => unknown): () => void {
    return this.#assembly.observers.add(observer);
  }

  /** How the server is doing, for a health check or a gauge. */
  status(): ServerStatus {
    return this.#assembly.status();
  }

  /**
   * Aborts requests in flight, ends subscriptions gracefully, stops watches, unmounts modules, and
   * closes transports and the backplane. To let requests finish, close the transports first.
   */
  close(): Promise<void> {
    this.#closing ??= this.#assembly.close();
    return this.#closing;
  }
}
