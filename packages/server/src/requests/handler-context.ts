import type {
  CreateMessageRequestParams,
  CreateMessageResult,
  ElicitRequestParams,
  ElicitResult,
  ListRootsResult,
  ReadResourceResult,
} from '@mcp-resources/protocol';
import { type TemplateValues, UriTemplate } from '@mcp-resources/uri-template';
import { patient } from '../awaitable.ts';
import type { Context, ReadContext } from '../context.ts';
import type { Values } from '../resources/entry.ts';
import { link } from '../resources/link.ts';
import type { Route } from '../resources/registry.ts';
import type { Call } from './call.ts';

/** A handler's view of its call. Each part is made when asked for, as most handlers use none. */
export class HandlerContext implements Context {
  readonly auth: Context['auth'];
  readonly client: Context['client'];
  readonly #call: Call;

  constructor(call: Call) {
    this.auth = call.auth;
    this.client = call.client;
    this.#call = call;
  }

  get signal(): AbortSignal {
    return this.#call.signal;
  }

  get log(): Context['log'] {
    return (level, data, logger) => this.#call.log(level, data, logger);
  }

  get progress(): Context['progress'] {
    return (progress, total, message) => this.#call.progress(progress, total, message);
  }

  get elicit(): Context['elicit'] {
    return (key, params) =>
      this.#call.ask<ElicitResult>(key, {
        method: 'elicitation/create',
        params: params as ElicitRequestParams,
      });
  }

  get sample(): Context['sample'] {
    return (key, params) =>
      this.#call.ask<CreateMessageResult>(key, {
        method: 'sampling/createMessage',
        params: params as CreateMessageRequestParams,
      });
  }

  get roots(): Context['roots'] {
    return (key = 'roots') =>
      this.#call.ask<ListRootsResult>(key, { method: 'roots/list', params: {} });
  }

  get link(): Context['link'] {
    return (uri, values) => patient(this.#link(uri, values));
  }

  get embed(): Context['embed'] {
    return (uri, values) => patient(this.#embed(uri, values));
  }

  async #link(uri: string, values: Values | undefined): ReturnType<Context['link']> {
    return link(this.#mention(uri, values), this.#call);
  }

  async #embed(template: string, values: Values | undefined): ReturnType<Context['embed']> {
    const uri = this.#mention(template, values);
    const result = await this.#call.core.invoke('resources/read', { uri }, this.#call);
    return (result as ReadResourceResult).contents.map((resource) => ({
      type: 'resource',
      resource,
    }));
  }

  /** The URI of another resource, whose rules now bear on this call's result. */
  #mention(uri: string, values: Values | undefined): string {
    const { resources } = this.#call.core;
    this.#call.isPersonal ||= resources.guarded;
    if (!values) return uri;
    return (
      resources.get(uri)?.uriFor(values) ?? new UriTemplate(uri).build(values as TemplateValues)
    );
  }

  /** Lets the server's own tools make requests as their caller. */
  static callOf(context: Context): Call {
    return (context as HandlerContext).#call;
  }
}

export class ResourceContext extends HandlerContext implements ReadContext {
  readonly uri: string;
  readonly #route: Route;

  constructor(call: Call, route: Route) {
    super(call);
    this.uri = route.uri;
    this.#route = route;
  }

  get uriFor(): ReadContext['uriFor'] {
    return (values) => this.#route.entry.uriFor(values);
  }
}
