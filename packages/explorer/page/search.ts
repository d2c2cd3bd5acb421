import type { CallToolResult, Tool } from '@mcp-resources/protocol';
import { emptyState, errorState, find, make } from './dom.ts';
import { go, linkTo, type Place } from './links.ts';
import { Pages } from './pages.ts';
import { requestAsking } from './question.ts';

export const SEARCH_TOOL = 'search_resources';

/** `<uri>:<line>: <text>`, or without the line for a hit in a name or description. */
const HIT = /^([a-z][\w+.-]*:\S+?)(?::(\d+))?: (.*)$/is;

type Input = Record<string, unknown>;

const query = find('query', HTMLInputElement);
const regex = find('regex', HTMLInputElement);
const hits = find('hits', HTMLElement);

let searching = new AbortController();

find('search', HTMLFormElement).onsubmit = (event) => {
  event.preventDefault();
  go({ search: query.value, ...(regex.checked && { regex: '1' }) });
};

/** Shows what a model gets from the server's search tool, with each hit as a link. */
export function openSearch({ search = '', regex: isRegex }: Place): void {
  query.value = search;
  regex.checked = isRegex !== undefined;
  document.title = `Search: ${search}`;
  hits.replaceChildren(make('h2', {}, document.title));
  searching = new AbortController();
  void addHits({ query: search, regex: regex.checked });
}

export const closeSearch = () => searching.abort();

async function addHits(input: Input): Promise<void> {
  const { signal } = searching;
  const page = hits.appendChild(make('div', {}, emptyState('Searching…')));
  try {
    const { content, isError } = await requestAsking<CallToolResult>(
      'tools/call',
      { name: SEARCH_TOOL, arguments: input },
      {
        signal,
        mirrored: await mirroredHeaders(input),
        onQuestion: (form) => page.replaceChildren(form),
      },
    );
    const blocks = content.flatMap((block) => (block.type === 'text' ? block.text : []));
    if (isError) throw new Error(blocks.join('\n'));

    const next = blocks.length > 1 ? nextInput(blocks.at(-1) ?? '') : undefined;
    if (next) blocks.pop();
    const lines = blocks.flatMap((block) => block.split(/\r?\n/)).filter(Boolean);
    page.replaceChildren(...elementsFor(lines), ...(next ? [moreButton(next)] : []));
    if (!page.hasChildNodes()) page.append(emptyState('Nothing was found.'));
  } catch (error) {
    page.replaceChildren(errorState(error));
  }
}

/** A tool may want some of its arguments repeated in headers, for a gateway to route by. */
async function mirroredHeaders(input: Input): Promise<Record<string, string>> {
  const test = ({ name }: Tool) => name === SEARCH_TOOL;
  const [tool] = await new Pages<Tool>('tools/list', 'tools').take(1, { test });
  const schemas = (tool?.inputSchema.properties ?? {}) as Record<string, Input | undefined>;
  const headers: Record<string, string> = {};
  for (const [name, value] of Object.entries(input)) {
    const header = schemas[name]?.['x-mcp-header'];
    if (header && value !== null) headers[`mcp-param-${header}`] = `${value}`;
  }
  return headers;
}

/** A search that is cut short ends with a block that ends in the next call's arguments. */
function nextInput(block: string): Input | undefined {
  if (HIT.test(block)) return undefined;
  try {
    const input = JSON.parse(block.slice(block.indexOf('{"')));
    return typeof input.cursor === 'string' ? input : undefined;
  } catch {
    return undefined;
  }
}

function moreButton(input: Input): HTMLElement {
  const button = make('button', { className: 'quiet' }, 'More results');
  button.onclick = () => {
    button.remove();
    void addHits(input);
  };
  return button;
}

/** Hits go under their URI. Any other line is a remark of the tool's. */
function* elementsFor(lines: string[]): Generator<HTMLElement> {
  let lastUri: string | undefined;
  for (const text of lines) {
    const [, uri, line = '', excerpt = ''] = HIT.exec(text) ?? [];
    if (uri === undefined) {
      yield make('p', { className: 'lead' }, text);
      continue;
    }
    const place: Place = uri.includes('{') ? { template: uri } : { uri };
    if (uri !== lastUri) yield make('h3', {}, make('a', { href: linkTo(place) }, uri));
    lastUri = uri;
    const link = { className: 'hit', href: linkTo(line ? { uri, line } : place) };
    yield make('a', link, make('span', {}, line), make('code', {}, excerpt));
  }
}
