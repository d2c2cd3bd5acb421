// On workerd, a timer or connection ends with the request that made it, but what a server runs is
// shared between requests. On every other runtime, nothing in this file does anything.

const PULSE_MS = 1000;

/** A request that has had no pulse for this long has been ended. */
const LOST_MS = 4 * PULSE_MS;

export const isWorkerd = globalThis.navigator?.userAgent === 'Cloudflare-Workers';

// Named by a variable, so that bundlers for other runtimes do not look for it.
const HOST_MODULE = 'cloudflare:workers';
let host: { waitUntil?(work: Promise<void>): void } | undefined;
if (isWorkerd) {
  import(/* webpackIgnore: true */ /* @vite-ignore */ HOST_MODULE).then(
    (loaded) => {
      host = loaded;
    },
    // An imitation of workerd may lack it.
    () => {},
  );
}

const holds = new Set<{ pulseAt: number; onLost?(): void }>();
let checkedAt = 0;

/**
 * Keeps the current request alive until the function that this gives is called. Cloudflare ends it
 * all the same, 30 seconds after its response. Then `onLost` runs, in a request that is alive.
 */
export function holdRequest(onLost?: () => void): (() => void) | undefined {
  if (!host) return undefined;
  const hold = { pulseAt: Date.now(), onLost };
  const pulse = setInterval(() => {
    hold.pulseAt = Date.now();
  }, PULSE_MS);
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  // Only its own request can clear a timer.
  const cleared = released.then(() => clearInterval(pulse));
  host.waitUntil?.(cleared);
  holds.add(hold);
  return () => {
    if (holds.delete(hold)) release();
  };
}

/** Tells the holders of requests that have been ended. Call it in any request that is alive. */
export function checkHolds(): void {
  if (!isWorkerd || Date.now() - checkedAt < PULSE_MS) return;
  checkedAt = Date.now();
  for (const hold of holds) {
    if (checkedAt - hold.pulseAt > LOST_MS && holds.delete(hold)) hold.onLost?.();
  }
}

/**
 * Has the current request call `checkHolds` until the function that this gives is called. The timer
 * also keeps workerd from taking a request that waits for another to be one that hangs.
 */
export function keepCheckingHolds(): () => void {
  const timer = setInterval(checkHolds, PULSE_MS);
  return () => clearInterval(timer);
}
