export type JsonObject = Record<string, unknown>;

/** A JSON type that also takes values written `as const`. */
export type Frozen<T> = T extends object ? { readonly [Key in keyof T]: Frozen<T[Key]> } : T;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** About how many bytes parsed JSON takes, at any depth. An empty object takes twenty times its text. */
export function memoryOf(parsed: unknown): number {
  let bytes = 0;
  for (const values = [parsed]; values.length > 0; ) {
    const value = values.pop();
    bytes += typeof value === 'string' ? 16 + value.length : 8;
    if (typeof value !== 'object' || value === null) continue;
    bytes += 56;
    for (const item of Array.isArray(value) ? value : Object.entries(value).flat())
      values.push(item);
  }
  return bytes;
}

/** JSON text that is the same for equal values, in whatever order their keys were written. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_key, item) =>
    isObject(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item,
  );
}

/** A copy of arrays and plain objects, at any depth. `finish` gets each, and may freeze it. */
export function copyOf<T>(value: T, finish = (copy: object): object => copy): T {
  if (Array.isArray(value)) return finish(value.map((item) => copyOf(item, finish))) as T;
  if (!isPlainObject(value)) return value;
  const copy: JsonObject = { ...value };
  for (const name in copy) copy[name] = copyOf(copy[name], finish);
  return finish(copy) as T;
}

/** Whether an object was written as a literal, and is not an instance of a class. */
export function isPlainObject(value: unknown): value is JsonObject {
  return isObject(value) && [Object.prototype, null].includes(Object.getPrototypeOf(value));
}
