import type { DiscoverResult, Tool } from '@mcp-resources/protocol';
import { MetaKey } from '@mcp-resources/protocol/constants';
import { emptyState, errorState, find, make } from './dom.ts';
import { Pages } from './pages.ts';
import { SEARCH_TOOL } from './search.ts';
import { oneAtATime } from './timing.ts';

const tools = make('section');

/** Shows what the server says of itself, and offers only what it can do. */
export function showServer({ _meta, instructions = '', capabilities }: DiscoverResult): void {
  const {
    name = 'Resource explorer',
    title = name,
    version = '',
  } = _meta?.[MetaKey.ServerInfo] ?? {};
  find('server', HTMLElement).textContent = title;
  find('switch', HTMLElement).hidden = !capabilities.resources?.subscribe;
  find('overview', HTMLElement).replaceChildren(
    make('h2', {}, `${title} `, make('small', {}, version)),
    make('p', { className: 'lead' }, instructions),
    emptyState('Choose a template or a resource, to see what a model would get.'),
    tools,
  );
}

/** A client must leave out a tool that wants an argument repeated in a header which cannot carry it. */
function hasSoundHeaders({ inputSchema }: Tool): boolean {
  const names = new Set<string>();
  const isSound = (schema: object): boolean => {
    const { 'x-mcp-header': name, type, properties = {} } = Object(schema);
    if (name === undefined) return Object.values<object>(properties).every(isSound);
    const folded = String(name).toLowerCase();
    if (names.has(folded)) return false;
    names.add(folded);
    return /^[\w!#$%&'*+.^`|~-]+$/.test(name) && ['string', 'integer', 'boolean'].includes(type);
  };
  return isSound(inputSchema);
}

/** Lists the server's tools, and shows the search box if one of them is for it. */
export const reloadTools = oneAtATime(async () => {
  try {
    const all = await new Pages<Tool>('tools/list', 'tools').take(Infinity, {
      test: hasSoundHeaders,
    });
    find('search', HTMLElement).hidden = !all.some(({ name }) => name === SEARCH_TOOL);
    const rows = all.flatMap(({ name, description = '' }) => [
      make('dt', {}, name),
      make('dd', {}, description),
    ]);
    tools.replaceChildren(make('h3', {}, 'Tools'), make('dl', {}, ...rows));
    tools.hidden = all.length === 0;
  } catch (error) {
    tools.replaceChildren(errorState(error));
  }
});
