type Report = (error: unknown) => void;

/** What is wrong with a skill. Its message is the cause, and follows the skill's path. */
export class Broken extends Error {}

/** Tells the operator of each broken skill once, and again only if its fault changes or comes back. */
export class Problems {
  readonly #byPlace = new Map<string, Error>();
  readonly #reports = new Set<{ report: Report }>();

  add(hostPath: string, cause: string): void {
    const message = `The skill at ${hostPath} is left out: ${cause}`;
    if (this.#byPlace.get(hostPath)?.message === message) return;
    const problem = new Error(message);
    this.#byPlace.set(hostPath, problem);
    this.report(problem);
  }

  clear(hostPath: string): void {
    this.#byPlace.delete(hostPath);
  }

  report(error: unknown): void {
    for (const { report } of this.#reports) report(error);
  }

  /** Reports those found so far, and later ones until the returned function is called. */
  sendTo(report: Report): () => void {
    const receiver = { report };
    this.#reports.add(receiver);
    for (const problem of this.#byPlace.values()) report(problem);
    return () => this.#reports.delete(receiver);
  }
}
