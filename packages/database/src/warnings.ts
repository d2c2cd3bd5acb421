import type { Scope } from '@mcp-resources/server';

/** What a database's owner should know. Each is said once, also if it was found before the mount. */
export class Warnings {
  readonly #messages = new Set<string>();
  readonly #listed = new Set<string>();
  readonly #scopes = new Set<Scope>();

  add(message: string): void {
    if (this.#messages.has(message)) return;
    this.#messages.add(message);
    for (const scope of this.#scopes) scope.report(new Error(message));
  }

  /** One message for all the items of which the same has not been said yet. */
  addList(items: readonly string[], toMessage: (items: string) => string): void {
    const fresh = items.filter((item) => !this.#listed.has(toMessage(item)));
    for (const item of fresh) this.#listed.add(toMessage(item));
    if (fresh.length > 0) this.add(toMessage(fresh.join(', ')));
  }

  /** Hands them all to `onError`, until the function that it gives is called. */
  reportTo(scope: Scope): () => void {
    for (const message of this.#messages) scope.report(new Error(message));
    this.#scopes.add(scope);
    return () => void this.#scopes.delete(scope);
  }
}
