// Handlers that wait, as on a database. Every contender runs these same functions.
import { setTimeout as sleep } from 'node:timers/promises';

export const KB = 1000;
export const DOCUMENT_URI = 'docs://manual';
export const MISSING_TEMPLATE = 'rows://{id}';

const SMALL = 'x'.repeat(KB);
const LARGE = 'x'.repeat(2000 * KB);
export const DOCUMENT = 'x'.repeat(100 * KB);

let mixedCalls = 0;
let reports = 0;

/** Each gives its text. None takes arguments. */
export const TOOLS: Record<string, () => Promise<string>> = {
  lookup: () => sleep(500, SMALL),
  mixed: () => sleep(500, ++mixedCalls % 100 === 0 ? LARGE : SMALL),
  report: async () => (++reports === 1 ? 'x'.repeat(9000 * KB) : sleep(60_000, SMALL)),
  slow: () => sleep(60_000, SMALL),
  quick: async () => SMALL,
};

export const findNothing = (): Promise<null> => sleep(400, null);

export const toolResult = (text: string) => ({ content: [{ type: 'text' as const, text }] });

export const documentResult = () => ({
  contents: [{ uri: DOCUMENT_URI, mimeType: 'text/plain', text: DOCUMENT }],
});
