import type { Tool } from '@mcp-resources/protocol';
import { emptyState, errorState, find, make } from './dom.ts';
import { itemsOf, membersOf, textOf } from './json.ts';
import { type Place, remember } from './links.ts';
import { cellOf, countOf, notesOf, tableOf } from './table-rows.ts';
import { plainText } from './text.ts';
import { callTool, takes } from './tools.ts';

const form = find('sql-form', HTMLFormElement);
const choice = find('sql-tool', HTMLSelectElement);
const statement = find('statement', HTMLTextAreaElement);
const result = find('sql-result', HTMLElement);

let tools: Tool[] = [];
let wanted: string | undefined;
let running = new AbortController();

/** Offers the box if any of the server's tools takes SQL. */
export function offerSql(all: Tool[]): void {
  tools = all.filter((tool) => tool.name.startsWith('query_') && takes(tool, 'sql'));
  find('sql-link', HTMLElement).hidden = tools.length === 0;
  choice.replaceChildren(
    ...tools.map(({ name }) => make('option', { selected: name === wanted }, name)),
  );
}

/** A link only fills in the box, since anyone can send one. */
export function openSql({ sql = '', tool }: Place): void {
  document.title = 'SQL';
  wanted = tool;
  offerSql(tools);
  if (sql === '' || sql === statement.value) return;
  statement.value = sql;
  result.replaceChildren();
}

async function run(): Promise<void> {
  const tool = tools.find(({ name }) => name === choice.value);
  const sql = statement.value;
  if (!tool) return result.replaceChildren(errorState('This server takes no SQL.'));
  remember({ sql, tool: tool.name });
  running.abort();
  running = new AbortController();
  const { signal } = running;
  result.replaceChildren(emptyState('Running…'));
  try {
    const { blocks } = await callTool(
      tool,
      { sql },
      { signal, onQuestion: (form) => result.replaceChildren(form) },
    );
    result.replaceChildren(...blocks.map(figureFor));
  } catch (error) {
    if (!signal.aborted) result.replaceChildren(errorState(error));
  }
}

function figureFor(text: string): HTMLElement {
  if (!/^\{\s*"columns":/.test(text)) return make('figure', {}, plainText(text));
  const answer = membersOf(text);
  const columns = itemsOf(answer.get('columns') ?? '[]').map(textOf);
  const rows = itemsOf(answer.get('rows') ?? '[]').map((row) => itemsOf(row).map(cellOf));
  return make(
    'figure',
    {},
    make('figcaption', {}, countOf(rows)),
    tableOf(columns, rows),
    ...notesOf(answer),
  );
}

form.onsubmit = (event) => {
  event.preventDefault();
  void run();
};

choice.onchange = () => {
  wanted = choice.value;
};

statement.onkeydown = ({ key, ctrlKey, metaKey }) => {
  if (key === 'Enter' && (ctrlKey || metaKey)) form.requestSubmit();
};
