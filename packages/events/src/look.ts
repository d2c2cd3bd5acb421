import { setTimeout as sleep } from 'node:timers/promises';
import { type CallerView, ErrorCode, ResourceError } from '@mcp-resources/server';
import { hash } from './cursor.ts';
import { hasCode, NotFollowableError } from './errors.ts';

/** A file has no version for a moment after a write, until its disk's clock has moved on. */
const SETTLE_MS = 50;

/** What a caller finds at a URI. */
export interface Sight {
  /** A digest of what it reads. */
  readonly state: string;
  /** Whether it may differ at the next look, with no word from the watch. */
  readonly isUnsettled?: boolean;
}

/** Throws unless the caller could subscribe now. */
export async function askRules(view: CallerView, uri: string): Promise<void> {
  if (!(await view.mayFollow(uri))) throw new NotFollowableError(uri);
}

/** Asks the rules, and reads. A read that fails rejects, so that it never counts as a change. */
export async function look(view: CallerView, uri: string): Promise<Sight> {
  await askRules(view, uri);
  try {
    return await read(view, uri);
  } catch (error) {
    if (!hasCode(error, ErrorCode.ResourceNotFound)) throw error;
    // What was denied since the rules were asked looks absent too.
    await askRules(view, uri);
    return { state: 'absent' };
  }
}

async function read(view: CallerView, uri: string): Promise<Sight> {
  try {
    return { state: hash(await view.read(uri)) };
  } catch (error) {
    // A source refuses what is too large with its size.
    if (!(error instanceof ResourceError && typeof Object(error.data).size === 'number'))
      throw error;
    const measure = async () =>
      (await view.open(uri, async (opened) => ({ shown: [], stat: await opened.stat?.() }))).stat;
    let stat = await measure();
    if (stat && stat.version === undefined) stat = await sleep(SETTLE_MS).then(measure);
    if (!stat) throw error;
    return { state: hash([stat.size, stat.version]), isUnsettled: stat.version === undefined };
  }
}
