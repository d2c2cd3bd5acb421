import type {
  BlobResourceContents,
  Resource,
  ResourceTemplate,
  TextResourceContents,
} from '@mcp-resources/protocol';

/** One part of what a read gives. */
export type Contents = TextResourceContents | BlobResourceContents;

/**
 * The server as one caller sees it. The access rules, middleware and `redact` stand behind it, so
 * nothing that is built on it can go round them. What is denied fails like what is absent.
 */
export interface CallerView {
  /** Aborts when the caller's request does. */
  readonly signal: AbortSignal;
  /** Aborts when the server closes, for work that outlives the request. */
  readonly closing: AbortSignal;
  /** The registered templates and fixed URIs that the caller may know of. */
  sources(): Promise<Source[]>;
  /** One page of a list. */
  list(list: ListName, options?: ListOptions): Promise<ListPage>;
  /** What `resources/read` gives. */
  read(uri: string): Promise<readonly Contents[]>;
  /**
   * Lets `use` read parts of a resource as text, within one read. That read takes over the request's
   * deadline and reserves its memory, so it should be all that the request does.
   */
  open<Result extends Shown>(
    uri: string,
    use: (opened: Opened) => Promise<Result>,
  ): Promise<Result>;
  /** Like `open`, for one of many resources. Gives `undefined` for one that is absent or refused. */
  tryOpen<Result extends Shown>(
    uri: string,
    use: (opened: Opened) => Promise<Result>,
  ): Promise<Result | undefined>;
  /** What one source finds, in the same order each time. */
  search(template: string, query: SearchQuery, options: SearchOptions): AsyncIterable<Found>;
  /** A cursor made of a search's own, in a form that the caller may hold: those may name what a rule hides. */
  seal(cursor: string): Promise<string>;
  /** The inverse of `seal`. It rejects for a sealed cursor that has been changed. */
  unseal(cursor: string): Promise<string>;
  /**
   * Subscribes to a URI, and rejects where a client's subscription would be refused, unless that
   * is only because it would never be told. `onChange` is
   * called for each notification that the caller would get. It outlives the request, until `stop`.
   */
  follow(uri: string, onChange: () => unknown): Promise<Following>;
  /**
   * Whether the rules would let the caller subscribe now. It rejects if that cannot be told, as when
   * a source is away. It works after the request has ended too.
   */
  mayFollow(uri: string): Promise<boolean>;
}

/** A subscription made through the view. */
export interface Following {
  /** Whether what serves the URI at present has a watch that works. If not, changes may go untold. */
  readonly isWatched: boolean;
  stop(): void;
}

/** A registered template, or fixed URI. */
export interface Source {
  readonly template: string;
  readonly isTemplate: boolean;
  /** Whether it lists its instances. */
  readonly lists: boolean;
  /** Whether its contents can be searched. */
  readonly searches: boolean;
  /** Whether it gives documents as text, which takes time at first. */
  readonly converts: boolean;
  /** Which queries it may be asked itself, and then answers for its names too. For others, it is read. */
  readonly takes: 'patterns' | 'text' | 'none';
  /** The paths on the server's machine that its empty path stands for. */
  readonly localRoots: readonly string[];
}

/** The list of resources, or that of templates. */
export type ListName = 'resources' | 'resourceTemplates';

/** An item of either list. */
export type Listed = Resource | ResourceTemplate;

/** Which part of a list is wanted. Apart from `cursor`, these only save work. */
export interface ListOptions {
  readonly cursor?: string | undefined;
  /** Whether the instances of a source are wanted. */
  wants?(template: string): boolean;
  /** How the wanted values of a source's variables start. */
  startsWith?(template: string): Record<string, string>;
}

/** One page of a list. */
export interface ListPage {
  readonly items: readonly Listed[];
  readonly nextCursor: string | undefined;
  /** The names of the sources whose part is missing, because they failed. */
  readonly failed: readonly string[];
}

/** What was made of a resource. Middleware sees `shown` as the contents of the read. */
export interface Shown {
  readonly shown: readonly Contents[];
}

/** A resource that the caller may read. */
export interface Opened {
  /** Its URI, as it is served. */
  readonly uri: string;
  /** All of it, or of a large text the section that holds this place. */
  part(place: Place): Promise<Part>;
  /** Its size and version before any `redact`, where its source has `readRange`. */
  stat?(): Promise<{ readonly size: number; readonly version: string | undefined } | undefined>;
}

/** A section by its number, or the one in which a line starts. A negative line counts from the end. */
export type Place = { readonly index: number } | { readonly line: number; readonly from?: Mark };

/** A section, and how many line ends come before it, where that is known. */
export interface Mark {
  readonly index: number;
  readonly linesBefore?: number;
}

/** Where a line starts: after `skip` line ends of a section. */
export interface LineStart extends Mark {
  readonly skip: number;
}

/** One of the runs of lines in which a large text is read. */
export interface Section extends LineStart {
  readonly isLast: boolean;
  /** The line ends that it adds to `linesBefore`, whatever `redact` has made of them. */
  readonly lineEnds: number;
}

/** All of a resource, or one section of its text. Bytes that spell a text come as that text. */
export interface Part {
  readonly contents: readonly Contents[];
  readonly section?: Section;
  /** The bytes of the whole, where `contents` is a section, or may be only the start of a blob. */
  readonly size?: number;
  /** The encoding that some of its bytes did not fit. Those stand as U+FFFD. */
  readonly misfit?: string | undefined;
  /** Why it has no contents, in words for the model. */
  readonly unreadable?: string;
  /** The MIME type of the bytes, where it is `redact` that made them unreadable. */
  readonly refusedType?: string | undefined;
  /** Whether it is a document with pages that could not be read. */
  readonly isPartial?: boolean | undefined;
  /** Whether it is a folder, whose files are listed under its URI. It then has no contents. */
  readonly isFolder?: boolean;
}

/** What a model is searching for. */
export interface SearchQuery {
  /** One line, as the model wrote it. */
  readonly text: string;
  /** Whether `text` is a regular expression, in RE2's syntax. */
  readonly regex: boolean;
  /** True unless `text` holds a capital. */
  readonly ignoreCase: boolean;
  /** Whether a text matches. Unlike a `RegExp` made from `text`, this takes linear time. */
  readonly matches: (text: string) => boolean;
}

/** Which part of a source is searched. */
export interface SearchOptions {
  /** The `cursor` of the first result that is wanted. */
  readonly cursor: string | undefined;
  /** How the wanted values of the source's variables start. */
  readonly startsWith: Record<string, string>;
  /** A glob that some name in each wanted path fits. */
  readonly glob: string | undefined;
  wants(uri: string): boolean;
  /** What is needed of each resource. The source may give its lines all the same. */
  readonly detail: 'lines' | 'count' | 'tally';
  /** Hears why the source's search ended early, if it throws. */
  failed(message: string): void;
  /** Stops the source. */
  readonly signal: AbortSignal;
}

/** A line that matches, or without `line` a name or description. */
export interface Hit {
  readonly line?: number | undefined;
  readonly text: string;
  /** Where in `text` the match starts, from 1, if the source says. */
  readonly column?: number | undefined;
}

/** Some of one resource's hits. Without `hits`, it may have some, and must be opened to tell. */
export interface Found {
  readonly uri: string;
  readonly hits?: readonly Hit[];
  /** How many lines match, in place of those hits. */
  readonly count?: number | undefined;
  /** Each text that matches, and how often, in place of those hits. */
  readonly tally?: ReadonlyMap<string, number> | undefined;
  /** Where a later search can start, to give this again and all after it. */
  readonly cursor: string | undefined;
}
