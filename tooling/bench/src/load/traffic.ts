import { rowText } from '../workload.ts';
import type { Client } from './client.ts';
import { type Result, unexpected } from './link.ts';

/** A prime, so that successive rows land all over the templates and reach every one. */
const STRIDE = 7919;
/** Well under the listen backlog, so that no connection waits for a retry. */
const OPENING_AT_ONCE = 64;

let lastRow = 0;

/** A row that has not been asked for before, from one of the last `inUse` templates. */
export function freshRow(templates: number, inUse = templates): { uri: string; text: string } {
  const id = ++lastRow;
  const text = rowText(`table${templates - 1 - ((id * STRIDE) % inUse)}`, id);
  return { uri: `db://${text}`, text };
}

/** Reads a row, and checks the answer. */
export async function readRow(
  client: Client,
  { uri, text }: { uri: string; text: string },
): Promise<Result> {
  const result = await client.request('resources/read', { uri });
  const content = result.contents?.[0];
  if (result.contents?.length !== 1 || content?.uri !== uri || content.text !== text)
    unexpected(`for ${uri}, ${JSON.stringify(result)}`);
  return result;
}

/** Keeps `inFlight` reads going on each client until it is done, and returns how many there were. */
export async function readRows(
  clients: readonly Client[],
  { inFlight, templates, inUse }: { inFlight: number; templates: number; inUse?: number },
  isDone: (reads: number) => boolean,
): Promise<number> {
  let reads = 0;
  async function keepReading(client: Client): Promise<void> {
    while (!isDone(reads)) {
      reads++;
      await readRow(client, freshRow(templates, inUse));
    }
  }
  await Promise.all(
    clients.flatMap((client) => Array.from({ length: inFlight }, () => keepReading(client))),
  );
  return reads;
}

/** Does `task` so many times, a few at once. */
export async function repeat<T>(times: number, task: () => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  let started = 0;
  async function work(): Promise<void> {
    while (started++ < times) results.push(await task());
  }
  await Promise.all(Array.from({ length: OPENING_AT_ONCE }, work));
  return results;
}
