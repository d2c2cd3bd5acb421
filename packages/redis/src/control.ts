const VERSION = 1;

/** What backplanes tell each other, on a channel of their own. */
export type Signal =
  /** Changes, sessions or secrets were lost. */
  | 'gap'
  /** The stored secrets may have changed. */
  | 'secrets';

export function encodeSignal(signal: Signal): string {
  return JSON.stringify({ v: VERSION, signal });
}

/** Gives `undefined` for anything foreign, malformed or of another version. */
export function decodeSignal(text: string): Signal | undefined {
  try {
    const { v, signal } = JSON.parse(text);
    return v === VERSION && (signal === 'gap' || signal === 'secrets') ? signal : undefined;
  } catch {
    return undefined;
  }
}
