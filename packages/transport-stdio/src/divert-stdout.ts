/**
 * Sends whatever else is written to standard output to standard error. Diverting the stream, not
 * `console`, also catches loggers and methods that were taken from `console` earlier.
 * Returns the function that undoes this.
 */
export function divertStdout(): () => void {
  const { stdout, stderr } = process;
  const { write } = stdout;
  // A client may close standard error, and `console.log` never throws. The error can come late.
  stderr.off('error', ignore).on('error', ignore);
  stdout.write = (...args: unknown[]) => {
    Reflect.apply(stderr.write, stderr, args);
    // A writer that was told to wait would wait for the wrong stream to drain.
    return true;
  };
  return () => {
    stdout.write = write;
  };
}

function ignore(): void {}
