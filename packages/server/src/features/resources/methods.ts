import type { ListOptions } from '@mcp-resources/model-tools';
import { type Method, mending } from '../../dispatch/methods.ts';
import type { McpRequest } from '../../dispatch/request.ts';
import { listMethod, type Paging } from '../catalog/page.ts';
import { listResources } from './list.ts';
import { type ReadServices, readResource } from './read.ts';
import type { ResourceRegistry } from './registry.ts';

export function addResources(
  services: ReadServices & Paging,
  resources: { readonly subscribe: boolean; readonly listChanged: boolean },
): void {
  const { methods, registry, report } = services;
  methods.advertise(() => ({ resources: { ...resources } }));
  methods.add('resources/read', {
    ...addressed(registry),
    run: mending('contents', report, (params: { uri: string }, request) =>
      readResource(params, request, services),
    ),
    cacheable: true,
    subject:
      ({ uri }) =>
      () =>
        uri,
  });
  const refine = (request: McpRequest, wanted?: ListOptions) =>
    listResources(request, services, wanted);
  methods.add('resources/list', listMethod('resources', registry.listed, services, refine));
  const templates = listMethod('resourceTemplates', registry.templates, services);
  methods.add('resources/templates/list', templates);
}

/** What the methods share whose parameters have a `uri`. */
export function addressed(registry: ResourceRegistry): Pick<Method, 'template' | 'mapUris'> {
  return {
    template: ({ uri }) => (typeof uri === 'string' ? registry.route(uri)?.entry.key : undefined),
    mapUris(params, replace) {
      const given = String(params.uri);
      const uri = replace(given, registry.forMiddleware(given));
      return uri === given ? params : { ...params, uri };
    },
  };
}
