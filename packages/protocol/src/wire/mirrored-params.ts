import { isObject, type JsonObject } from './json.ts';

/** An argument that clients repeat in the header `Mcp-Param-{header}`. */
export interface MirroredParam {
  readonly header: string;
  readonly path: readonly string[];
}

const KEYWORD = 'x-mcp-header';
const HEADER_TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const MIRRORABLE_TYPES: unknown[] = ['string', 'integer', 'boolean'];
const VALUE_KEYWORDS = ['const', 'default', 'enum', 'examples'];

/** The `x-mcp-header` annotations of a schema. Throws for any that would make clients drop the tool. */
export function mirroredParams(owner: string, schema: JsonObject): MirroredParam[] {
  const found: MirroredParam[] = [];

  // `path` is lost on leaving the chain of `properties` from the root.
  const visit = (node: unknown, path: readonly string[] | undefined): void => {
    if (typeof node !== 'object' || node === null) return;
    const header = (node as JsonObject)[KEYWORD];
    if (header !== undefined) found.push(check(header, node as JsonObject, path));
    for (const [keyword, child] of Object.entries(node)) {
      if (keyword === 'properties' && isObject(child)) {
        for (const [name, property] of Object.entries(child))
          visit(property, path && [...path, name]);
      } else if (!VALUE_KEYWORDS.includes(keyword)) {
        visit(child, undefined);
      }
    }
  };

  const check = (
    header: unknown,
    { type }: JsonObject,
    path?: readonly string[],
  ): MirroredParam => {
    const refuse = (problem: string) =>
      new TypeError(`${owner}: ${KEYWORD} ${JSON.stringify(header)} ${problem}`);
    if (typeof header !== 'string' || !HEADER_TOKEN.test(header))
      throw refuse('is not a header name');
    if (!path?.length) throw refuse('must be on a property that only "properties" lead to');
    if (!MIRRORABLE_TYPES.includes(type))
      throw refuse('must be on a string, an integer or a boolean');
    if (found.some((other) => other.header.toLowerCase() === header.toLowerCase()))
      throw refuse('is used twice');
    return { header, path };
  };

  visit(schema, []);
  return found;
}

/** The argument at a mirrored parameter's path, if there is one. */
export function valueAt(input: unknown, path: readonly string[]): unknown {
  const step = (value: unknown, name: string) =>
    isObject(value) && Object.hasOwn(value, name) ? value[name] : undefined;
  return path.reduce(step, input) ?? undefined;
}
