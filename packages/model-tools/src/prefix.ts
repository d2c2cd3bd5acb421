import { decodeEscapes } from '@mcp-resources/uri-template/spelling';
import { ToolError } from './tool.ts';
import type { Listed, ListOptions, Source } from './view.ts';

/** A drive letter is no scheme. */
const SCHEME = /^(?![a-z]:(?:\\|\/(?!\/)))[a-z][a-z\d+.-]*:/i;
/** A template that ends in one variable, and perhaps a query. */
const ENDS_IN_VARIABLE = /^[^{]*\{\+?([^{},*:#./;?&]+)\}(?:\{\?[^{}]*\})?$/;
const ENDS_IN_PATH = /^[^{]*\/\{(?:\+[^{},]+|path)\}(?:\{\?[^{}]*\})?$/;

/** A URI however it was typed: without escapes, and with its accents composed. */
export function plain(uri: string): string {
  return decodeEscapes(uri).normalize();
}

/** A template's text before its first variable. */
export function headOf(template: string): string {
  return template.split('{', 1)[0] as string;
}

export function addressOf(item: Listed): string {
  return 'uriTemplate' in item ? item.uriTemplate : item.uri;
}

/**
 * The URIs that a path may stand for: a relative one, an absolute one inside a root, or either of
 * those after `file:`. It goes by the sources alone, and looks nothing up.
 */
export function urisFor(given: string, sources: readonly Source[]): string[] {
  const [scheme = ''] = SCHEME.exec(given.toLowerCase()) ?? [];
  if (scheme !== '' && scheme !== 'file:') return [];
  const text = scheme ? plain(given.slice(scheme.length)) : given.normalize();
  const path = pathOf(text);
  const folders = sources.filter(({ template }) => ENDS_IN_PATH.test(template));
  const inFolder = ({ template }: Source, rest: string) =>
    headOf(template) + rest.replace(/[%#? ]/g, encodeURIComponent);
  const below = (folder: Source, start: string) =>
    start !== '' && `${path}/`.startsWith(start)
      ? [inFolder(folder, path.slice(start.length))]
      : [];

  const isAbsolute = /^(?:[/\\]|[a-z]:)/i.test(text);
  const local = (isAbsolute ? folders : []).flatMap((folder) =>
    folder.localRoots.flatMap((root) => below(folder, pathOf(`${root.normalize()}/`))),
  );
  if (local.length > 0) return [...new Set(local)];

  // A path that starts with a folder's name, as `code/a.ts` does for `file:///code/`, is in that one.
  const alike = folders.filter(({ template }) => template.toLowerCase().startsWith(scheme));
  const startOf = ({ template }: Source) => pathOf(plain(headOf(template)).replace(SCHEME, ''));
  const named = alike.flatMap((folder) => below(folder, startOf(folder)));
  const fixed = (scheme ? [] : sources)
    .filter(({ template, isTemplate }) => !isTemplate && plain(template).endsWith(`/${path}`))
    .map(({ template }) => template);
  return [...fixed, ...(named.length > 0 ? named : alike.map((folder) => inFolder(folder, path)))];
}

function pathOf(text: string): string {
  return text.replaceAll('\\', '/').replace(/^(?:\.?\/)+|^\.$/, '');
}

/** A glob that starts with the absolute path of a root, as it reads from that root's URI. */
export function globFor(glob: string, sources: readonly Source[]): string {
  const [, not = '', path = ''] = /^(!?)(?:file:\/\/)?(.*)$/s.exec(glob) ?? [];
  for (const { template, localRoots } of sources) {
    const root = localRoots.find((root) => path.startsWith(`${root}/`));
    if (root) return not + headOf(template) + path.slice(root.length + 1);
  }
  return glob;
}

/** The start of the URIs that a model asks for. A path may stand for one in each folder. */
export class Prefix {
  /** Each start, as `plain` gives it. */
  readonly starts: readonly string[];

  constructor(given: string | undefined, sources: readonly Source[]) {
    const text = (given ?? '').replace(SCHEME, (scheme) => scheme.toLowerCase());
    const start = /^\.?\/?$/.test(text) ? '' : plain(text);
    const isAbove =
      sources.some(({ template }) => plain(template).startsWith(start)) &&
      (start === '' || SCHEME.test(text));
    const uris = isAbove ? [] : urisFor(text, sources).map(plain);
    const own = start === '' || SCHEME.test(text) ? [start] : [];
    this.starts = [...new Set([...own, ...uris])];
    if (this.starts.length === 0)
      throw new ToolError('A prefix is the start of a URI, with its scheme.');
  }

  covers(uri: string): boolean {
    if (this.starts[0] === '') return true;
    const text = plain(uri);
    return this.starts.some((start) => text.startsWith(start));
  }

  /** Whether a template can make a URI that it covers. */
  meets(template: string): boolean {
    return this.#startsIn(template).length > 0;
  }

  shows(item: Listed): boolean {
    return 'uriTemplate' in item ? this.meets(item.uriTemplate) : this.covers(item.uri);
  }

  /** How the value of a template's variable must start, where that is plain. */
  startsWith(template: string): Record<string, string> {
    const [, name] = ENDS_IN_VARIABLE.exec(template) ?? [];
    const head = plain(headOf(template));
    // Of a root's own path and the same under its URI, only the second is likely to exist.
    const start = this.#startsIn(template).at(-1) ?? '';
    const path = template.includes('{?') ? (start.split('?', 1)[0] as string) : start;
    return name && path.startsWith(head) ? { [name]: path.slice(head.length) } : {};
  }

  /** What a list can leave out. */
  get listOptions(): ListOptions {
    return {
      wants: (template) => this.meets(template),
      startsWith: (template) => this.startsWith(template),
    };
  }

  #startsIn(template: string): string[] {
    const head = plain(headOf(template));
    return this.starts.filter((start) => head.startsWith(start) || start.startsWith(head));
  }
}
