import type { Tool } from '@mcp-resources/protocol';
import { Unavailable } from './client.ts';
import { emptyState, errorState, find, make, messageOf } from './dom.ts';
import { hitElements, isFailure } from './hits.ts';
import { go, linkTo, type Place } from './links.ts';
import { pause } from './timing.ts';
import { callTool, findTool, type Input, SEARCH_TOOL, takes } from './tools.ts';

const AGAIN_MS = 3000;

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

/** Adds a page of hits. One that an outage spoils is asked for again, until it is whole. */
async function addHits(input: Input): Promise<void> {
  const { signal } = searching;
  const current = shown;
  const page = hits.appendChild(make('div', {}, emptyState('Searching…')));
  if (current) current.isWhole = false;
  while (!signal.aborted && (await fillPage(page, input, signal)) === 'outage')
    await pause(AGAIN_MS);
  if (current) current.isWhole = !signal.aborted;
}

async function fillPage(page: HTMLElement, input: Input, signal: AbortSignal) {
  try {
    const tool = await findTool(SEARCH_TOOL);
    if (!tool) throw new Error('This server has no search.');
    const onQuestion = (form: HTMLElement) => page.replaceChildren(form);
    const { blocks, next } = await callTool(tool, input, { signal, onQuestion });
    const lines = blocks.flatMap((block) => block.split(/\r?\n/)).filter(Boolean);
    const more = next ? [moreButton(next)] : [];
    page.replaceChildren(...hitElements(lines, `${input.query}`), ...more);
    if (!page.hasChildNodes()) page.append(emptyState('Nothing was found.'));
    return lines.some(isFailure) ? 'outage' : 'done';
  } catch (error) {
    if (page.textContent !== messageOf(error)) page.replaceChildren(errorState(error));
    return error instanceof Unavailable || isFailure(messageOf(error)) ? 'outage' : 'done';
  }
}

function moreButton(input: Input): HTMLElement {
  const button = make('button', { className: 'quiet' }, 'More results');
  button.onclick = () => {
    button.remove();
    searching.abort();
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
