type Report = (error: unknown) => void;

/** Holds what the operator should know until there is a server to report it to. */
export class Warnings {
  readonly #waiting: unknown[] = [];
  #report: Report = (warning) => this.#waiting.push(warning);

  add(message: string): void {
    this.#report(new Error(message));
  }

  sendTo(report: Report): void {
    this.#report = report;
    for (const warning of this.#waiting.splice(0)) report(warning);
  }
}
