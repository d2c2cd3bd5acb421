import { make } from './dom.ts';
import { linkTo, type Place } from './links.ts';

/** `<uri>:<line>: <text>`, or without the line for a count, or a hit in a name or description. */
const HIT = /^([a-z][\w+.-]*:\S+?)(?::(\d+))?: (.*)$/is;
/** A line around a hit, and what stands between two runs of such lines. */
const CONTEXT = /^(\d+)- ?(.*)$/s;
const GAP = '--';

/** Whether a line says that a source is missing from the result. */
export const isFailure = (text: string) =>
  !HIT.test(text) &&
  !CONTEXT.test(text) &&
  /The search of \S+ failed|could not be listed/.test(text);

/** The lines of a search's result. Hits go under their URI, and any other line is a remark of the tool's. */
export function hitElements(lines: string[], query: string): HTMLElement[] {
  const elements: HTMLElement[] = [];
  let lastUri: string | undefined;
  /** Where the run of lines began, since those above a hit come before its URI is known. */
  let runStart = 0;
  for (const text of lines) {
    const [, uri, line = '', excerpt = ''] = HIT.exec(text) ?? [];
    const [, number, around = ''] = CONTEXT.exec(text) ?? [];
    if (number !== undefined) {
      elements.push(make('p', { className: 'around' }, ...columns(number, around)));
      continue;
    }
    if (uri !== undefined) {
      const place: Place = uri.includes('{') ? { template: uri } : { uri };
      const heading = make('h3', {}, make('a', { href: linkTo(place) }, uri));
      if (uri !== lastUri) elements.splice(runStart, 0, heading);
      lastUri = uri;
      const href = linkTo(line ? { line, match: matchIn(excerpt, query), uri } : place);
      elements.push(make('a', { className: 'hit', href }, ...columns(line, excerpt)));
    } else if (text === GAP) elements.push(make('hr'));
    else elements.push(make('p', { className: isFailure(text) ? 'error' : 'lead' }, text));
    runStart = elements.length;
  }
  return elements;
}

const columns = (line: string, text: string) => [make('span', {}, line), make('code', {}, text)];

/** What to look for in the hit's line. For a pattern, the excerpt is the nearest that is known. */
function matchIn(excerpt: string, query: string): string {
  if (excerpt.toLowerCase().includes(query.toLowerCase())) return query;
  return excerpt.replace(/^(?:\[(?:page|sheet|slide|cell) .*?\] )?…?|…$/g, '').trim();
}
