import type {
  CreateMessageResult,
  ElicitResult,
  EmbeddedResource,
  ListRootsResult,
  ResourceLink,
} from '@mcp-resources/protocol';
import { isPending, patient } from '../base/awaitable.ts';
import type { JsonObject } from '../base/json.ts';
import { lazyProperty } from '../base/lazy-property.ts';
import type { Context } from './context.ts';
import { type McpRequest, type Question, throwIfAborted } from './request.ts';

/** The server's resources, as a handler reaches them. Each is named by a URI, or a template and values. */
export interface Mentions {
  link(uri: string, values: JsonObject | undefined, request: McpRequest): Promise<ResourceLink>;
  embed(
    uri: string,
    values: JsonObject | undefined,
    request: McpRequest,
  ): Promise<EmbeddedResource[]>;
}

/** A handler's view of its request. Every part is the object's own, so that spreading keeps it. */
export class HandlerContext implements Context {
  declare readonly signal: AbortSignal;
  readonly auth: Context['auth'];
  readonly client: Context['client'];
  readonly #request: McpRequest;
  readonly #mentions: Mentions;
  #isPersonal = false;

  static readonly #addSignal = lazyProperty<HandlerContext>('signal', function () {
    return this.#request.signal;
  });

  constructor(request: McpRequest, mentions: Mentions) {
    this.auth = request.auth;
    this.client = request.client;
    this.#request = request;
    this.#mentions = mentions;
    HandlerContext.#addSignal(this);
  }

  readonly log: Context['log'] = (level, data, logger) => this.#request.log(level, data, logger);

  readonly progress: Context['progress'] = (progress, total, message) =>
    this.#request.progress(progress, total, message);

  readonly reserve: Context['reserve'] = (bytes) => {
    const request = this.#request;
    if (!(bytes >= 0)) throw new TypeError('reserve takes a number of bytes');
    // Nothing is reserved for a request that has ended, so its handler must not go on to load.
    throwIfAborted(request);
    const waiting = request.reserve(bytes);
    if (isPending(waiting))
      return patient(Promise.resolve(waiting).then(() => throwIfAborted(request)));
  };

  readonly elicit: Context['elicit'] = (key, params) =>
    this.#ask<ElicitResult>(key, 'elicitation/create', params);

  readonly sample: Context['sample'] = (key, params) =>
    this.#ask<CreateMessageResult>(key, 'sampling/createMessage', params);

  readonly roots: Context['roots'] = (key = 'roots') =>
    this.#ask<ListRootsResult>(key, 'roots/list', {});

  readonly link: Context['link'] = (uri, values) =>
    this.consulting(this.#mentions.link(uri, values, this.#request));

  readonly embed: Context['embed'] = (uri, values) =>
    this.consulting(this.#mentions.embed(uri, values, this.#request));

  /** Notes that the result now depends on what this caller may see. */
  protected consulting<T>(work: Promise<T>): Promise<T> {
    this.#isPersonal = true;
    this.#request.consulted?.();
    return patient(work);
  }

  #ask<Result>(key: string, method: Question['method'], params: object): Promise<Result> {
    return patient(this.#request.ask(key, { method, params } as Question)) as Promise<Result>;
  }

  /** Whether the handler has used other resources, or their rules. */
  static isPersonal(context: HandlerContext): boolean {
    return context.#isPersonal;
  }

  /** Lets the server's own tools make requests as their caller. */
  static requestOf(context: Context): McpRequest {
    return (context as HandlerContext).#request;
  }
}
