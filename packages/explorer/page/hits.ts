import { make } from './dom.ts';
import { linkTo, type Place } from './links.ts';

/** `<uri>:<line>: <text>`, or without the line for a count, or a hit in a name or description. */
const HIT = /^([a-z][\w+.-]*:\S+?)(?::(\d+))?: (.*)$/is;

/** The lines of a search's result. Hits go under their URI, and any other line is a remark of the tool's. */
export function* hitElements(lines: string[], query: string): Generator<HTMLElement> {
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
    const href = linkTo(line ? { line, match: matchIn(excerpt, query), uri } : place);
    yield make('a', { className: 'hit', href }, make('span', {}, line), make('code', {}, excerpt));
  }
}

/** What to look for in the hit's line. For a pattern, the excerpt is the nearest that is known. */
function matchIn(excerpt: string, query: string): string {
  if (excerpt.toLowerCase().includes(query.toLowerCase())) return query;
  return excerpt.replace(/^…|…$/g, '').trim();
}
