import * as is from '../../base/params.ts';
import type { Method, MethodTable } from '../../dispatch/methods.ts';
import { listMethod, type Paging } from '../catalog/page.ts';
import { mending } from '../mend.ts';
import { listResources } from './list.ts';
import { type ReadParts, readResource } from './read.ts';
import type { ResourceRegistry } from './registry.ts';

/** Which of the resources' capabilities are on. */
interface ResourceCapabilities {
  readonly subscribe: boolean;
  readonly listChanged: boolean;
}

export function addResources(
  methods: MethodTable,
  parts: ReadParts,
  paging: Paging,
  resources: ResourceCapabilities,
): void {
  const { registry } = parts;
  methods.advertise(() => ({ resources: { ...resources } }));
  methods.add('resources/read', {
    ...addressed(registry),
    run: mending('contents', paging.report, (params: { uri: string }, request) =>
      readResource(params, request, parts),
    ),
    cacheable: true,
    subject:
      ({ uri }) =>
      () =>
        uri,
  });
  methods.add(
    'resources/list',
    listMethod('resources', registry.listed, paging, (request, wanted) =>
      listResources(request, parts, wanted),
    ),
  );
  methods.add(
    'resources/templates/list',
    listMethod('resourceTemplates', registry.templates, paging),
  );
}

/** What the methods share whose parameters have a `uri`. */
export function addressed(
  registry: ResourceRegistry,
): Pick<Method, 'check' | 'template' | 'mapUris'> {
  return {
    check: is.addressed,
    template: ({ uri }) => (typeof uri === 'string' ? registry.route(uri)?.entry.key : undefined),
    mapUris(params, replace) {
      const given = String(params.uri);
      const uri = replace(given, registry.forMiddleware(given));
      return uri === given ? params : { ...params, uri };
    },
  };
}
