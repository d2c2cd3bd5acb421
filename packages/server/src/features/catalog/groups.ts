const NONE: ReadonlySet<never> = new Set();

/** Sets by name, none of which is kept while it is empty. */
export class Groups<Member, Name = string> {
  readonly #sets = new Map<Name, Set<Member>>();

  add(name: Name, member: Member): void {
    this.#sets.set(name, (this.#sets.get(name) ?? new Set<Member>()).add(member));
  }

  delete(name: Name, member: Member): void {
    const set = this.#sets.get(name);
    if (set?.delete(member) && set.size === 0) this.#sets.delete(name);
  }

  get(name: Name): ReadonlySet<Member> {
    return this.#sets.get(name) ?? NONE;
  }

  get isEmpty(): boolean {
    return this.#sets.size === 0;
  }

  all(): Member[] {
    return [...this.#sets.values()].flatMap((set) => [...set]);
  }
}
