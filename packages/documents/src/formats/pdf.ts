import { readFileSync } from 'node:fs';
import { initSync, LiteParse, type ParsedPage } from '@llamaindex/liteparse-wasm';
import type { Conversion } from '@mcp-resources/server';
import { marked, plainWords } from './markdown.ts';
import { BROKEN, LOCKED } from './problems.ts';

const WASM = import.meta.resolve('@llamaindex/liteparse-wasm/liteparse_wasm_bg.wasm');
initSync({ module: readFileSync(new URL(WASM)) });

/** Memory grows with the pages of one batch, and not with those of the document. */
const BATCH_PAGES = 50;
/** A scan may carry a little text, such as a page number or the scanner's name. */
const STAMP_LENGTH = 100;
const SCAN = { problem: 'It is a scan: its pages are pictures, with no text.' };

const parser = new LiteParse({
  outputFormat: 'markdown',
  imageMode: 'off',
  ocrEnabled: false,
  quiet: true,
  includeComplexity: true,
  extractFormFields: true,
  continueOnPageError: true,
  // By default these are dropped in silence, and a claim's number may stand in any of them.
  maxPages: 2 ** 31,
  keepHeadersFooters: true,
  preserveVerySmallText: true,
});

interface Page {
  readonly number: number;
  readonly text: string;
  readonly gap?: 'scanned' | 'broken';
}

export async function convert(bytes: Uint8Array): Promise<Conversion> {
  let pages: Page[];
  try {
    pages = await pagesOf(bytes);
  } catch (error) {
    if (/password|security/i.test(String(error))) return LOCKED;
    if (/PDF error/.test(String(error))) return BROKEN;
    throw error;
  }
  const gaps = pages.filter(({ gap }) => gap);
  if (pages.every(({ text }) => text === '')) {
    if (gaps.some(({ gap }) => gap === 'scanned')) return SCAN;
    return gaps.length > 0 ? BROKEN : { problem: 'Its pages have no text.' };
  }
  const parts = pages.map(({ number, text, gap }) =>
    marked(gap ? `page ${number}, ${gap} and not read` : `page ${number}`, text),
  );
  if (gaps.length === 0) return { text: parts.join('\n\n') };
  const notes = (['scanned', 'broken'] as const).flatMap((kind) => {
    const numbers = gaps.filter(({ gap }) => gap === kind).map(({ number }) => number);
    return numbers.length > 0 ? marked(`pages ${kind} and not read: ${inRuns(numbers)}`) : [];
  });
  return { text: [...notes, ...parts].join('\n\n'), isPartial: true };
}

async function pagesOf(bytes: Uint8Array): Promise<Page[]> {
  const session = await parser.openBatchSession(bytes, BATCH_PAGES);
  const pages: Page[] = [];
  for (let batch = await session.nextBatch(); batch; batch = await session.nextBatch()) {
    const parsed = new Map(batch.result.pages.map((page) => [page.pageNum, page]));
    for (let number = batch.startPage; number <= batch.endPage; number++)
      pages.push(pageOf(number, parsed.get(number)));
  }
  session.free();
  return pages;
}

function pageOf(number: number, page: ParsedPage | undefined): Page {
  if (!page) return { number, text: '', gap: 'broken' };
  const printed = page.text.trim() && plainWords(page.markdown);
  const answers = (page.formFields ?? []).flatMap(({ alternateName, name, value }) =>
    value?.trim() && value !== 'Off' ? `- ${alternateName || name}: ${value}` : [],
  );
  const text = `${printed}\n\n${answers.join('\n')}`.trim();
  const { reasons = [], imageBlockCount = 0, fullPageImage } = page.complexity ?? {};
  const isDrawn = text === '' && (imageBlockCount > 0 || reasons.includes('vector-text'));
  const isScan = isDrawn || (fullPageImage && text.length < STAMP_LENGTH);
  return isScan ? { number, text, gap: 'scanned' } : { number, text };
}

/** As in `2, 5-7`. */
function inRuns(numbers: number[]): string {
  const runs: [number, number][] = [];
  for (const number of numbers) {
    const last = runs.at(-1);
    if (last?.[1] === number - 1) last[1] = number;
    else runs.push([number, number]);
  }
  return runs.map(([from, to]) => (from === to ? from : `${from}-${to}`)).join(', ');
}
