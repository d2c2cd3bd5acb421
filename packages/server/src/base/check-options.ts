import { LONGEST_TIMEOUT_MS } from './alarm.ts';

/**
 * Throws for an option that is not known, since a misspelt one would leave its default in force.
 * `names` are the known options, apart from `durations`: times for a timer, each with its least value.
 */
export function checkOptions(
  options: object,
  names: readonly string[],
  durations: Readonly<Record<string, number>> = {},
): void {
  checkNames('', options, [...names, ...Object.keys(durations)]);
  for (const [name, least] of Object.entries(durations)) {
    const ms: unknown = Reflect.get(options, name);
    if (ms === undefined || (typeof ms === 'number' && ms >= least && ms <= LONGEST_TIMEOUT_MS))
      continue;
    throw new RangeError(
      `${name} must be a number from ${least} to ${LONGEST_TIMEOUT_MS}, not ${ms}`,
    );
  }
}

/** Throws for a name that is not known, in the options at `path`: empty, or such as `limits.`. */
export function checkNames(path: string, options: unknown, names: readonly string[]): void {
  if (options === undefined) return;
  if (typeof options !== 'object' || options === null) {
    throw new TypeError(`${path.slice(0, -1) || 'The options'} must be an object`);
  }
  for (const [name, value] of Object.entries(options)) {
    if (value !== undefined && !names.includes(name)) {
      throw new TypeError(`Unknown option ${path}${name}. Use ${names.join(', ')}.`);
    }
  }
}

/** Lays the user's numbers over the defaults. */
export function withDefaults<T extends object>(
  group: string,
  defaults: T,
  given: Partial<NoInfer<T>> = {},
): T {
  checkNames(`${group}.`, given, Object.keys(defaults));
  const chosen = Object.entries(given).filter(
    ([name, value]) => value !== undefined && value !== Reflect.get(defaults, name),
  );
  for (const [name, value] of chosen) {
    const isNever = name === 'reauthenticateMs' && (value === false || value === Infinity);
    if (!isNever) checkCount(`${group}.${name}`, value, 1);
  }
  return Object.freeze({ ...defaults, ...Object.fromEntries(chosen) });
}

export function checkCount(name: string, value: unknown, least: number): void {
  if (!Number.isSafeInteger(value) || (value as number) < least) {
    throw new RangeError(`${name} must be a whole number, ${least} or more, not ${String(value)}`);
  }
}
