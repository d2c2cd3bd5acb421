import type { ResourceLink } from '@mcp-resources/protocol';
import { metadata } from '../catalog/metadata.ts';
import type { Call } from '../requests/call.ts';
import { RESOURCE_FIELDS } from './entry.ts';
import { miss } from './miss.ts';

/** A link to a resource that the caller may see. It is not read. */
export async function link(uri: string, call: Call): Promise<ResourceLink> {
  const route = call.core.resources.route(uri);
  if (!route) return miss(uri, call);
  await call.core.access.admit(route, call.auth);
  return { type: 'resource_link', uri, ...metadata(uri, route.entry.definition, RESOURCE_FIELDS) };
}
