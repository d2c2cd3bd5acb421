import type { ServerEvent } from '@mcp-resources/server';
import { messageOf } from './messages.ts';

/** Writes a line of JSON for a request that has ended, or was turned away for its token. */
export function logRequest(event: ServerEvent): void {
  if (event.type === 'authentication') write(event);
  if (event.type !== 'request') return;
  const { type, id, method, outcome, durationMs, uri, name, error } = event;
  write({
    type,
    id,
    method,
    outcome,
    durationMs: Number(durationMs.toFixed(1)),
    uri,
    name,
    error: error === undefined ? undefined : messageOf(error),
  });
}

function write(fields: object): void {
  process.stderr.write(`${JSON.stringify({ time: new Date(), ...fields })}\n`);
}
