// Under `npx`, one Ctrl-C arrives twice: from the terminal, and passed on by npm.
const ECHO_MS = 250;

/** Settles on SIGINT or SIGTERM. A later one is not caught, so that it ends a slow stop at once. */
export function nextStopSignal(): Promise<void> {
  return new Promise((resolve) => {
    const stop = () => {
      setTimeout(() => process.off('SIGINT', stop).off('SIGTERM', stop), ECHO_MS).unref();
      resolve();
    };
    process.on('SIGINT', stop).on('SIGTERM', stop);
  });
}
