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
  process.stderr.write(`${message.trim().replace(/\s*[\r\n]\s*/g, ' ')}\n`);
}
