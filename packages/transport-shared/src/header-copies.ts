/** Runtimes join the copies of a header with commas. Copies that agree are one, and others stay as they came. */
export function oneCopy(header: string | undefined): string | undefined {
  if (!header?.includes(',')) return header;
  const [first, ...others] = header.split(',').map((copy) => copy.trim());
  return others.every((copy) => copy === first) ? first : header;
}
