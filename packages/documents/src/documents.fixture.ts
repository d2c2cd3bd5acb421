// The least that each format needs, so that the tests carry no binary files.
import { zipSync } from 'fflate';

const OOXML = 'http://schemas.openxmlformats.org';
const RELATIONS = `${OOXML}/officeDocument/2006/relationships`;
const ODF = 'urn:oasis:names:tc:opendocument:xmlns';

/** A page of a PDF that is one picture. */
export const SCAN = Symbol('scan');

/** Each page is its lines. */
export function pdf(
  pages: readonly (string | typeof SCAN)[],
  { isLocked = false, answer = '' } = {},
): Uint8Array {
  const stream = (body: string, entries = '') =>
    `<< ${entries} /Length ${body.length} >>\nstream\n${body}\nendstream`;
  const drawn = (page: string | typeof SCAN) => {
    if (page === SCAN) return '612 0 0 792 0 0 cm /Scan Do';
    const lines = page.split('\n').map((line) => `(${line.replace(/[\\()]/g, '\\$&')}) '`);
    return `BT /Font 11 Tf 14 TL 72 740 Td ${lines.join(' ')} ET`;
  };
  const field = answer ? '5 0 R' : '';
  const objects = [
    `<< /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [${field}] >> >>`,
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, at) => `${6 + 2 * at} 0 R`).join(' ')}] >>`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>',
    stream(
      'scan',
      '/Subtype /Image /Width 2 /Height 2 /ColorSpace /DeviceGray /BitsPerComponent 8',
    ),
    `<< /Type /Annot /Subtype /Widget /FT /Tx /T (Claimant) /V (${answer}) /Rect [72 72 300 90] >>`,
    ...pages.flatMap((page, at) => [
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents ${7 + 2 * at} 0 R /Annots [${field}]
        /Resources << /Font << /Font 3 0 R >> /XObject << /Scan 4 0 R >> >> >>`,
      stream(drawn(page)),
    ]),
  ];
  let file = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [at, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  const hash = `<${'5a'.repeat(32)}>`;
  const lock = `/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${hash} /U ${hash} >>`;
  const trailer = `trailer\n<< /Root 1 0 R /Size ${objects.length + 1} ${isLocked ? lock : ''} >>`;
  return Buffer.from(`${file}${table}${trailer}\nstartxref\n${file.length}\n%%EOF\n`, 'latin1');
}

export function zip(files: Record<string, string | Uint8Array>): Uint8Array {
  const entries = Object.entries(files).map(([name, text]) => [name, Buffer.from(text)]);
  return zipSync(Object.fromEntries(entries), { level: 1 });
}

const escaped = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
const each = <T>(items: readonly T[], write: (item: T, at: number) => string) =>
  items.map(write).join('');

export function relations(type: string, targets: readonly string[]): string {
  const write = (target: string, at: number) =>
    `<Relationship Id="r${at}" Type="${RELATIONS}/${type}" Target="${target}"/>`;
  return `<Relationships xmlns="${OOXML}/package/2006/relationships">${each(targets, write)}</Relationships>`;
}

function office(main: string, type: string, files: Record<string, string>): Uint8Array {
  const override = `<Override PartName="/${main}" ContentType="application/vnd.openxmlformats-officedocument.${type}.main+xml"/>`;
  return zip({
    '[Content_Types].xml': `<Types xmlns="${OOXML}/package/2006/content-types">${override}</Types>`,
    '_rels/.rels': relations('officeDocument', [main]),
    ...files,
  });
}

/** A block is a paragraph, in which `# ` starts a heading and braces hold bold words, or a table's rows. */
export function docx(blocks: readonly (string | string[][])[]): Uint8Array {
  const run = (text: string, at: number) =>
    `<w:r>${at % 2 ? '<w:rPr><w:b/></w:rPr>' : ''}<w:t xml:space="preserve">${escaped(text)}</w:t></w:r>`;
  const paragraph = (text: string) =>
    text.startsWith('# ')
      ? `<w:p><w:pPr><w:outlineLvl w:val="0"/></w:pPr>${run(text.slice(2), 0)}</w:p>`
      : `<w:p>${each(text.split(/[{}]/), run)}</w:p>`;
  const row = (cells: string[]) =>
    `<w:tr>${each(cells, (it) => `<w:tc>${paragraph(it)}</w:tc>`)}</w:tr>`;
  const body = each(blocks, (block) =>
    typeof block === 'string' ? paragraph(block) : `<w:tbl>${each(block, row)}</w:tbl>`,
  );
  return office('word/document.xml', 'wordprocessingml.document', {
    'word/document.xml': `<w:document xmlns:w="${OOXML}/wordprocessingml/2006/main"><w:body>${body}</w:body></w:document>`,
  });
}

/** Each part is what its root element holds. The body is the part `document`. */
export function docxOf(parts: Record<string, string>): Uint8Array {
  const files = Object.entries(parts).map(([name, xml]) => {
    const root = { header: 'hdr', footer: 'ftr' }[name.slice(0, 6)] ?? name;
    return [
      `word/${name}.xml`,
      `<w:${root} xmlns:w="${OOXML}/wordprocessingml/2006/main">${xml}</w:${root}>`,
    ];
  });
  return office('word/document.xml', 'wordprocessingml.document', Object.fromEntries(files));
}

export function pptx(slides: readonly (readonly [title: string, text: string])[]): Uint8Array {
  const names = `xmlns:p="${OOXML}/presentationml/2006/main" xmlns:a="${OOXML}/drawingml/2006/main" xmlns:r="${RELATIONS}"`;
  const shape = (text: string, at: number) =>
    `<p:sp><p:nvSpPr><p:nvPr>${at ? '' : '<p:ph type="title"/>'}</p:nvPr></p:nvSpPr><p:txBody><a:p><a:r><a:t>${escaped(text)}</a:t></a:r></a:p></p:txBody></p:sp>`;
  const parts = slides.map((slide, at) => [
    `ppt/slides/slide${at}.xml`,
    `<p:sld ${names}><p:cSld><p:spTree>${each(slide, shape)}</p:spTree></p:cSld></p:sld>`,
  ]);
  const targets = slides.map((_, at) => `slides/slide${at}.xml`);
  return office('ppt/presentation.xml', 'presentationml.presentation', {
    'ppt/presentation.xml': `<p:presentation ${names}><p:sldIdLst>${each(slides, (_, at) => `<p:sldId id="${256 + at}" r:id="r${at}"/>`)}</p:sldIdLst></p:presentation>`,
    'ppt/_rels/presentation.xml.rels': relations('slide', targets),
    ...Object.fromEntries(parts),
  });
}

/** A number may come with its format: a code, or the id of one that is built in. */
type Cell = string | number | readonly [value: number, format: string | number];

/** A sheet is its rows, or `'chart'` for one that is only a chart. A row that starts with `hidden` is. */
export function xlsx(
  sheets: Record<string, readonly (readonly Cell[])[] | 'chart'>,
  { is1904 = false } = {},
): Uint8Array {
  const formats: (string | number)[] = [];
  const names = `xmlns="${OOXML}/spreadsheetml/2006/main" xmlns:r="${RELATIONS}"`;
  const cell = (value: Cell) => {
    if (typeof value === 'string') return `t="inlineStr"><is><t>${escaped(value)}</t></is>`;
    if (typeof value === 'number') return `><v>${value}</v>`;
    return `s="${formats.push(value[1])}"><v>${value[0]}</v>`;
  };
  const row = (cells: readonly Cell[], at: number) =>
    `<row r="${at + 1}" hidden="${Number(cells[0] === 'hidden')}">${each(cells, (value, column) => `<c r="${String.fromCharCode(65 + column)}${at + 1}" ${cell(value)}</c>`)}</row>`;
  const all = Object.values(sheets);
  const links = all.map(
    (rows, at) =>
      `<Relationship Id="r${at}" Type="${RELATIONS}/${rows === 'chart' ? 'chart' : 'work'}sheet" Target="sheet${at}.xml"/>`,
  );
  const parts = all.map((rows, at) => [
    `xl/sheet${at}.xml`,
    rows === 'chart'
      ? `<chartsheet ${names}/>`
      : `<worksheet ${names}><sheetData>${each(rows, row)}</sheetData></worksheet>`,
  ]);
  return office('xl/workbook.xml', 'spreadsheetml.sheet', {
    'xl/workbook.xml': `<workbook ${names}><workbookPr date1904="${Number(is1904)}"/><sheets>${each(Object.keys(sheets), (name, at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="r${at}"/>`)}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships xmlns="${OOXML}/package/2006/relationships">${links.join('')}<Relationship Id="s" Type="${RELATIONS}/styles" Target="styles.xml"/></Relationships>`,
    'xl/styles.xml': `<styleSheet ${names}><numFmts>${each(formats, (code, at) => `<numFmt numFmtId="${164 + at}" formatCode='${code}'/>`)}</numFmts><cellXfs><xf numFmtId="0"/>${each(formats, (code, at) => `<xf numFmtId="${typeof code === 'number' ? code : 164 + at}"/>`)}</cellXfs></styleSheet>`,
    ...Object.fromEntries(parts),
  });
}

export function openDocument(
  type: 'text' | 'spreadsheet',
  body: string,
  { isLocked = false, header = '' } = {},
) {
  const names = each(
    ['office', 'text', 'table', 'style', 'number'],
    (name) => ` xmlns:${name}="${ODF}:${name}:1.0"`,
  ).concat(' xmlns:dc="http://purl.org/dc/elements/1.1/"');
  const lock = isLocked ? '<manifest:encryption-data/>' : '';
  return zip({
    mimetype: `application/vnd.oasis.opendocument.${type}`,
    'META-INF/manifest.xml': `<manifest:manifest xmlns:manifest="${ODF}:manifest:1.0"><manifest:file-entry manifest:full-path="content.xml">${lock}</manifest:file-entry></manifest:manifest>`,
    'styles.xml': `<office:document-styles${names}><office:master-styles><style:master-page><style:header>${header}</style:header></style:master-page></office:master-styles></office:document-styles>`,
    'content.xml': `<office:document-content${names}><office:body><office:${type}>${body}</office:${type}></office:body></office:document-content>`,
  });
}

export function epub(html: string): Uint8Array {
  return zip({
    mimetype: 'application/epub+zip',
    'META-INF/container.xml':
      '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
    'book.opf':
      '<package xmlns="http://www.idpf.org/2007/opf"><manifest><item id="one" href="one.xhtml" media-type="application/xhtml+xml"/></manifest><spine><itemref idref="one"/></spine></package>',
    'one.xhtml': `<html xmlns="http://www.w3.org/1999/xhtml"><body>${html}</body></html>`,
  });
}
