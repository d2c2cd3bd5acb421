import { vi } from 'vitest';

/** Waits for something that the server does out of any client's sight. */
export function eventually(assertion: () => unknown) {
  return vi.waitFor(assertion, { interval: 1, timeout: 20_000 });
}

/** A promise that the test settles. */
export function gate<Value = void>() {
  let open: (value: Value) => void;
  let fail: (error: unknown) => void;
  const opened = new Promise<Value>((resolve, reject) => {
    open = resolve;
    fail = reject;
  });
  return { opened, open, fail };
}

export function aborted(signal: AbortSignal): Promise<unknown> {
  return new Promise((resolve) => {
    if (signal.aborted) resolve(signal.reason);
    else signal.addEventListener('abort', () => resolve(signal.reason));
  });
}
