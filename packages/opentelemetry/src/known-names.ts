import { type Operation, targetOf } from './attributes.ts';

/** A client can make up any method or name, so only those that exist name a span or label a metric. */
export class KnownNames {
  /** The methods that have given a result, each with its tools or prompts. */
  readonly #served = new Map<string, Set<string | undefined>>();

  /** Takes an operation that has given a result. */
  add(operation: Operation): void {
    const names = this.#served.get(operation.method) ?? new Set();
    this.#served.set(operation.method, names.add(targetOf(operation)));
  }

  /** The operation, without what may be made up. */
  of(operation: Operation): Operation {
    const { method, template, revision } = operation;
    const target = targetOf(operation);
    const names = this.#served.get(method);
    return {
      // Only a request that reached a method has a revision.
      method: names || revision ? method : '_OTHER',
      name: names?.has(target) ? target : undefined,
      template,
      revision,
    };
  }
}
