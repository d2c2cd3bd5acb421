import type { Resource, ResourceTemplate } from '@mcp-resources/protocol';
import { metadata } from '@mcp-resources/protocol/wire';
import { isStandardSchema, refusesText, type Validate, validator } from '@mcp-resources/schema';
import { type TemplateValues, UriTemplate } from '@mcp-resources/uri-template';
import { outlineOf } from '@mcp-resources/uri-template/spelling';
import type { StandardSchemaV1 } from '@standard-schema/spec';
import { both, permits, type Visibility } from '../../base/auth.ts';
import { andThen } from '../../base/awaitable.ts';
import type { Report } from '../../base/errors.ts';
import { checkCacheHint, checkCount, checkNames, publicBesideRule } from '../../base/options.ts';
import type { Owner } from '../../dispatch/middleware.ts';
import { bothRedact, type Redact } from '../../dispatch/redact.ts';
import type { Registered } from '../catalog/catalog.ts';
import { checkDefinition, type Fields } from '../catalog/check-definition.ts';
import { type Completers, withEnums } from '../completion/completer.ts';
import type { MemoOptions, ResourceDefinition } from './definition.ts';

export type Values = Record<string, unknown>;

/** A definition without its template's types: the server passes values through unseen. */
export type LooseDefinition = ResourceDefinition<string, Record<string, StandardSchemaV1>>;

const TEMPLATE_FIELDS = [
  'name',
  'title',
  'description',
  'mimeType',
  'icons',
  'annotations',
  '_meta',
] as const;
export const RESOURCE_FIELDS = [...TEMPLATE_FIELDS, 'size'] as const;

// A variable may stand for the scheme, or for a part of it.
const HAS_SCHEME = /^(?:[a-z][a-z\d+.-]*[:{]|\{)/i;
const ENDS_IN_ONLY_EXPRESSION = /^([^{]*)\{[^{}]*\}$/;

const NEEDS_COERCION =
  'since a variable is text. Use a schema that converts it, such as z.coerce.number().';

const FIELDS: Fields = {
  read: 'function',
  list: 'function',
  watch: 'function',
  watchList: 'function',
  search: 'function',
  readRange: 'function',
  allow: 'function',
  allowInstance: 'function',
  allowSubscription: 'function',
  realParams: 'function',
  redact: 'function',
  checkTemplate: 'function',
  convert: [
    (given) => typeof Object(given).accepts === 'function',
    'a Converter, as in documents()',
  ],
  params: 'object',
  complete: 'object',
  cache: 'object',
  memo: 'object',
  tool: 'any',
  timeoutMs: 'duration',
  allowDotSegments: 'boolean',
  searchPatterns: 'boolean',
  localRoots: [Array.isArray, 'an array of paths'],
  match: [(match) => match === 'template' || match === 'prefix', "'template' or 'prefix'"],
};

const NEED_VARIABLES = ['params', 'tool', 'allowInstance', 'realParams'] as const;
const SHARERS = ['caller', 'tenant', 'everyone'];

/** Shared, so that a read among thousands of templates has one less cold array to fetch. */
const NONE = [] as const;

/** A registered resource, with all that can be worked out before a request comes. */
export class ResourceEntry implements Registered {
  readonly key: string;
  readonly definition: LooseDefinition;
  readonly template: UriTemplate;
  readonly isPrefix: boolean;
  /** A prefix rule that binds no variable: only the URI tells its instances apart. */
  readonly isOpaque: boolean;
  readonly listing: Resource | ResourceTemplate;
  readonly schemas: readonly (readonly [name: string, validate: Validate])[];
  readonly allowInstance: LooseDefinition['allowInstance'];
  readonly visibleTo: Visibility | undefined;
  readonly realParams: LooseDefinition['realParams'];
  readonly allowSubscription: LooseDefinition['allowSubscription'];
  /** Its own `redact`, and then those of its modules. */
  readonly redact: Redact | undefined;
  readonly completers: Completers | undefined;
  readonly completes: boolean;
  readonly owner: Owner | undefined;
  readonly timeoutMs: number | undefined;
  readonly memo: Required<MemoOptions> | undefined;
  /** The same for templates that match just the same URIs. */
  readonly outline: string;
  /** Its template without variables and slashes. */
  readonly literals: string;
  /** The template that describes what really matches, which under a prefix rule spans slashes. */
  readonly #shape: UriTemplate;

  constructor(
    source: string,
    definition: LooseDefinition,
    owner: Owner | undefined,
    report: Report,
  ) {
    const label = `Resource ${source}`;
    checkDefinition(label, definition, FIELDS, RESOURCE_FIELDS);
    const template = new UriTemplate(source);
    const { variables } = template;
    this.key = source;
    this.definition = definition;
    this.template = template;
    this.isPrefix = definition.match === 'prefix';

    const prefix = this.isPrefix && variables.length === 1 && ENDS_IN_ONLY_EXPRESSION.exec(source);
    this.#shape = prefix ? new UriTemplate(`${prefix[1]}{+${variables[0]?.name}}`) : template;
    this.isOpaque = this.isPrefix && !prefix;
    this.outline = this.isPrefix
      ? `prefix ${source.split('{', 1)[0]}`
      : outlineOf(source, variables);
    this.literals = source.replace(/\{[^}]*\}|\//g, '');
    this.listing = this.isTemplate
      ? { uriTemplate: source, ...metadata(label, definition, TEMPLATE_FIELDS) }
      : { uri: source, ...metadata(label, definition, RESOURCE_FIELDS) };
    const schemas = Object.entries<StandardSchemaV1>(definition.params ?? {}).filter(
      ([, schema]) => schema !== undefined,
    );
    this.owner = owner;
    this.redact = bothRedact(definition.redact?.bind(definition), owner?.redact);
    this.#check(label, schemas, report);
    this.schemas = schemas[0] ? schemas.map(([name, schema]) => [name, validator(schema)]) : NONE;
    this.allowInstance = definition.allowInstance?.bind(definition);
    this.visibleTo = both(owner?.visibleTo, ownVisibility(this, report));
    this.realParams = definition.realParams?.bind(definition);
    const rule = definition.allowSubscription?.bind(definition);
    this.allowSubscription =
      rule && this.isOpaque ? (asked) => rule({ ...asked, params: unbound(label) }) : rule;
    this.completers = withEnums(definition.complete, schemas);
    this.completes = Boolean(this.completers);
    this.timeoutMs = definition.timeoutMs;
    this.memo = definition.memo && memoOf(label, definition.memo);
  }

  get isTemplate(): boolean {
    return this.template.variables.length > 0;
  }

  /** Whether it has a rule or `redact`, which no other spelling of its URIs may get round. */
  get isProtected(): boolean {
    return this.visibleTo !== undefined || this.redact !== undefined;
  }

  /** The URI that matches back to these values. */
  uriFor(values: Values): string {
    return this.#shape.build(values as TemplateValues<string>);
  }

  /** One spelling for all the URIs that match with these values. */
  spell(uri: string, matched: Values): string {
    if (!this.isPrefix) return this.isTemplate ? this.uriFor(matched) : this.key;
    // The handler may parse the rest itself, so only the escapes go that cannot matter to that.
    const needless = this.isOpaque ? /[\w.~-]/ : /[\w.~/-]/;
    return uri.replace(/^[^:]*|%([\da-f]{2})/gi, (text, code?: string) => {
      if (!code) return text.toLowerCase();
      const character = String.fromCharCode(Number.parseInt(code, 16));
      return needless.test(character) ? character : text.toUpperCase();
    });
  }

  #check(label: string, schemas: [string, unknown][], report: Report): void {
    const { definition, template } = this;
    const refuse = (problem: string) => new TypeError(`${label}: ${problem}`);
    const { match = 'template', cache, complete = {} } = definition;

    definition.checkTemplate?.(template, match, report);
    checkCacheHint(cache);
    if (!HAS_SCHEME.test(this.key)) throw refuse('a URI starts with a scheme, as in docs://readme');
    if (isStandardSchema(definition.params))
      throw refuse('params takes a schema for each variable, as in { id: z.string() }');
    if (
      (definition.allow || definition.allowInstance || this.owner?.visibleTo) &&
      cache?.scope === 'public'
    ) {
      throw publicBesideRule(label);
    }
    if (this.redact && cache?.scope === 'public')
      throw refuse("what redact gives is for one caller, so cache.scope cannot be 'public'");
    if (definition.list && !this.isTemplate && !this.isPrefix) {
      throw refuse('list is for the instances of a template, and this URI has no variables');
    }
    const needy = NEED_VARIABLES.find((name) => definition[name] !== undefined);
    if (this.isOpaque && needy && (this.isTemplate || needy === 'tool')) {
      throw refuse(
        `with match: 'prefix', ${needy} needs a template that ends in its only variable, since no others are bound. Leave match out, and write a variable that spans slashes as {+path}.`,
      );
    }
    for (const name of [...schemas.map(([name]) => name), ...Object.keys(complete)]) {
      if (!template.variables.some((variable) => variable.name === name)) {
        throw refuse(`the template has no variable "${name}"`);
      }
    }
    for (const [name, schema] of schemas) {
      if (!isStandardSchema(schema)) throw refuse(`params.${name} must be a Standard Schema`);
      if (refusesText(schema)) throw refuse(`params.${name} can never match, ${NEEDS_COERCION}`);
    }
  }
}

/** Stands for variables that are not bound. A rule that goes by one throws, and so denies. */
function unbound(label: string): never {
  const get = (_: object, name: string | symbol) => {
    throw new TypeError(
      `${label}: with match: 'prefix', ${String(name)} is not bound. Go by the uri.`,
    );
  };
  return new Proxy({}, { get }) as never;
}

function memoOf(label: string, memo: MemoOptions): Required<MemoOptions> {
  const { ttlMs, per = 'caller' } = memo;
  checkNames('memo.', memo, ['ttlMs', 'per']);
  checkCount('memo.ttlMs', ttlMs, 1);
  if (!SHARERS.includes(per))
    throw new TypeError(`${label}: memo.per is one of ${SHARERS.join(', ')}`);
  return { ttlMs, per };
}

/** A template is gated by `allow` alone. A fixed URI is its own one instance. */
function ownVisibility(entry: ResourceEntry, report: Report): Visibility | undefined {
  const { definition, key: uri } = entry;
  if (!definition.allow && !definition.allowInstance) return undefined;
  const allow = definition.allow?.bind(definition);
  const ownRule = entry.isTemplate || entry.isPrefix ? undefined : entry.allowInstance;
  return (auth) =>
    andThen(
      permits(allow, { auth }, report),
      (allowed) => allowed && permits(ownRule, { auth, uri, params: {} }, report),
    );
}
