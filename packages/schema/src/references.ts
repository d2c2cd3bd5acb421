import { isObject, type JsonObject } from './json.ts';

/** Stands for the address of a schema without `$id`. Nothing is fetched from it. */
const BASE = 'https://schema.invalid/';

/** The validator throws on meeting this, so nothing passes that could not be checked. */
const NOWHERE = '#/cannot-be-resolved';

/**
 * Turns each `$dynamicRef`, which the validator would ignore, into the `$ref` that it comes to.
 * Gives a sentence for each reference that cannot be followed.
 */
export function resolveReferences(root: JsonObject): string[] {
  const bases = new Map<JsonObject, string>();
  const targets = new Map<string, JsonObject>();
  const enter = (node: JsonObject, outer: string): void => {
    const id = node.$id ?? node.id;
    const address = typeof id === 'string' ? resolve(id, outer) : undefined;
    const base = address && !address.includes('#') ? address : outer;
    bases.set(node, base);
    if (address || node === root) targets.set(address ?? base, node);
    for (const anchor of [node.$anchor, node.$dynamicAnchor])
      if (typeof anchor === 'string') targets.set(`${base}#${anchor}`, node);
    for (const inner of subschemas(node)) enter(inner, base);
  };
  enter(root, BASE);

  const find = (reference: string, node: JsonObject): unknown => {
    const address = resolve(reference, bases.get(node)) ?? '';
    const [base = '', pointer] = address.split('#/');
    return pointer === undefined ? targets.get(address) : follow(targets.get(base), pointer);
  };

  /** The outermost schema with the anchor wins, which only for the root is the same on every way. */
  const toStatic = (reference: string, node: JsonObject): string | undefined => {
    const [, name] = reference.split('#');
    if (!name || Object(find(reference, node)).$dynamicAnchor !== name) return reference;
    const rivals = [...bases.keys()].filter((other) => other.$dynamicAnchor === name);
    if (rivals.length === 1) return reference;
    const base = bases.get(root);
    return rivals.some((rival) => bases.get(rival) === base) ? `${base}#${name}` : undefined;
  };

  const problems: string[] = [];
  for (const node of bases.keys()) {
    const { $ref, $dynamicRef, $dynamicAnchor } = node;
    const dynamic = typeof $dynamicRef === 'string' ? toStatic($dynamicRef, node) : null;
    if (dynamic === undefined)
      problems.push(`$dynamicRef ${$dynamicRef} could mean several schemas. Use $ref.`);
    if (dynamic !== null) node.allOf = [node.allOf ?? [], { $ref: dynamic ?? NOWHERE }].flat();
    if (typeof $dynamicAnchor === 'string') node.$anchor ??= $dynamicAnchor;
    for (const reference of [$ref, dynamic]) {
      if (typeof reference !== 'string') continue;
      const target = find(reference, node);
      if (!isObject(target) && typeof target !== 'boolean')
        problems.push(`the schema refers to ${reference}, which it does not hold.`);
    }
  }
  if (root.$id === undefined && root.id === undefined) root.$id = BASE;
  return problems;
}

function resolve(reference: string, base: string | undefined): string | undefined {
  return URL.canParse(reference, base)
    ? new URL(reference, base).href.replace(/#$/, '')
    : undefined;
}

/** The value at a JSON Pointer, given as it stands in a URI after `#/`. */
function follow(start: unknown, pointer: string): unknown {
  const steps = pointer.split('/').map(decodeStep);
  return steps.reduce(
    (node, step) => Object(node)[step.replaceAll('~1', '/').replaceAll('~0', '~')],
    start,
  );
}

function decodeStep(step: string): string {
  try {
    return decodeURIComponent(step);
  } catch {
    return step;
  }
}

/** Keywords that hold data, however much it looks like a schema. */
const DATA = ['const', 'enum', 'default', 'examples', 'example', 'dependentRequired'];

/** Keywords that hold schemas under names of the author's choice. */
const BY_NAME = [
  'properties',
  'patternProperties',
  'dependentSchemas',
  'dependencies',
  '$defs',
  'definitions',
];

/** The schemas directly within one. An unknown keyword may hold some, since `$ref` can point there. */
function subschemas(schema: JsonObject): JsonObject[] {
  return Object.entries(schema)
    .filter(([keyword]) => !DATA.includes(keyword))
    .flatMap(([keyword, value]) =>
      BY_NAME.includes(keyword) && isObject(value) ? Object.values(value) : value,
    )
    .filter(isObject);
}

/** A schema and all those within it, at any depth. */
export function everySchema(schema: JsonObject): JsonObject[] {
  return [schema, ...subschemas(schema).flatMap(everySchema)];
}
