import {
  ListResourcesResultSchema,
  ListResourceTemplatesResultSchema,
  type Resource,
  type ResourceTemplate,
} from '@mcp-resources/protocol';
import { request } from './client.ts';
import { emptyState, find, make } from './dom.ts';
import { open } from './viewer.ts';

const templateGroup = find('templates', HTMLFieldSetElement);
const resourceGroup = find('resources', HTMLFieldSetElement);
let chosen: string | undefined;
let loading = new AbortController();

/** Lists the server's templates and resources, keeping the user's place among them. */
export async function loadCatalog(): Promise<void> {
  loading.abort();
  loading = new AbortController();
  const [templatePages, resourcePages] = await Promise.all([
    allPages('resources/templates/list', ListResourceTemplatesResultSchema, loading.signal),
    allPages('resources/list', ListResourcesResultSchema, loading.signal),
  ]);

  const hadFocus = document.activeElement?.matches('nav input');
  fill(
    templateGroup,
    templatePages.flatMap((page) =>
      page.resourceTemplates.map((each) => row(each, each.uriTemplate)),
    ),
  );
  fill(
    resourceGroup,
    resourcePages.flatMap((page) => page.resources.map((each) => row(each, each.uri))),
  );
  if (hadFocus) {
    const inputs = [...document.querySelectorAll<HTMLInputElement>('nav input')];
    (inputs.find(({ checked }) => checked) ?? inputs[0])?.focus();
  }
}

async function allPages<Page extends { nextCursor?: string }>(
  method: string,
  schema: { parse(value: unknown): Page },
  signal: AbortSignal,
): Promise<Page[]> {
  const pages: Page[] = [];
  let cursor: string | undefined;
  do {
    const page = schema.parse(await request(method, { cursor }, { signal }));
    pages.push(page);
    cursor = page.nextCursor;
  } while (cursor !== undefined);
  return pages;
}

function fill(group: HTMLFieldSetElement, rows: HTMLElement[]): void {
  for (const old of group.querySelectorAll('label, p')) old.remove();
  group.append(...(rows.length > 0 ? rows : [emptyState('None')]));
}

// Radio buttons make the whole list one tab stop, with arrow keys for free.
function row(entry: Resource | ResourceTemplate, address: string): HTMLElement {
  const onchange = () => {
    chosen = address;
    open(entry);
  };
  return make(
    'label',
    {},
    make('input', { type: 'radio', name: 'entry', checked: address === chosen, onchange }),
    entry.title ?? entry.name,
    make('code', {}, address),
  );
}
