import type { Figure } from '../harness/rounds.ts';

export const number = (value: number): string =>
  value.toLocaleString('en', { maximumSignificantDigits: 3 });

export const count = (value: number): string => value.toLocaleString('en');

export const times = (ratio: number): string => `${ratio.toFixed(2)} ×`;

export const spread = ({ median, min, max }: Figure, unit: string): string =>
  `${number(median)} ${unit} (${number(min)}–${number(max)})`;

export const roundsNote = (rounds: number): string =>
  rounds === 1 ? 'One round.' : `Median of ${rounds} rounds, with the least and the greatest.`;

/** The first column names the row, and the others hold figures. */
export function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  const rule = head.map((_, column) => (column === 0 ? '---' : '---:'));
  return [head, rule, ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

export interface Target {
  readonly claim: string;
  readonly measured: string;
  readonly isMet: boolean;
}

export const atMost = (subject: string, ratio: number, limit: number, base: string): Target => ({
  claim: `${subject}: at most ${limit} × ${base}`,
  measured: times(ratio),
  isMet: ratio <= limit,
});

export const verdict = ({ claim, measured, isMet }: Target): string =>
  `- ${claim}. ${isMet ? 'Met' : '**Missed**'}, at ${measured}.`;
