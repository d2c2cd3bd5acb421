import { isPending, patient } from '../../base/awaitable.ts';
import { validUri } from '../../base/valid-uri.ts';
import type { ReadContext } from '../../dispatch/context.ts';
import { HandlerContext, type Mentions } from '../../dispatch/handler-context.ts';
import { type McpRequest, throwIfAborted } from '../../dispatch/request.ts';
import type { Access } from './access.ts';
import type { Route } from './registry.ts';

/** The context of a resource's `read`. */
export class ResourceContext extends HandlerContext implements ReadContext {
  readonly uri: string;
  readonly maxResponseSize: number | undefined;
  readonly uriFor: ReadContext['uriFor'];
  readonly reserve: ReadContext['reserve'];
  readonly allows: ReadContext['allows'];

  constructor(request: McpRequest, { uri, entry }: Route, access: Access, mentions: Mentions) {
    super(request, mentions);
    const allows = access.forSource(entry, request.auth);
    this.uri = uri;
    this.maxResponseSize = request.maxResponseSize;
    this.uriFor = (values) => validUri(entry.uriFor(values));
    this.allows = allows && ((values) => this.consulting(allows(values)));
    this.reserve = (bytes) => {
      if (!(bytes >= 0)) throw new TypeError('reserve takes a number of bytes');
      entry.gauge.declare();
      // A request that has ended takes no room, so its handler must not go on to load.
      throwIfAborted(request);
      const room = request.reserve(bytes);
      return isPending(room)
        ? patient(Promise.resolve(room).then(() => throwIfAborted(request)))
        : undefined;
    };
  }
}
