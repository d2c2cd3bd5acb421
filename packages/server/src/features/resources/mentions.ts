import type { ReadResourceResult, ResourceLink } from '@mcp-resources/protocol';
import { metadata } from '@mcp-resources/protocol/wire';
import { type TemplateValues, UriTemplate } from '@mcp-resources/uri-template';
import type { Mentions } from '../../dispatch/handler-context.ts';
import type { DelegateServices } from '../delegation/delegates.ts';
import { RESOURCE_FIELDS, type Values } from './entry.ts';
import { miss } from './miss.ts';

/** Links and embeds, which give a handler only what its caller may see. */
export function createMentions(services: Omit<DelegateServices, 'mentions'>): Mentions {
  const { registry, access, dispatcher, delegates } = services;
  const uriOf = (template: string, values: Values | undefined): string => {
    if (!values) return template;
    return (
      registry.get(template)?.uriFor(values) ??
      new UriTemplate(template).build(values as TemplateValues)
    );
  };

  return {
    async link(template, values, request) {
      const { auth } = request;
      const uri = uriOf(template, values);
      const route = registry.route(uri);
      const described =
        route?.entry.definition ??
        ((await delegates.find('resources', uri, request))?.item as ResourceLink | undefined);
      if (!described) return miss(uri, auth, registry);
      if (route) await access.authorize(route, auth);
      return {
        type: 'resource_link',
        uri: route?.uri ?? uri,
        ...metadata(uri, described, RESOURCE_FIELDS),
      };
    },

    async embed(template, values, request) {
      const params = { uri: uriOf(template, values) };
      const result = await dispatcher.nest('resources/read', params, request);
      const { contents } = result as ReadResourceResult;
      return contents.map((resource) => ({ type: 'resource', resource }));
    },
  };
}
