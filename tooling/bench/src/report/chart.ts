import type { Figure } from '../harness/rounds.ts';
import { CONTENDERS, type Contender } from '../harness/settings.ts';
import { number } from './markdown.ts';
import { findRegion, region } from './regions.ts';

export interface Panel {
  readonly title: string;
  readonly unit: string;
  readonly bars: readonly { contender: Contender; figure: Figure }[];
}

/** The sections that the chart shows, two to a row. */
const CHARTED = ['stdio', 'http', 'memory', 'start'];

const PANEL_WIDTH = 420;
const PANEL_HEIGHT = 156;
const BAR_LEFT = 96;
const BAR_WIDTH = 230;
const ROW_HEIGHT = 26;

// Mid-tones, which stand out from both a white page and a dark one.
const INK = '#737c87';
const ACCENT = '#2b7de9';

function drawPanel({ title, unit, bars }: Panel): string {
  const longest = Math.max(...bars.map(({ figure }) => figure.median));
  const rows = bars.map(({ contender, figure: { median } }, row) => {
    const y = 36 + row * ROW_HEIGHT;
    const width = Math.max(1, Math.round((median / longest) * BAR_WIDTH));
    const isOurs = contender === 'ours';
    return [
      isOurs ? `<g fill="${ACCENT}" font-weight="bold">` : '<g>',
      `<text x="${BAR_LEFT - 8}" y="${y + 14}" text-anchor="end">${CONTENDERS[contender]}</text>`,
      `<rect x="${BAR_LEFT}" y="${y}" width="${width}" height="18" opacity="${isOurs ? 1 : 0.6}"/>`,
      `<text x="${BAR_LEFT + width + 6}" y="${y + 14}">${number(median)} ${unit}</text>`,
      '</g>',
    ].join('');
  });
  return [`<text x="4" y="20" font-weight="bold">${title}</text>`, ...rows].join('\n');
}

/** Draws the panels given, and keeps the others from the `previous` chart. */
export function drawChart(panels: ReadonlyMap<string, Panel>, previous: string): string {
  const groups = CHARTED.map((name, index) => {
    const panel = panels.get(name);
    const content = panel ? region(name, drawPanel(panel)) : (findRegion(previous, name) ?? '');
    const x = (index % 2) * PANEL_WIDTH;
    const y = Math.floor(index / 2) * PANEL_HEIGHT;
    return `<g transform="translate(${x} ${y})">\n${content}\n</g>`;
  });
  const [width, height] = [2 * PANEL_WIDTH, 2 * PANEL_HEIGHT];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img" font-family="system-ui, sans-serif" font-size="14" fill="${INK}">`,
    '<title>Costs beside a bare program and two peers. Shorter is better.</title>',
    ...groups,
    '</svg>\n',
  ].join('\n');
}
