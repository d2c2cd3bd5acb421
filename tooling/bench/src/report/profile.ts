import { readdirSync, readFileSync } from 'node:fs';
import type { Profiler } from 'node:inspector';
import { join } from 'node:path';
import { table } from './markdown.ts';

const SHOWN = 20;

function hottest({ nodes }: Profiler.Profile): string {
  const hits = new Map<string, number>();
  let total = 0;
  for (const { callFrame, hitCount = 0 } of nodes) {
    const { functionName, url, lineNumber } = callFrame;
    if (functionName === '(idle)') continue;
    const place = url && ` ${url.split('/').slice(-3).join('/')}:${lineNumber + 1}`;
    const name = `${functionName || '(anonymous)'}${place}`;
    hits.set(name, (hits.get(name) ?? 0) + hitCount);
    total += hitCount;
  }
  const rows = [...hits]
    .sort(([, a], [, b]) => b - a)
    .slice(0, SHOWN)
    .map(([name, own]) => [`\`${name}\``, `${((own / total) * 100).toFixed(1)}%`]);
  return table(['Function', 'Own share of busy time'], rows);
}

/** The path and the hottest functions of each profile in a folder. */
export function summariseProfiles(folder: string): string {
  return readdirSync(folder)
    .map((name) => join(folder, name))
    .map((file) => `${file}\n\n${hottest(JSON.parse(readFileSync(file, 'utf8')))}`)
    .join('\n\n');
}
