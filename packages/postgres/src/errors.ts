import { ErrorCode, ResourceError } from '@mcp-resources/server';

/** The SQLSTATE of an error that the database sent. */
export function sqlState(error: unknown): string | undefined {
  return error instanceof Error && 'severity' in error && 'code' in error
    ? String(error.code)
    : undefined;
}

/** The states of a lost connection, and of a database that is starting, stopping or full. */
export const AWAY = /^(08|57P|25P03|53300)/;

/** The errors of Node and `pg` that waiting may mend, as it would not a bad certificate. */
const NETWORK_FAULT = /^E(?:CONN|HOST|NET|TIMEDOUT|PIPE|NOTFOUND|AI_AGAIN|NOENT|ADDRNOTAVAIL)/;
/** PgBouncer has one state for all its errors. */
const POOLER_REFUSAL = /authentication failed|no such|SSL required|unsupported startup/i;
const NO_ANSWER = /timeout|terminated|no connection or answer|not queryable/i;

/** The database cannot be reached, or has no connection free. Only the operator is told more. */
export class AwayError extends ResourceError {
  readonly #reason: string;
  readonly #isPassing: boolean;
  readonly #isBusy: boolean;

  constructor(cause: unknown, isPoolFull = false) {
    const state = sqlState(cause);
    const isBusy = isPoolFull || state === '53300';
    super(
      isBusy
        ? 'The database is busy: all its connections are in use. Try again shortly.'
        : 'The database is not available. Try again shortly.',
      { code: ErrorCode.Unavailable },
    );
    // The driver's error is not kept, since it may hold the whole client and its password.
    const { message = '', code = '' } = cause as { message?: string; code?: string };
    this.#reason = message || code || String(cause);
    this.#isBusy = isBusy;
    this.#isPassing = state
      ? AWAY.test(state) && !POOLER_REFUSAL.test(message)
      : NETWORK_FAULT.test(code) || NO_ANSWER.test(message);
  }

  /** Its `code` is `DATABASE_DOWN` for an outage, and `DATABASE_REFUSED` for a wrong password or the like. */
  forOperator(): Error {
    const problem = this.#isBusy ? 'The database is busy' : 'Cannot reach the database';
    const code = this.#isPassing ? 'DATABASE_DOWN' : 'DATABASE_REFUSED';
    return Object.assign(new Error(`${problem}: ${this.#reason}`), { code });
  }
}

const CONFLICT = 'The query was cancelled by a conflict with a change. Try again.';
const BAD_TEXT =
  'A value is not valid text in the encoding of the database. Leave its column out of select and order.';

const EXPLANATIONS: Record<string, string | undefined> = {
  '57014':
    'The query ran past its time-out and was cancelled. Filter or order by the primary key or another indexed column.',
  '55P03': 'The table is locked. Try again shortly.',
  '42501': 'Permission denied: the role of this caller may not read that.',
  '55000': 'That cannot be read yet: a materialised view holds nothing until it is refreshed.',
  '25006': 'That cannot be read, since reading it would write to the database.',
  '40001': `${CONFLICT} On a standby, this is a conflict with recovery.`,
  '40P01': CONFLICT,
  '22021': BAD_TEXT,
  '22P05': BAD_TEXT,
};

/** What a client may be told. The database's own words can quote hidden values, so none is sent. */
export function explain(error: unknown): unknown {
  const explanation = EXPLANATIONS[sqlState(error) ?? ''];
  return explanation ? new ResourceError(explanation, { cause: error }) : error;
}
