import { type Figure, medianOf } from '../harness/rounds.ts';
import { CONTENDERS, type Contender, type Settings } from '../harness/settings.ts';
import type { Panel } from '../report/chart.ts';
import { spread, type Target, table, times } from '../report/markdown.ts';

export interface Report {
  /** Tables and notes, in Markdown. */
  readonly blocks: readonly string[];
  readonly targets: readonly Target[];
  readonly panel?: Panel;
}

export type Section = (settings: Settings) => Promise<Report>;

export type Standings = readonly { contender: Contender; figure: Figure }[];

export function oursOver(base: Contender, standings: Standings): number {
  const of = (name: Contender) => medianOf(standings, ({ contender }) => contender === name);
  return of('ours') / of(base);
}

export function standingsTable(heading: string, unit: string, standings: Standings): string {
  const floor = medianOf(standings, ({ contender }) => contender === 'floor');
  return table(
    ['', heading, 'Over the floor'],
    standings.map(({ contender, figure }) => [
      CONTENDERS[contender],
      spread(figure, unit),
      times(figure.median / floor),
    ]),
  );
}
