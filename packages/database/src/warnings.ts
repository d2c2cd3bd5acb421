import type { Scope } from '@mcp-resources/server';

/** With a stack, it would look like a crash where it is printed. */
const notice = (message: string) => Object.assign(new Error(message), { stack: message });

/** What a database's owner should know. Each is said once, also if it was found before the mount. */
export class Warnings {
  readonly #messages = new Set<string>();
  readonly #named = new Map<string, Set<string>>();
  readonly #scopes = new Set<Scope>();

  add(message: string): void {
    if (this.#messages.has(message)) return;
    this.#messages.add(message);
    for (const scope of this.#scopes) scope.report(notice(message));
  }

  /** One message for all the items that have not been named under this topic yet. */
  addList(topic: string, items: readonly string[], toMessage: (items: string[]) => string): void {
    const named = this.#named.get(topic) ?? new Set();
    const fresh = items.filter((item) => !named.has(item));
    for (const item of fresh) named.add(item);
    this.#named.set(topic, named);
    if (fresh.length > 0) this.add(toMessage(fresh));
  }

  /** Hands them all to `onError`, until the function that it gives is called. */
  reportTo(scope: Scope): () => void {
    for (const message of this.#messages) scope.report(notice(message));
    this.#scopes.add(scope);
    return () => void this.#scopes.delete(scope);
  }
}
