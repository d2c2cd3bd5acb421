/** A name without its letter case, and with its accents in one Unicode form. */
export function fold(name: string): string {
  return name.normalize().toLowerCase();
}

/** A name as the catalogue has it, given that or its spelling in SQL, such as `sales."Q1 Plan"`. */
export function unquote(name: string): string {
  return name.replace(/(?<=^|\.)"((?:[^"]|"")+)"(?=\.|$)/g, (_, part) =>
    part.replaceAll('""', '"'),
  );
}

/**
 * The one item that a client means. Each of `spellings` is tried in turn, exactly and then
 * whatever the letter case.
 */
export function pick<Item>(
  items: readonly Item[],
  typed: string,
  ...spellings: ((item: Item) => string)[]
): Item | undefined {
  for (const form of [String, unquote, (name: string) => fold(unquote(name))]) {
    const wanted = form(typed);
    for (const spell of spellings) {
      const [found, ...others] = items.filter((item) => form(spell(item)) === wanted);
      if (found && others.length === 0) return found;
    }
  }
  return undefined;
}

/** Names for an error message. Of a long list, those that begin most like `typed` are shown. */
export function offer(names: readonly string[], typed = '', most = 60): string {
  if (names.length <= most) return names.join(', ') || 'none';
  const wanted = [...fold(typed)];
  const likeness = (name: string) =>
    [...fold(name), ''].findIndex((letter, index) => letter !== wanted[index]);
  const nearest = names.toSorted((a, b) => likeness(b) - likeness(a)).slice(0, most);
  return `${nearest.join(', ')} and ${names.length - most} more`;
}

/** A name as SQL writes it. */
export function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}
