import type {
  ClientCapabilities,
  CreateMessageRequestParams,
  CreateMessageResult,
  ElicitRequestParams,
  ElicitResult,
  EmbeddedResource,
  ListRootsResult,
  LoggingLevel,
  ResourceLink,
} from '@mcp-resources/protocol';
import type { TemplateValues } from '@mcp-resources/uri-template';
import type { Auth } from '../base/auth.ts';
import type { Awaitable } from '../base/awaitable.ts';
import type { Frozen } from '../base/json.ts';

/** What a client says of itself. None of it is verified. */
export interface Client {
  /** Its name, which revision 2026-07-28 lets it leave out. */
  readonly name: string | undefined;
  /** Its version, likewise. */
  readonly version: string | undefined;
  /** What it can do. */
  readonly capabilities: ClientCapabilities;
}

/** What every handler gets beside its arguments. Its functions may be destructured. */
export interface Context {
  /** Aborts on cancellation, disconnect, a deadline and shutdown. */
  readonly signal: AbortSignal;
  /** The caller, where the transport authenticated one. */
  readonly auth: Auth | undefined;
  /** The client. */
  readonly client: Client;
  /** Sends a log message, if the client wants that level. */
  readonly log: (level: LoggingLevel, data: unknown, logger?: string) => void;
  /** Reports progress, if the client asked for it. A value that is no increase is dropped. */
  readonly progress: (progress: number, total?: number, message?: string) => void;
  /**
   * Says how large the answer will be, before it is loaded, and waits until the server has memory for
   * it. A second call replaces the first. It throws once the request is aborted.
   */
  readonly reserve: (bytes: number) => Awaitable<void>;
  /**
   * Asks the user. `key` names the question within this request, and asking again under one key is a
   * new question. On revision 2026-07-28 the handler runs again from its start once the answer is
   * there, so put side effects after the last ask.
   */
  readonly elicit: (key: string, request: Frozen<ElicitRequestParams>) => Promise<ElicitResult>;
  /** Asks the client's model, in the same way as `elicit`. */
  readonly sample: (
    key: string,
    request: Frozen<CreateMessageRequestParams>,
  ) => Promise<CreateMessageResult>;
  /** Asks for the client's root folders, in the same way as `elicit`. */
  readonly roots: (key?: string) => Promise<ListRootsResult>;
  /**
   * A link to one of this server's resources, named by its URI or by a template and values. It
   * rejects as not found unless the caller may see the resource.
   */
  readonly link: <const Template extends string>(
    uri: Template,
    values?: TemplateValues<Template>,
  ) => Promise<ResourceLink>;
  /** Reads a resource as the caller, named as for `link`, and gives one block for each of its parts. */
  readonly embed: <const Template extends string>(
    uri: Template,
    values?: TemplateValues<Template>,
  ) => Promise<EmbeddedResource[]>;
}

/** The context of a resource's `read`. */
export interface ReadContext<Values = Record<string, unknown>> extends Context {
  /** The full URI, as requested. */
  readonly uri: string;
  /** The URI at which this template serves other values. */
  uriFor(this: void, values: Values): string;
  /** Whether the caller may see the instance with these values. */
  allows(this: void, values: Values): Promise<boolean>;
  /** The most bytes of JSON that the client is known to take, as 10 MiB on stdio. */
  readonly maxResponseSize?: number | undefined;
}

/** The context of a tool's `call`. */
export interface ToolContext extends Context {
  /** Adds facts to the `details` of this request's event, for those who `observe`. */
  readonly annotate: (details: Readonly<Record<string, unknown>>) => void;
}
