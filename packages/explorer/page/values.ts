import type { TemplateVariable, UriTemplate } from '@mcp-resources/uri-template';

/** Stands for a query's pairs while the template expands, since a map cannot hold a name twice. */
const PAIRS = '~pairs~';
/** An `&` starts another pair only if a name and `=` follow, so that `R&D` stays one value. */
const NEXT_PAIR = /&(?=[^\s&=][^&=]*=|$)/;
const ESCAPES = /(?:%[\da-f]{2})+/gi;

export const isQuery = ({ operator }: TemplateVariable) => operator === '?' || operator === '&';

/** What typed text stands for. An escape such as `%2F` is its character, and any other `%` is itself. */
export const unescaped = (text: string) =>
  text.replace(ESCAPES, (escapes) => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      return escapes;
    }
  });

/** What to type for a value that the server suggests, which may itself look like an escape. */
export const asTyped = (value: string) =>
  value.match(ESCAPES) ? value.replace(/[%,]/g, encodeURIComponent) : value;

/** The URI for what is typed into the fields of a template's variables. */
export function uriFor(template: UriTemplate, typed: [TemplateVariable, string][]): string {
  const queries: string[] = [];
  const values = typed.map(([variable, text]) => {
    if (!variable.explode) return [variable.name, valueFor(variable, text)];
    if (!isQuery(variable) || !text.includes('=')) {
      return [variable.name, text.split(',').map((item) => valueFor(variable, item))];
    }
    queries.push(queryFor(text));
    return [variable.name, { [PAIRS]: '' }];
  });
  return template
    .expand(Object.fromEntries(values))
    .replaceAll(`${PAIRS}=`, () => queries.shift() ?? '');
}

/** `{+path}` lets reserved characters through, but in a name, `#` and `?` must not end the path. */
function valueFor({ operator }: TemplateVariable, text: string): string {
  const value = unescaped(text);
  return operator === '+' || operator === '#'
    ? value.replace(/[%#?[\]]/g, encodeURIComponent)
    : value;
}

function queryFor(text: string): string {
  const encode = (part: string) => encodeURIComponent(unescaped(part));
  const pairs = text.replace(/^[?&]/, '').split(NEXT_PAIR).filter(Boolean);
  return pairs
    .map((pair) => {
      const [name = '', ...value] = pair.split('=');
      return `${encode(name)}=${encode(value.join('='))}`;
    })
    .join('&');
}
