import { validUri } from '../../base/valid-uri.ts';
import type { ReadContext } from '../../dispatch/context.ts';
import { HandlerContext, type Mentions } from '../../dispatch/handler-context.ts';
import type { McpRequest } from '../../dispatch/request.ts';
import type { Access } from './access.ts';
import type { Route } from './registry.ts';

/** The context of a resource's `read`. */
export class ResourceContext extends HandlerContext implements ReadContext {
  readonly uri: string;
  readonly maxResponseSize: number | undefined;
  readonly uriFor: ReadContext['uriFor'];
  readonly allows: ReadContext['allows'];

  constructor(request: McpRequest, { uri, entry }: Route, access: Access, mentions: Mentions) {
    super(request, mentions);
    const allows = access.forSource(entry, request.auth);
    this.uri = uri;
    this.maxResponseSize = request.maxResponseSize;
    this.uriFor = (values) => validUri(entry.uriFor(values));
    this.allows = allows && ((values) => this.consulting(allows(values)));
  }
}
