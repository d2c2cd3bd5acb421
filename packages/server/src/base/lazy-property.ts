/**
 * Gives the function that puts a getter on an object itself, where spreading finds it. One on a
 * class would be lost, and one in an object literal makes the object slow to create.
 */
export function lazyProperty<Target extends object>(
  name: keyof Target,
  get: (this: Target) => unknown,
): (target: Target) => void {
  const descriptor = { get, enumerable: true, configurable: true };
  return (target) => void Object.defineProperty(target, name, descriptor);
}
