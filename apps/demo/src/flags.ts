import { parseArgs } from 'node:util';

export const USAGE = `Usage: pnpm demo [flags]

Serves HTTP, WebSocket and the explorer page on one loopback port.

  --port <number>    The port, or 0 for any free one. Default: $PORT, else 3000.
  --auth             Demand one of the sample tokens.
  --stdio            Serve one client on standard input and output instead.
  --redis <url>      Join the other replicas that use this Redis.
  --database <file>  Keep the orders in a SQLite file, which replicas can share.
  --help             Show this text.`;

export type Flags = ReturnType<typeof parseFlags>;

export function parseFlags(args: string[]) {
  const { values } = parseArgs({
    // `pnpm demo -- --stdio` passes the two dashes on.
    args: args[0] === '--' ? args.slice(1) : args,
    options: {
      port: { type: 'string' },
      auth: { type: 'boolean' },
      stdio: { type: 'boolean' },
      redis: { type: 'string' },
      database: { type: 'string' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (values.stdio && (values.auth || values.port !== undefined)) {
    throw new Error('--port and --auth are for the network, so they do not go with --stdio');
  }
  return {
    ...values,
    port: values.stdio ? 0 : toPort(values.port ?? (process.env.PORT || '3000')),
  };
}

function toPort(text: string): number {
  if (/^\d+$/.test(text.trim()) && Number(text) <= 65_535) return Number(text);
  throw new Error(`The port must be a number from 0 to 65535, not "${text}"`);
}
