import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { medianOf } from '../harness/rounds.ts';
import { drawChart, type Panel } from './chart.ts';
import { number } from './markdown.ts';
import { findRegion, replaceRegion } from './regions.ts';

// These are relative to the built `dist/main.js`.
const PAGE = new URL('../results.md', import.meta.url);
const CHART = new URL('../../../docs/reference/performance.svg', import.meta.url);
const HEADLINE_PAGES = ['../../../README.md', '../../../docs/reference/performance.md'];

/** The first cell of the row that each of these sections has on those pages. */
const HEADLINES = new Map([
  ['stdio', 'CPU for a read over stdio'],
  ['http', 'CPU for a read over HTTP'],
  ['memory', 'Memory for an idle stream'],
  ['start', 'Start to first answer'],
  ['waiting', 'A burst of waiting handlers'],
]);
const COLUMNS = ['floor', 'ours', 'tmcp', 'sdk'] as const;

export function missingRegions(names: readonly string[]): string[] {
  const page = readFileSync(PAGE, 'utf8');
  return names.filter((name) => !findRegion(page, name));
}

export function writeRegion(name: string, markdown: string): void {
  writeFileSync(PAGE, replaceRegion(readFileSync(PAGE, 'utf8'), name, `\n${markdown}\n`));
}

export function writePanel(name: string, panel: Panel): void {
  const previous = existsSync(CHART) ? readFileSync(CHART, 'utf8') : '';
  writeFileSync(CHART, drawChart(new Map([[name, panel]]), previous));
}

export function writeHeadline(name: string, { bars, unit }: Panel): void {
  const label = HEADLINES.get(name);
  if (!label) return;
  const cells = COLUMNS.map((column) => {
    const cell = `${number(medianOf(bars, ({ contender }) => contender === column))} ${unit}`;
    return column === 'ours' ? `**${cell}**` : cell;
  });
  const row = new RegExp(`^\\| ${label} .*$`, 'm');
  for (const page of HEADLINE_PAGES.map((path) => new URL(path, import.meta.url))) {
    writeFileSync(
      page,
      readFileSync(page, 'utf8').replace(row, `| ${label} | ${cells.join(' | ')} |`),
    );
  }
}
