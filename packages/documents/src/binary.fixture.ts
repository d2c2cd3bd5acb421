// The least that Office's binary formats need: MS-CFB, MS-DOC, MS-XLS and MS-XLSB.
import { relations, zip } from './documents.fixture.ts';

const join = (...parts: Uint8Array[]) => Buffer.concat(parts);
const zeros = (length: number) => Buffer.alloc(length);
const u16 = (...values: number[]) => Buffer.from(Uint16Array.from(values).buffer);
const u32 = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
const f64 = (value: number) => Buffer.from(Float64Array.of(value).buffer);
const utf16 = (text: string) => Buffer.from(text, 'utf16le');

/** A compound file with one stream, which fills eight sectors. */
function compound(name: string, stream: Uint8Array): Uint8Array {
  const [free, end, fat] = [-1, -2, -3];
  const entry = (title: string, type: number, child: number, start: number, size: number) =>
    join(
      Buffer.concat([utf16(title)], 64),
      u16(2 * title.length + 2, 0x100 + type),
      u32(free, free, child),
      zeros(36),
      u32(start, size, 0),
    );
  const unused = join(zeros(68), u32(free, free, free), zeros(48));
  return join(
    Buffer.from('d0cf11e0a1b11ae1', 'hex'),
    zeros(16),
    u16(0x3e, 3, 0xfffe, 9, 6, 0, 0, 0),
    u32(0, 1, 1, 0, 4096, end, 0, end, 0, 0, ...Array(108).fill(free)),
    u32(fat, end, 3, 4, 5, 6, 7, 8, 9, end, ...Array(118).fill(free)),
    join(entry('Root Entry', 5, 1, end, 0), entry(name, 2, free, 2, 4096), unused, unused),
    Buffer.concat([stream], 4096),
  );
}

/** The stories are the body, the footnotes, the headers, the macros and the comments. */
export function doc(stories: readonly string[]): Uint8Array {
  const text = Buffer.from(stories.join(''), 'latin1');
  const header = zeros(1024);
  header.set(u16(0xa5ec, 0xc1), 0);
  header.set(u32(header.length, header.length + text.length), 0x18);
  header.set(u16(0x16), 0x3e);
  header.set(u32(...stories.map(({ length }) => length)), 0x4c);
  return compound('WordDocument', join(header, text));
}

const biff = (id: number, ...data: Uint8Array[]) => join(u16(id, join(...data).length), ...data);
const biffText = (text: string) => join(u16(text.length), Buffer.of(1), utf16(text));
const biffNumber = (value: number) => biff(0x203, u16(0, 0, 0), f64(value));
const bof = (type: number) => biff(0x809, u16(0x600, type), zeros(12));
const EOF = biff(10);

/** More records for an XLS sheet. */
export const BIFF = {
  sharedFormula: (column: number, result: string) => [
    biff(6, u16(0, column, 0, 0, 0, 0, 0xffff), zeros(8)),
    biff(0x4bc, zeros(10)),
    biff(0x207, biffText(result)),
  ],
  chart: (point: number) => [bof(0x20), biffNumber(point), EOF],
};

/** A workbook of one cell. Its format is a code, or the id of one that is built in. */
export function xls(
  value: number,
  format: string | number,
  { is1904 = false, records = [] as Uint8Array[] } = {},
): Uint8Array {
  const globals = (sheetAt: number) =>
    join(
      bof(5),
      biff(0x22, u16(Number(is1904))),
      biff(0x41e, u16(164), biffText(String(format))),
      biff(0xe0, u16(0, typeof format === 'number' ? format : 164), zeros(16)),
      biff(0x85, u32(sheetAt), Buffer.from('\0\0\x03\0One')),
      EOF,
    );
  const sheet = join(bof(0x10), biffNumber(value), ...records, EOF);
  return compound('Workbook', join(globals(globals(0).length), sheet));
}

/** As `xls`. */
export function xlsb(value: number, format: string | number, { is1904 = false } = {}): Uint8Array {
  const varint = (n: number) => (n < 128 ? Buffer.of(n) : Buffer.of((n & 127) | 128, n >> 7));
  const record = (id: number, ...data: Uint8Array[]) =>
    join(varint(id), varint(join(...data).length), ...data);
  const text = (words: string) => join(u32(words.length), utf16(words));
  const [styles] = /<Relationship .*\/>/.exec(relations('styles', ['styles.bin'])) ?? [''];
  return zip({
    'xl/_rels/workbook.bin.rels': relations('worksheet', ['sheet.bin']).replace(
      '</',
      `${styles.replace('r0', 's')}</`,
    ),
    'xl/workbook.bin': join(
      record(153, u32(Number(is1904))),
      record(156, u32(0, 1), text('r0'), text('One')),
    ),
    'xl/styles.bin': join(
      record(44, u16(164), text(String(format))),
      record(617, u32(1)),
      record(47, u16(0, typeof format === 'number' ? format : 164), zeros(12)),
      record(618),
    ),
    'xl/sheet.bin': join(record(0, u32(0)), record(5, u32(0, 0), f64(value))),
  });
}
