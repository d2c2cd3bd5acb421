import type { Annotations, Icon } from '@mcp-resources/protocol';
import type {
  MatchParams,
  TemplateValues,
  UriTemplate,
  VariableName,
} from '@mcp-resources/uri-template';
import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { AccessRule, Auth } from '../../base/auth.ts';
import type { Awaitable } from '../../base/awaitable.ts';
import type { Bytes, Content } from '../../base/content.ts';
import type { Frozen } from '../../base/json.ts';
import type { CacheHint } from '../../base/options.ts';
import type { ReadContext } from '../../dispatch/context.ts';
import type { Redact } from '../../dispatch/redact.ts';
import type { Completer } from '../completion/completer.ts';
import type { Converter } from './convert.ts';
import type { SourceHooks } from './source-hooks.ts';

/** A Standard Schema for any of a template's variables. */
export type ParamSchemas<Template extends string> = {
  readonly [Name in VariableName<Template>]?: StandardSchemaV1;
};

/** What handlers get for a template's variables: a schema's output, or else the matched text. */
export type Params<Template extends string, Schemas = Record<never, never>> = Omit<
  MatchParams<Template>,
  keyof Schemas
> & {
  -readonly [Name in keyof Schemas]: Schemas[Name] extends StandardSchemaV1
    ? StandardSchemaV1.InferOutput<Schemas[Name]>
    : unknown;
};

/** What `read` returns. `null` and `undefined` mean not found. */
export type ReadResult =
  string | Bytes | Content | readonly (string | Bytes | Content)[] | null | undefined;

/** What lists say about a resource. */
export interface ResourceMetadata {
  /** Its name, for programs. */
  readonly name: string;
  /** Its name, for people. */
  readonly title?: string;
  /** What it holds. Models read this. */
  readonly description?: string;
  /** The MIME type of content that names none. */
  readonly mimeType?: string;
  /** Its size in bytes, before any base64. */
  readonly size?: number;
  /** Icons that a client may show. */
  readonly icons?: Frozen<Icon[]>;
  /** Its audience, priority and time of last change. */
  readonly annotations?: Frozen<Annotations>;
  /** Fields of your own. */
  readonly _meta?: Record<string, unknown>;
}

/** One instance of a template, by `uri` or by `params`. It inherits the template's name and MIME type. */
export type ListedResource<Values = Record<string, unknown>> = Partial<ResourceMetadata> &
  ({ readonly uri: string } | { readonly params: Values });

/** What `list` returns: all instances, or one page of them. */
export type ListResult<Values = Record<string, unknown>> =
  | readonly ListedResource<Values>[]
  | {
      readonly resources: readonly ListedResource<Values>[];
      readonly nextCursor?: string | null | undefined;
    };

/** What `list` gets. */
export interface ListContext {
  /** A `nextCursor` of yours. It has been through the client's hands, so treat it as input. */
  readonly cursor: string | undefined;
  /** The room that is left on the page. */
  readonly limit: number;
  /** The caller. */
  readonly auth: Auth | undefined;
  /** Aborts on cancellation, disconnect and shutdown. */
  readonly signal: AbortSignal;
  /** Whether the caller may see the instance with these values. Skip the others, and no page is short. */
  readonly allows: (values: Record<string, unknown>) => Promise<boolean>;
  /** How the wanted values of a variable start, where a model gave a prefix. Using it only saves work. */
  readonly startsWith: Readonly<Record<string, string | undefined>>;
}

/** What `watchList` gets, and `watch` with its `uri`. */
export interface WatchContext {
  /** Tells this process's subscribers of a change. */
  readonly notify: () => void;
  /** Hands a fault that does not end the watch to the server's `onError`. */
  readonly report: (error: unknown) => void;
  /** Aborts when the last subscriber leaves, even while the watch is still starting. */
  readonly signal: AbortSignal;
  /** Runs `action` when `signal` would abort, without the kilobyte that a signal costs. */
  readonly onStop: (action: () => void) => void;
  /** Gives a `notify` that reaches only this tenant's subscribers. */
  readonly forTenant: (name: string) => { readonly notify: () => void };
  /** Gives a `notify` that reaches only those whom a rule allows. */
  readonly forCallers: (allow: AccessRule) => { readonly notify: () => void };
}

/** What a watch returns: its clean-up, if it needs one, or `false` if it cannot be relied on for this URI. */
// biome-ignore lint/suspicious/noConfusingVoidType: a watch that returns nothing must fit.
export type WatchResult = Awaitable<(() => unknown) | false | void>;

/** A resource, or a family of them: metadata and handlers. */
export interface ResourceDefinition<
  Template extends string = string,
  Schemas = Record<never, never>,
> extends ResourceMetadata,
    SourceHooks<Params<Template, Schemas>, TemplateValues<Template>> {
  /** How a read may be cached. Default: not at all. */
  readonly cache?: CacheHint;
  /** Validates and converts variables. An absent variable is validated as `undefined`. */
  readonly params?: Schemas & {
    readonly [Name in Exclude<keyof Schemas, VariableName<Template>>]: never;
  };
  /**
   * With `prefix`, any URI that starts with the text before the first `{` matches. Where the
   * template ends in its only variable, that gets the rest; otherwise there is only `context.uri`, and
   * nothing that needs the variables is allowed.
   */
  readonly match?: 'template' | 'prefix';
  /** Lets through values that hold a NUL, or a `.` or `..` path segment. */
  readonly allowDotSegments?: boolean;
  /** Also offers the resource as a read-only tool of this name, whose inputs are its variables. */
  readonly tool?: string;
  /** Gates the whole resource, before validation. */
  readonly allow?: AccessRule;
  /** Gates one URI, after validation. */
  readonly allowInstance?: (instance: {
    auth: Auth | undefined;
    uri: string;
    params: Params<Template, Schemas>;
  }) => Awaitable<boolean>;
  /**
   * Gates subscribing, and each notification, after the other rules. Reads do not ask it. A
   * `ResourceError` that it throws is the subscriber's answer, so that a source can say it is away.
   */
  readonly allowSubscription?: ResourceDefinition<Template, Schemas>['allowInstance'];
  /** Gives the values that a URI really stands for, such as a link's target. The rules must allow those too. */
  readonly realParams?: (
    params: Params<Template, Schemas>,
  ) => Awaitable<TemplateValues<Template> | undefined>;
  /** Rewrites each text before it leaves, in reads, parts, hits and embeds. Other bytes are refused. */
  readonly redact?: Redact;
  /** Gives the model's tools the text of documents. Under `redact`, every read gives that text. */
  readonly convert?: Converter | undefined;
  /** The deadline of a read, a completion or a call of `list`, in place of the server's `timeouts.requestMs`. */
  readonly timeoutMs?: number;
  /** Keeps results, behind the access rules. */
  readonly memo?: MemoOptions;
  /** Runs on every read. */
  readonly read: (
    params: Params<Template, Schemas>,
    context: ReadContext<TemplateValues<Template>>,
    // The last type adds nothing to the first. It is there to be read in the compiler's error.
  ) => Awaitable<ReadResult | (string & { hint: 'To send an object, wrap it in json()' })>;
  /** Lists a template's instances. */
  readonly list?: (context: ListContext) => Awaitable<ListResult<TemplateValues<Template>>>;
  /** Suggests values for variables. One whose schema is an enum needs none. */
  readonly complete?: { readonly [Name in VariableName<Template>]?: Completer };
  /** Starts with a URI's first subscriber in this process. A throw refuses the subscription. */
  readonly watch?: (
    params: Params<Template, Schemas>,
    context: WatchContext & { readonly uri: string },
  ) => WatchResult;
  /** Runs while anyone in this process listens for changes to the list. */
  readonly watchList?: (context: WatchContext) => WatchResult;
  /**
   * For reusable sources: runs at registration, and throws if the source cannot serve the template.
   * `report` hands an error to the server's `onError`, then or later.
   */
  readonly checkTemplate?: (
    template: UriTemplate,
    match: 'template' | 'prefix',
    report: (error: unknown) => void,
  ) => void;
}

/** How the results of a read are kept in this process. */
export interface MemoOptions {
  /** The longest that a result is kept. A notification of its URI drops it sooner. */
  readonly ttlMs: number;
  /** Who shares a result. Default: `caller`. */
  readonly per?: 'caller' | 'tenant' | 'everyone';
}

/** Another name for `ResourceDefinition`. */
export type SourceDefinition<
  Template extends string = string,
  Schemas = Record<never, never>,
> = ResourceDefinition<Template, Schemas>;
