/** What a trigger says of one statement, for one tenant. */
export interface Change {
  /** The table, or the root of its partitions, as SQL names it with its schema. */
  readonly table: string;
  /** Whether it has row-level security. */
  readonly secured: boolean;
  readonly keyColumns: readonly string[];
  /** Absent where there were too many, or the table has no key. */
  readonly keys?: readonly (readonly string[])[] | null;
  readonly tenantColumn: string | null;
  readonly tenant?: string | null;
  /** A truncation whose tenants are not known. */
  readonly everyone?: boolean;
}

const isTexts = (list: unknown) =>
  Array.isArray(list) && list.every((item) => typeof item === 'string');

/** Any user of the database can notify on any channel, so a payload may be anything. */
export function parseChange(payload: string): Change | undefined {
  try {
    const change = JSON.parse(payload);
    const isSound =
      change.format === 1 &&
      isTexts([change.table, change.tenant ?? '']) &&
      isTexts(change.keyColumns) &&
      (change.keys ?? []).every(isTexts);
    return isSound ? change : undefined;
  } catch {
    return undefined;
  }
}
