const NONE: ReadonlySet<never> = new Set();

/** Sets by name, none of which is kept while it is empty. */
export class Groups<Member> {
  readonly #sets = new Map<string, Set<Member>>();

  add(name: string, member: Member): void {
    this.#sets.set(name, (this.#sets.get(name) ?? new Set<Member>()).add(member));
  }

  delete(name: string, member: Member): void {
    const set = this.#sets.get(name);
    if (set?.delete(member) && set.size === 0) this.#sets.delete(name);
  }

  get(name: string): ReadonlySet<Member> {
    return this.#sets.get(name) ?? NONE;
  }

  get isEmpty(): boolean {
    return this.#sets.size === 0;
  }

  all(): Member[] {
    return [...this.#sets.values()].flatMap((set) => [...set]);
  }
}
