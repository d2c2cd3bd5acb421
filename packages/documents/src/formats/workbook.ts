import type { Conversion } from '@mcp-resources/server';
import { EncryptedFileError, read, type Sheet, type Workbook } from 'hucre';
import { cellText } from './cells.ts';
import { marked } from './markdown.ts';
import { LOCKED } from './problems.ts';

/** Formats take 200 bytes for each cell, so past about two million cells only the values are read. */
const MOST_STYLED = { bytes: 10_000_000, cells: 2_000_000 };

/** The Office converter would skip filtered rows, leave a lone sheet unnamed, and refuse a million cells. */
export async function convert(bytes: Uint8Array): Promise<Conversion> {
  const workbook = await workbookOf(bytes).catch((error: unknown) => ({ error }));
  if (!('error' in workbook)) {
    const is1904 = workbook.dateSystem === '1904';
    const sheets = workbook.sheets.map((sheet) =>
      marked(`sheet ${sheet.name}`, textOf(sheet, is1904)),
    );
    return { text: sheets.join('\n\n') };
  }
  // But it knows more: Excel 95, a chart on a sheet of its own, and why a file cannot be read.
  const other = (await import('./office.ts')).convert(bytes);
  if (!('text' in other)) return workbook.error instanceof EncryptedFileError ? LOCKED : other;
  return { text: other.text.replace(/^## (.*)\n/gm, (_, name) => marked(`sheet ${name}`)) };
}

async function workbookOf(bytes: Uint8Array): Promise<Workbook> {
  const isOpenDocument = Buffer.from(bytes.subarray(0, 100)).includes('opendocument');
  if (!isOpenDocument) return read(bytes, { readStyles: bytes.length <= MOST_STYLED.bytes });
  // Its size says nothing, as one tag can format a million empty rows.
  const values = await read(bytes);
  const cells = values.sheets.flatMap(({ rows }) => rows).reduce((sum, row) => sum + row.length, 0);
  return cells <= MOST_STYLED.cells ? read(bytes, { readStyles: true }) : values;
}

function textOf(sheet: Sheet, is1904: boolean): string {
  const boxes = (sheet.textBoxes ?? []).map(({ text }) => text);
  return [tableOf(sheet, is1904), ...boxes].filter(Boolean).join('\n\n');
}

function tableOf({ rows: values, cells }: Sheet, is1904: boolean): string {
  const rows = values.flatMap((row, at) => {
    const length = row.findLastIndex((value) => value !== null && value !== '') + 1;
    const textAt = (_: unknown, column: number) =>
      cellText(row[column] ?? null, cells?.get(`${at},${column}`)?.style?.numFmt, is1904)
        .replace(/\s+/g, ' ')
        .replaceAll('|', '\\|');
    return length > 0 ? [Array.from({ length }, textAt)] : [];
  });
  const [head, ...body] = rows;
  if (!head) return '';
  const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
  const lineOf = (row: string[]) => `| ${row.join(' | ')} |`;
  const rule = `|${' --- |'.repeat(width)}`;
  return [lineOf(head) + ' |'.repeat(width - head.length), rule, ...body.map(lineOf)].join('\n');
}
