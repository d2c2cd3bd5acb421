type Report = (error: unknown) => void;

/** Tells the operator of each problem once, and again only if it changes or comes back. */
export class Problems {
  readonly #byPlace = new Map<string, Error>();
  readonly #reports = new Set<{ report: Report }>();

  add(hostPath: string, message: string): void {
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
