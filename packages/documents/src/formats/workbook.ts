import type { Conversion } from '@mcp-resources/server';
import { EncryptedFileError, read, type Sheet } from 'hucre';
import { cellText, numberText } from './cells.ts';
import { marked } from './markdown.ts';
import { LOCKED } from './problems.ts';

/** The Office converter would skip filtered rows, leave a lone sheet unnamed, and refuse a million cells. */
export async function convert(bytes: Uint8Array): Promise<Conversion> {
  const workbook = await read(bytes, { mapNumber: numberText }).catch((error: unknown) => ({
    error,
  }));
  if (!('error' in workbook)) {
    const sheets = workbook.sheets.map((sheet) => marked(`sheet ${sheet.name}`, textOf(sheet)));
    return { text: sheets.join('\n\n') };
  }
  // But it knows more: Excel 95, a chart on a sheet of its own, and why a file cannot be read.
  const other = (await import('./office.ts')).convert(bytes);
  if (!('text' in other)) return workbook.error instanceof EncryptedFileError ? LOCKED : other;
  return { text: other.text.replace(/^## (.*)\n/gm, (_, name) => marked(`sheet ${name}`)) };
}

function textOf(sheet: Sheet): string {
  const boxes = (sheet.textBoxes ?? []).map(({ text }) => text);
  return [tableOf(sheet), ...boxes].filter(Boolean).join('\n\n');
}

function tableOf({ rows: values }: Sheet): string {
  const rows = values.flatMap((row) => {
    const length = row.findLastIndex((value) => value !== null && value !== '') + 1;
    const textAt = (_: unknown, column: number) =>
      cellText(row[column]).replace(/\s+/g, ' ').replaceAll('|', '\\|');
    return length > 0 ? [Array.from({ length }, textAt)] : [];
  });
  const [head, ...body] = rows;
  if (!head) return '';
  const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
  const lineOf = (row: string[]) => `| ${row.join(' | ')} |`;
  const rule = `|${' --- |'.repeat(width)}`;
  return [lineOf(head) + ' |'.repeat(width - head.length), rule, ...body.map(lineOf)].join('\n');
}
