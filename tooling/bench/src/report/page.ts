import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { drawChart, type Panel } from './chart.ts';
import { findRegion, replaceRegion } from './regions.ts';

// These are relative to the built `dist/main.js`.
const PAGE = new URL('../../../docs/performance.md', import.meta.url);
const CHART = new URL('../../../docs/performance.svg', import.meta.url);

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
