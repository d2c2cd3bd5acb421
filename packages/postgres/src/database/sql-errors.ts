import { ResourceError } from '@mcp-resources/server';

/** The SQLSTATE of an error that the database sent. */
export function sqlState(error: unknown): string | undefined {
  return error instanceof Error && 'severity' in error && 'code' in error
    ? String(error.code)
    : undefined;
}

const EXPLANATIONS: Record<string, string | undefined> = {
  '57014':
    'The query ran past its time-out and was cancelled. Filter or order by the primary key or another indexed column.',
  '55P03': 'The table is locked. Try again shortly.',
  '42501': 'Permission denied: the role of this caller may not read that.',
  '55000': 'That cannot be read yet: a materialised view holds nothing until it is refreshed.',
  '25006': 'That cannot be read, since reading it would write to the database.',
};

/** What a client may be told. The database's own words can quote hidden values, so none is sent. */
export function explain(error: unknown): unknown {
  const explanation = EXPLANATIONS[sqlState(error) ?? ''];
  return explanation ? new ResourceError(explanation, { cause: error }) : error;
}
