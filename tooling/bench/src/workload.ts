/** What a server under test offers. It gets this as JSON, in its one argument. */
export interface Workload {
  /** How many templates of the form `db://table7/rows/{id}`. */
  readonly templates: number;
  /** How many static resources. */
  readonly statics?: number;
  /** A folder to serve under `file:///`. */
  readonly folder?: string;
  /** Whether requests pass through one middleware that does nothing. */
  readonly middleware?: boolean;
  /** Whether the server is instrumented, and records its spans. */
  readonly traced?: boolean;
  /** Whether to serve {@link TWINS}. */
  readonly twins?: boolean;
  /** What to serve as {@link LARGE_URI}. */
  readonly large?: Large;
  /** The URL of a database to serve. */
  readonly postgres?: string;
  /** The path of a SQLite file to serve. */
  readonly sqlite?: string;
}

export interface Large {
  readonly kind: 'text' | 'binary';
  readonly size: number;
}

export const USUAL: Workload = { templates: 100 };
export const SERVER_INFO = { name: 'bench', version: '1.0.0' };
export const MODERN = '2026-07-28';
/** The newest legacy revision that tmcp speaks. */
export const LEGACY = '2025-06-18';
export const SUBSCRIPTION_ID = 'io.modelcontextprotocol/subscriptionId';
export const LARGE_URI = 'data://large';
/** The same text as a constant, and from `memo` in front of a slow handler. */
export const TWINS = {
  constant: 'twin://fixed/1',
  memo: 'twin://kept0/1',
  withDeadline: 'twin://kept1/1',
  text: 'A short text',
};
export const SOAK_SESSION_IDLE_MS = 2000;

export const givenWorkload = (): Workload => JSON.parse(process.argv[2] ?? JSON.stringify(USUAL));

export const tablesOf = ({ templates }: Workload): string[] =>
  Array.from({ length: templates }, (_, n) => `table${n}`);

export const templateOf = (table: string) => `db://${table}/rows/{id}` as const;

/** Names the table as well as the row, so that a wrong route gives a wrong answer. */
export const rowText = (table: string, id: unknown): string => `${table}/rows/${id}`;

/** Names that sort in the order of their numbers. */
export const itemName = (n: number): string => `item-${String(n).padStart(6, '0')}.txt`;

export function largeContent({ kind, size }: Large): string | Buffer {
  if (kind === 'text')
    return Buffer.alloc(size, 'A line of "ordinary" text, with something to escape.\n').toString();
  const everyByte = Uint8Array.from({ length: 256 }, (_, byte) => byte);
  return Buffer.alloc(size, everyByte);
}
