export const ExitCode = { Failure: 1, Usage: 2 } as const;

/** The command was called in a way that cannot work. */
export class UsageError extends Error {}

/** The libraries refuse an option's value with a `TypeError` or a `RangeError`. */
export function isMisuse(error: unknown): boolean {
  return [UsageError, TypeError, RangeError].some((kind) => error instanceof kind);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Writes one line to standard error. Standard output is for results and for the protocol. */
export function say(message: string): void {
  const line = message.trim().replace(/\s*[\r\n]\s*/g, ' ');
  process.stderr.write(`${withoutPasswords(line)}\n`);
}

export function warn(error: unknown): void {
  say(`warning: ${messageOf(error)}`);
}

/** A warning may end in SQL to run, which starts with a comment and so must keep its lines. */
export function warnWithSql(error: unknown): void {
  const [message, sql] = messageOf(error).split(/\n\n(-- .*)/s);
  warn(message);
  if (sql) process.stderr.write(sql);
}

/** A message may quote an argument, and a database's URL may have been put in any place. */
function withoutPasswords(line: string): string {
  return line
    .replace(/\b((?:postgres|postgresql|rediss?):\/\/[^:/]{0,100}:).{0,2000}@/gi, '$1***@')
    .replace(/\bpassword=[^\s&]+/gi, 'password=***');
}
