import type { DiscoverResult, Tool } from '@mcp-resources/protocol';
import { MetaKey } from '@mcp-resources/protocol/constants';
import { emptyState, errorState, find, make } from './dom.ts';
import { offerSearch } from './search.ts';
import { offerSql } from './sql.ts';
import { plainText } from './text.ts';
import { oneAtATime } from './timing.ts';
import { callTool, LIST_TOOL, listTools } from './tools.ts';

const tools = make('section');
const treeSummary = make('summary', {}, 'The list, as a model gets it');
const tree = make('details', { hidden: true }, treeSummary);

let listTool: Tool | undefined;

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
    tree,
    tools,
  );
}

/** Lists the server's tools, and shows the boxes for those that the page can call. */
export const reloadTools = oneAtATime(async () => {
  try {
    const all = await listTools();
    offerSearch(all);
    offerSql(all);
    const rows = all.flatMap(({ name, description = '' }) => [
      make('dt', {}, name),
      make('dd', {}, description),
    ]);
    tools.replaceChildren(make('h3', {}, 'Tools'), make('dl', {}, ...rows));
    tools.hidden = all.length === 0;
    listTool = all.find(({ name }) => name === LIST_TOOL);
    tree.hidden = !listTool;
  } catch (error) {
    tools.replaceChildren(errorState(error));
  }
});

tree.ontoggle = async () => {
  if (!tree.open || !listTool) return;
  const show = (element: HTMLElement) => tree.replaceChildren(treeSummary, element);
  show(emptyState('Listing…'));
  try {
    const { blocks, notice = '' } = await callTool(listTool, {}, { onQuestion: show });
    show(plainText([...blocks, notice].join('\n')));
  } catch (error) {
    show(errorState(error));
  }
};
