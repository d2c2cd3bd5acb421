import * as is from '../../base/params.ts';
import type { Method, MethodTable } from '../../dispatch/methods.ts';
import { listMethod, type Paging } from '../catalog/page.ts';
import { listResources } from './list.ts';
import { type ReadParts, readResource } from './read.ts';
import type { ResourceRegistry } from './registry.ts';
import { respeller } from './respelt-request.ts';

/** Which of the resources' capabilities are on. */
export interface ResourceCapabilities {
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
    check: is.addressed,
    run: (params: { uri: string }, request) => readResource(params, request, parts),
    respell: respeller(registry),
    cacheable: true,
    subject:
      ({ uri }) =>
      () =>
        uri,
    template: templateFinder(registry),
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

/** The `template` of a method whose parameters have a `uri`. */
export function templateFinder(registry: ResourceRegistry): Method['template'] {
  return ({ uri }) => (typeof uri === 'string' ? registry.route(uri)?.entry.key : undefined);
}
