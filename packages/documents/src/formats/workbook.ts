import type { Conversion } from '@mcp-resources/server';
import { type CellValue, EncryptedFileError, read, type Sheet } from 'hucre';
import { marked } from './markdown.ts';
import { LOCKED } from './problems.ts';

/** The digits that a spreadsheet keeps. Those beyond are noise, as in 0.1 + 0.2. */
const DIGITS = 15;
/** Day 0 of a spreadsheet, from which it counts times and durations too. */
const EPOCH = Date.UTC(1899, 11, 31);
const FIRST_DATE = Date.UTC(1900, 2, 1);
const HOUR_MS = 3_600_000;

/** The Office converter would skip filtered rows, leave a lone sheet unnamed, and refuse a million cells. */
export async function convert(bytes: Uint8Array): Promise<Conversion> {
  const workbook = await read(bytes).catch((error: unknown) => ({ error }));
  if (!('error' in workbook)) {
    const sheets = workbook.sheets.map((sheet) => marked(`sheet ${sheet.name}`, tableOf(sheet)));
    return { text: sheets.join('\n\n') };
  }
  // But it knows more: Excel 95, a chart on a sheet of its own, and why a file cannot be read.
  const other = (await import('./office.ts')).convert(bytes);
  if (!('text' in other)) return workbook.error instanceof EncryptedFileError ? LOCKED : other;
  return { text: other.text.replace(/^## (.*)\n/gm, (_, name) => marked(`sheet ${name}`)) };
}

function tableOf(sheet: Sheet): string {
  const rows = sheet.rows.flatMap((row) => {
    const length = row.findLastIndex((value) => value !== null && value !== '') + 1;
    return length > 0 ? [row.slice(0, length)] : [];
  });
  const [head, ...body] = rows;
  if (!head) return '';
  const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
  const lineOf = (row: CellValue[]) => `| ${Array.from(row, cellOf).join(' | ')} |`;
  const rule = `|${' --- |'.repeat(width)}`;
  return [lineOf(head) + ' |'.repeat(width - head.length), rule, ...body.map(lineOf)].join('\n');
}

function cellOf(value: CellValue): string {
  if (value instanceof Date) return dateOf(value);
  if (typeof value === 'number' && !Number.isInteger(value))
    return String(Number(value.toPrecision(DIGITS)));
  return String(value ?? '')
    .replace(/\s+/g, ' ')
    .replaceAll('|', '\\|');
}

function dateOf(date: Date): string {
  const moment = Math.round(date.getTime() / 1000) * 1000;
  const [day = '', time = ''] = new Date(moment).toJSON()?.split(/[T.]/) ?? [];
  if (moment < EPOCH || moment >= FIRST_DATE) return time === '00:00:00' ? day : `${day} ${time}`;
  return String(Math.floor((moment - EPOCH) / HOUR_MS)).padStart(2, '0') + time.slice(2);
}
