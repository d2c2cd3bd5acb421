import type { Tool } from '@mcp-resources/protocol';
import { emptyState, errorState, find, make } from './dom.ts';
import { hitElements } from './hits.ts';
import { go, linkTo, type Place } from './links.ts';
import { callTool, findTool, type Input, SEARCH_TOOL, takes } from './tools.ts';

const form = find('search', HTMLFormElement);
const query = find('query', HTMLInputElement);
const mode = find('mode', HTMLSelectElement);
const regex = find('regex', HTMLInputElement);
const context = find('context', HTMLInputElement);
const hits = find('hits', HTMLElement);
const main = find('main', HTMLElement);

/** The search whose hits are on the page. They stay while a hit is open, for Back to return to. */
let shown: { place: Place; isWhole: boolean; scrollTop: number } | undefined;
let searching = new AbortController();

/** Offers the box, and as many of its controls as the server's tool has inputs for. */
export function offerSearch(tools: Tool[]): void {
  const tool = tools.find(({ name }) => name === SEARCH_TOOL);
  form.hidden = !tool;
  mode.hidden = !takes(tool, 'mode');
  context.hidden = !takes(tool, 'context');
}

/** Shows what a model gets from the server's search tool, with each hit as a link. */
export function openSearch(place: Place): void {
  query.value = place.search ?? '';
  mode.value = place.mode ?? 'lines';
  regex.checked = 'regex' in place;
  context.value = place.context ?? '';
  fitControls();
  document.title = `Search: ${query.value}`;
  if (shown?.isWhole && linkTo(shown.place) === linkTo(place)) main.scrollTop = shown.scrollTop;
  else search(place);
}

/** Call it while the hits are still in view. */
export function closeSearch(): void {
  if (shown && !hits.hidden) shown.scrollTop = main.scrollTop;
  searching.abort();
}

/** Searches again if the last try failed, now that something has come back. */
export function retrySearch(): void {
  if (shown && !hits.hidden && hits.querySelector('.error')) search(shown.place);
}

function search(place: Place): void {
  searching.abort();
  searching = new AbortController();
  shown = { place, isWhole: false, scrollTop: 0 };
  hits.replaceChildren(make('h2', {}, document.title));
  void addHits({
    query: place.search,
    mode: place.mode,
    regex: 'regex' in place || undefined,
    context: Number(place.context) || undefined,
  });
}

async function addHits(input: Input): Promise<void> {
  const { signal } = searching;
  const current = Object.assign(shown ?? {}, { isWhole: false });
  const page = hits.appendChild(make('div', {}, emptyState('Searching…')));
  try {
    const tool = await findTool(SEARCH_TOOL);
    if (!tool) throw new Error('This server has no search.');
    const onQuestion = (form: HTMLElement) => page.replaceChildren(form);
    const { blocks, next } = await callTool(tool, input, { signal, onQuestion });
    const lines = blocks.flatMap((block) => block.split(/\r?\n/)).filter(Boolean);
    page.replaceChildren(
      ...hitElements(lines, `${input.query}`),
      ...(next ? [moreButton(next)] : []),
    );
    if (!page.hasChildNodes()) page.append(emptyState('Nothing was found.'));
    current.isWhole = !page.querySelector('.error');
  } catch (error) {
    page.replaceChildren(errorState(error));
  }
}

function moreButton(input: Input): HTMLElement {
  const button = make('button', { className: 'quiet' }, 'More results');
  button.onclick = () => {
    button.remove();
    searching = new AbortController();
    void addHits(input);
  };
  return button;
}

function fitControls(): void {
  regex.disabled = mode.value === 'ranked';
  context.disabled = mode.value !== 'lines';
}

form.onsubmit = (event) => {
  event.preventDefault();
  shown = undefined;
  go({
    search: query.value,
    ...(mode.value !== 'lines' && { mode: mode.value }),
    ...(regex.checked && !regex.disabled && { regex: '1' }),
    ...(context.value && !context.disabled && { context: context.value }),
  });
};

mode.onchange = () => {
  fitControls();
  if (query.value) form.requestSubmit();
};
