import type {
  CreateMessageResult,
  ElicitResult,
  ListRootsResult,
  ReadResourceResult,
} from '@mcp-resources/protocol';
import type { Context, ReadContext } from '../context.ts';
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
      this.#call.ask<ElicitResult>(key, { method: 'elicitation/create', params });
  }

  get sample(): Context['sample'] {
    return (key, params) =>
      this.#call.ask<CreateMessageResult>(key, { method: 'sampling/createMessage', params });
  }

  get roots(): Context['roots'] {
    return (key = 'roots') =>
      this.#call.ask<ListRootsResult>(key, { method: 'roots/list', params: {} });
  }

  get link(): Context['link'] {
    return (uri) => link(uri, this.#call);
  }

  get embed(): Context['embed'] {
    return async (uri) => {
      const { contents } = (await this.#call.core.invoke(
        'resources/read',
        { uri },
        this.#call,
      )) as ReadResourceResult;
      return contents.map((resource) => ({ type: 'resource', resource }));
    };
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
