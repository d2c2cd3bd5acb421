import type { CallerView, ExtensionCaller } from '@mcp-resources/server';

/** How many looks run at once for one subject, or for all who have none. */
const AT_ONCE = 16;

type Work<Result> = (view: CallerView, uri: string) => Promise<Result>;

/** A look, and those who wait for it. They are all alike, so any of them can do it. */
interface Job {
  readonly work: (view: CallerView) => Promise<unknown>;
  readonly waiters: Map<ExtensionCaller, (result: Promise<unknown>) => void>;
}

interface Queue {
  running: number;
  readonly jobs: Map<unknown, Job>;
}

/**
 * Runs a few looks at a time for each subject. Like callers who wait for the same look share it. Nobody
 * joins one that has started, which may have missed the change that they heard of.
 */
export class Looks {
  readonly #queues = new Map<string | undefined, Queue>();

  /** Rejects as soon as the caller has gone. A caller makes one look at a time. */
  async run<Result>(work: Work<Result>, caller: ExtensionCaller, uri: string): Promise<Result> {
    const { signal, key: callerKey } = caller;
    signal.throwIfAborted();
    const subject = caller.auth?.subject;
    const queue: Queue = this.#queues.get(subject) ?? { running: 0, jobs: new Map() };
    this.#queues.set(subject, queue);
    const key = callerKey === undefined ? caller : JSON.stringify([work.name, uri, callerKey]);
    const job: Job = queue.jobs.get(key) ?? { work: (view) => work(view, uri), waiters: new Map() };
    queue.jobs.set(key, job);

    return new Promise((resolve, reject) => {
      const leave = () => {
        job.waiters.delete(caller);
        if (job.waiters.size === 0 && queue.jobs.get(key) === job) queue.jobs.delete(key);
        reject(signal.reason);
      };
      signal.addEventListener('abort', leave);
      job.waiters.set(caller, (result) => {
        signal.removeEventListener('abort', leave);
        resolve(result as Promise<Result>);
      });
      if (queue.running < AT_ONCE) void this.#drain(queue, subject);
    });
  }

  async #drain(queue: Queue, subject: string | undefined): Promise<void> {
    queue.running++;
    // One change reaches all its subscribers in the same tick, so this lets them share a look.
    await undefined;
    for (const [key, job] of queue.jobs) {
      queue.jobs.delete(key);
      await complete(job);
    }
    if (--queue.running === 0) this.#queues.delete(subject);
  }
}

/** If the one who does the work leaves meanwhile, the next takes over. */
async function complete({ work, waiters }: Job): Promise<void> {
  for (const { view, signal } of waiters.keys()) {
    const result = work(view);
    await result.catch(() => {});
    if (signal.aborted) continue;
    for (const settle of waiters.values()) settle(result);
    return;
  }
}
