import { type Awaitable, isPending } from './awaitable.ts';

/** The promise of a value that is there already. It notes whether any code has waited for it. */
class Ready<T> extends Promise<T> {
  readonly value: T;
  isAwaited = false;

  constructor(value: T) {
    super((resolve) => resolve(value));
    this.value = value;
  }
}

// The language reads a promise's constructor for `await`, `then` and every other way of waiting.
Object.defineProperty(Ready.prototype, 'constructor', {
  get(this: Ready<unknown>) {
    this.isAwaited = true;
    return Promise;
  },
});

/** What `action` gives or throws, as a promise for code that expects one. */
export function promised<T>(action: () => Awaitable<T>): Promise<T> {
  try {
    const value = action();
    return isPending(value) ? Promise.resolve(value) : new Ready(value);
  } catch (error) {
    return Promise.reject(error);
  }
}

/** Takes the value back out of a promise of `promised`, unless a callback is due to see it first. */
export function unpromised<T>(value: Awaitable<T>): Awaitable<T> {
  return value instanceof Ready && !value.isAwaited ? value.value : value;
}
