import { MODERN_REVISION } from '@mcp-resources/protocol/constants';
import { type DelegateCaller, InsufficientScopeError } from '@mcp-resources/server';
import type { AuthInfo } from './auth-info.ts';
import { Catalog } from './catalog.ts';
import { type Agreement, asLegacy, envelope, handshake } from './handshake.ts';
import { type Call, type Fields, isUnhandled, Link, type Message } from './link.ts';
import { relayNotification, relayQuestion } from './relay.ts';
import { adopt, type SdkFactory, type SdkServer } from './sdk-server.ts';

const LIST_CHANGED = /^notifications\/\w+\/list_changed$/;

/** One server made by the user's function, connected on behalf of one caller. */
export class Instance {
  readonly catalog = new Catalog(this);
  readonly #server: SdkServer;
  readonly #caller: DelegateCaller;
  readonly #report: (error: unknown) => void;
  readonly #link: Link;
  /** The changes to lists that requests made, which end with the instance. */
  readonly #changes = new Set<string>();
  readonly #subscriptions = new Map<string, { count: number; started: Promise<unknown> }>();
  /** Its open questions, by its own ids, which the client never sees. */
  readonly #questions = new Map<unknown, AbortController>();
  #agreement: Agreement | undefined;

  /** `onClosed` is also called when the server closes itself. */
  static async open(
    create: SdkFactory,
    caller: DelegateCaller,
    authInfo: AuthInfo | undefined,
    { report, onClosed }: { report(error: unknown): void; onClosed(): void },
  ): Promise<Instance> {
    const era = caller.revision === MODERN_REVISION ? 'modern' : 'legacy';
    const server = adopt(await create({ era, ...(authInfo && { authInfo }) }));
    const instance = new Instance(server, caller, report, onClosed);
    try {
      instance.#agreement = await handshake(server, instance.#link, caller.revision, caller.client);
      return instance;
    } catch (error) {
      await instance.close();
      throw error;
    }
  }

  private constructor(
    server: SdkServer,
    caller: DelegateCaller,
    report: (error: unknown) => void,
    onClosed: () => void,
  ) {
    this.#server = server;
    this.#caller = caller;
    this.#report = report;
    this.#link = new Link((message, during) => this.#receive(message, during), onClosed);
  }

  get isClosed(): boolean {
    return this.#link.isClosed;
  }

  /** Whether it has no `McpServer`, whose errors for a URI that it lacks are known. */
  get isLowLevel(): boolean {
    return this.#server.outer === this.#server.inner;
  }

  /** With `mayAsk`, a modern instance may answer that it needs input. */
  async request(call: Call, mayAsk = false): Promise<Fields> {
    const { method, authInfo, context } = call;
    const { client } = context ?? this.#caller;
    const _meta = { ...Object(call.params._meta), ...envelope(client, mayAsk) };
    const params = this.#agreement?.isModern ? { ...call.params, _meta } : asLegacy(call.params);

    // The SDK leaves it to its HTTP transport to enforce a handler's `scopeChallenge`.
    const request = { jsonrpc: '2.0', id: 0, method, params };
    const challenge = await this.#link.resolveScopes?.({ request, authInfo });
    if (challenge) throw new InsufficientScopeError(challenge.scopes);
    return this.#link.request({ ...call, params });
  }

  /** Subscribes until `signal` aborts. The instance sees one subscription, however many share it. */
  async subscribe(uri: string, authInfo: AuthInfo | undefined, signal: AbortSignal): Promise<void> {
    if (!this.#agreement?.subscribes) return;
    signal.throwIfAborted();
    const tell = (method: string) => this.request({ method, params: { uri }, authInfo });
    const shared = this.#subscriptions.get(uri) ?? {
      count: 0,
      started: tell('resources/subscribe'),
    };
    this.#subscriptions.set(uri, shared);
    shared.count++;
    signal.addEventListener('abort', () => {
      if (--shared.count > 0) return;
      this.#subscriptions.delete(uri);
      // Nobody is left to hear of a failure.
      tell('resources/unsubscribe').catch(() => {});
    });
    await shared.started.catch((error) => {
      // Many servers declare the capability, and then tell of every change unasked.
      if (!isUnhandled(error)) throw error;
    });
  }

  rootsChanged(): void {
    this.#link.post({ method: 'notifications/roots/list_changed' });
  }

  async close(): Promise<void> {
    const { outer, inner, cleanUp } = this.#server;
    // A timer that outlives the instance would get a rejection that nothing handles, and end the process.
    inner.notification = async () => {};
    for (const method of this.#changes) this.#caller.notify(method);
    await outer.close().catch(this.#report);
    await Promise.resolve(this.#link.sessionId).then(cleanUp).catch(this.#report);
  }

  #receive({ id, method = '', params = {} }: Message, during: Call | undefined): void {
    if (id !== undefined) {
      const isLegacy = this.#caller.revision !== MODERN_REVISION;
      // A call with no context is the bridge's own look-up, of which the user should see nothing.
      const asker = during?.signal ? during.context : this.#caller;
      const question = new AbortController();
      this.#questions.set(id, question);
      relayQuestion(method, params, isLegacy ? asker : undefined, question.signal).then(
        (response) => {
          this.#questions.delete(id);
          if (!question.signal.aborted) this.#link.post({ id, ...response });
        },
      );
      return;
    }
    if (method === 'notifications/cancelled') {
      this.#questions.get(params.requestId)?.abort();
      return;
    }
    if (LIST_CHANGED.test(method)) {
      this.catalog.forget();
      // The client has not yet seen a list of this instance.
      if (!this.#agreement) return;
      if (during?.context) this.#changes.add(method);
    }
    relayNotification(method, params, during?.context, this.#caller);
  }
}
