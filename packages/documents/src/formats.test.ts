import { once } from 'node:events';
import { createServer } from 'node:http';
import { writeXlsx } from 'hucre';
import { describe, expect, it } from 'vitest';
import { BIFF, doc, xls, xlsb } from './binary.fixture.ts';
import {
  docx,
  docxOf,
  epub,
  openDocument,
  pdf,
  pptx,
  SCAN,
  xlsx,
  zip,
} from './documents.fixture.ts';
import { documents } from './index.ts';
import { source } from './source.fixture.ts';

const converter = documents();
const convert = (name, content) => converter.convert(source(name, content));
const textOf = async (name, content) => (await convert(name, content)).text;

describe('a PDF', () => {
  it('has its pages marked, blank ones too', async () => {
    expect(await convert('a.pdf', pdf(['Claim SF-1008 is open.', '', 'Café closed.']))).toEqual({
      text: '<!-- page 1 -->\nClaim SF-1008 is open.\n\n<!-- page 2 -->\n\n<!-- page 3 -->\nCafé closed.',
    });
  });

  it('is whole past a thousand pages, and keeps a line that each of them has', async () => {
    const text = await textOf('a.pdf', pdf(Array.from({ length: 1010 }, () => 'Case 77')));
    expect(text.match(/Case 77/g)).toHaveLength(1010);
    expect(text).toContain('<!-- page 1010 -->');
  });

  it('names its scanned pages, and gives the rest', async () => {
    const { text, isPartial } = await convert('a.pdf', pdf([SCAN, 'Typed.', SCAN, SCAN]));
    expect(isPartial).toBe(true);
    expect(text).toMatch(/^<!-- pages scanned and not read: 1, 3-4 -->\n/);
    expect(text).toContain('<!-- page 2 -->\nTyped.\n\n<!-- page 3, scanned and not read -->');
  });

  it('gives what was typed into its form', async () => {
    expect(await textOf('a.pdf', pdf(['Name:'], { answer: 'Ines' }))).toContain('- Claimant: Ines');
  });
});

describe('a workbook', () => {
  const inEachKind = (value, format, is1904) =>
    Promise.all(
      [
        textOf('a.xlsx', xlsx({ One: [[[value, format]]] }, { is1904 })),
        textOf('a.xls', xls(value, format, { is1904 })),
        textOf('a.xlsb', xlsb(value, format, { is1904 })),
      ].map(async (text) => (await text).split('\n')[1]),
    );

  it('is a table for each sheet, with dates, durations and filtered rows', async () => {
    const rows = [
      ['Item', 'Sum'],
      ['a|b\nc', 0.1 + 0.2, [46096, 'm/d/yy']],
      [],
      ['hidden', [26.5 / 24, '[h]:mm'], [9 / 24, 'h:mm']],
    ];
    expect((await textOf('a.xlsx', xlsx({ Q3_costs: rows }))).split('\n')).toEqual([
      '<!-- sheet Q3_costs -->',
      '| Item | Sum | |',
      '| --- | --- | --- |',
      '| a\\|b c | 0.3 | 2026-03-15 |',
      '| hidden | 26:30:00 | 09:00:00 |',
    ]);
  });

  it.each([
    [0.15, '0%', '15%'],
    [0.07123, '0.0%;[Red]-0.0%', '7.123%'],
    [15, '0"%"', '15'],
    [2134, '00000', '02134'],
    [1234.56, '[$₪-40D] #,##0.00', '1234.56'],
    [0.5625, 'h:mm AM/PM', '13:30:00'],
    [45000.5, '[$S/.-280A] #,##0.00', '45000.5'],
    [5, '0 "days"', '5'],
    [5, 'Standard', '5'],
    [3e6, 'yyyy-mm-dd', '3000000'],
    [90.25 / 86_400, 'mm:ss.00', '00:01:30.25'],
    [60.5, '[h]:mm:ss', '1452:00:00'],
    [2000 / 24, '[h]:mm', '2000:00:00'],
    [-1 / 24, '[h]:mm', '-01:00:00'],
  ])('gives %s in the format %s as %s, from either first year', async (value, format, shown) => {
    for (const is1904 of [false, true])
      expect(await inEachKind(value, format, is1904)).toEqual(Array(3).fill(`| ${shown} |`));
  });

  it.each([
    [46096.5, 'yyyy-mm-ddThh:mm', false, '2026-03-15 12:00:00'],
    [44634, 'd mmm', true, '2026-03-15'],
    [15, 'd mmm', false, '1900-01-15'],
    [46096, 14, false, '2026-03-15'],
    [46096, 31, false, '2026-03-15'],
    [0.15, 9, false, '15%'],
    [100, 46, false, '2400:00:00'],
  ])('gives %s in the format %s, from 1904: %s, as %s', async (value, format, is1904, shown) => {
    expect(await inEachKind(value, format, is1904)).toEqual(Array(3).fill(`| ${shown} |`));
  });

  it("gives the text of a shared formula in XLS, and not a chart's copy of its data", async () => {
    const records = [...BIFF.sharedFormula(1, 'Paid'), ...BIFF.chart(99)];
    expect(await textOf('a.xls', xls(7, 0, { records }))).toContain('| 7 | Paid |');
  });

  it('gives the grouped and repeating rows of OpenDocument', async () => {
    const row = (text) =>
      `<table:table-row><table:table-cell><text:p>${text}</text:p></table:table-cell></table:table-row>`;
    const rows = `<table:table-header-rows>${row('a')}</table:table-header-rows><table:table-row-group>${row('b')}</table:table-row-group>${row('c')}`;
    const bytes = openDocument(
      'spreadsheet',
      `<table:table table:name="One">${rows}</table:table>`,
    );
    expect(await textOf('a.ods', bytes)).toContain('| a |\n| --- |\n| b |\n| c |');
  });

  it('gives the times and percentages of OpenDocument', async () => {
    const cells = [
      'office:value-type="time" office:time-value="PT09H30M00S"',
      'office:value-type="percentage" office:value="0.15"',
      'office:value-type="date" office:date-value="1850-03-04"',
    ].map((cell) => `<table:table-cell ${cell}/>`);
    const table = `<table:table table:name="One"><table:table-row>${cells.join('')}</table:table-row></table:table>`;
    expect(await textOf('a.ods', openDocument('spreadsheet', table))).toContain(
      '<!-- sheet One -->\n| 09:30:00 | 15% | 1850-03-04 |',
    );
  });

  it('gives its text boxes', async () => {
    const textBoxes = [{ text: 'Unaudited', anchor: { from: { row: 2, col: 0 } } }];
    const bytes = await writeXlsx({ sheets: [{ name: 'One', rows: [['x']], textBoxes }] });
    expect(await textOf('a.xlsx', bytes)).toMatch(/\| x \|.*\n\nUnaudited$/s);
  });

  it('may have a chart on a sheet of its own', async () => {
    const text = await textOf('a.xlsx', xlsx({ One: [['x']], Plot: 'chart', Two: [['y']] }));
    expect(text).toMatch(/<!-- sheet One -->\n.*\| x \|.*<!-- sheet Two -->\n.*\| y \|/s);
  });
});

describe('a Word document', () => {
  const p = (run) => `<w:p><w:r>${run}</w:r></w:p>`;
  const body = (run) => `<w:body>${p(run)}</w:body>`;
  const hyphenated = (start, end) => `<w:t>${start}</w:t><w:noBreakHyphen/><w:t>${end}</w:t>`;
  const header = p(
    `${hyphenated('HD', 7)}<w:tab/><w:t>R&amp;D</w:t><w:instrText>PAGE</w:instrText>`,
  );
  const files = {
    docx: docxOf({
      document: body(`${hyphenated('SF', 1008)}<w:t xml:space="preserve"> is open</w:t>`),
      header1: header,
      header2: header,
      footer1: p('<w:t>Draft</w:t>'),
      comments: `<w:comment w:author="Ines">${p('<w:delText>No</w:delText><w:t>Ask legal</w:t>')}</w:comment>`,
    }),
    odt: openDocument(
      'text',
      '<text:p>SF\u20111008 is <office:annotation><dc:creator>Ines</dc:creator><dc:date>2026-01-02</dc:date><text:p>Ask legal</text:p></office:annotation>open</text:p>',
      { header: '<text:p>HD\u20117<text:tab/>R&amp;D</text:p><text:p>Draft</text:p>' },
    ),
    rtf: String.raw`{\rtf1 {\header HD\_7 R&D\par Draft\par}SF\_1008 is {\*\annotation Ines: Ask legal}open\par}`,
    doc: doc([
      'SF\x1e1008 is \x05open\r',
      '',
      'HD\x1e7\tR&D\r\rDraft\r',
      '',
      '\x05Ines: Ask legal\r',
    ]),
  };

  it.each(Object.keys(files))('gives headers, footers, comments and hyphens: %s', async (kind) => {
    expect(await convert(`a.${kind}`, files[kind])).toEqual({
      text: 'SF-1008 is open\n\n# Headers and footers\n\n- HD-7 R&D\n- Draft\n\n# Comments\n\n- Ines: Ask legal',
    });
  });

  it('shows where a symbol stands, and keeps a word that has its reading above it', async () => {
    const ruby =
      '<w:ruby><w:rt><w:r><w:t>とう</w:t></w:r></w:rt><w:rubyBase><w:r><w:t>東</w:t></w:r></w:rubyBase></w:ruby>';
    const document = body(`<w:t>5</w:t><w:sym w:font="Symbol" w:char="F06D"/><w:t>g</w:t>${ruby}`);
    expect(await textOf('a.docx', docxOf({ document }))).toBe('5[symbol]g東');
  });

  it('gives its body if a header is damaged, and says so', async () => {
    const bytes = docxOf({ document: body('<w:t>Terms</w:t>'), header1: '<w:p><' });
    expect(await textOf('a.docx', bytes)).toMatch(/^Terms\n\n\[The file is damaged/);
  });
});

it.each([
  [
    'a.docx',
    docx([
      '# Terms',
      [
        ['Part', 'Cost'],
        ['Door', '300'],
      ],
    ]),
    /^# Terms\n.*\| Door \| 300 \|$/s,
  ],
  [
    'a.pptx',
    pptx([
      ['Plan', 'Ship in May'],
      ['Risks', 'Rain'],
    ]),
    /^## Plan\n+Ship in May\n+## Risks\n+Rain$/,
  ],
  ['a.odt', openDocument('text', '<text:h text:outline-level="2">Terms</text:h>'), /^## Terms$/],
  [
    'a.ods',
    openDocument(
      'spreadsheet',
      '<table:table table:name="Stock"><table:table-row><table:table-cell office:value-type="string"><text:p>Bolt</text:p></table:table-cell></table:table-row></table:table>',
    ),
    /^<!-- sheet Stock -->\n\| Bolt \|/,
  ],
  ['a.epub', epub('<h1>One</h1><p>It <i>began</i> here.</p>'), /^# One\n\nIt began here\.$/],
  ['rtf-in-disguise.DOC', '{\\rtf1 Dear all}', /^Dear all$/],
  [
    'sloppy.html',
    '<H1>Hi</H1><p>One <em>two</em><table><tr><td>a<td>b<tr><td>c<td>d',
    /^# Hi\n\nOne two\n\n\| a \| b \|\n.*\| c \| d \|$/s,
  ],
  ['old.html', Buffer.from('<meta charset="windows-1252"><p>Caf\xe9 \x805', 'latin1'), /^Café €5$/],
  ['hyphen.html', '<p>SF&#8209;1008', /^SF-1008$/],
  [
    'spaces.html',
    '<p><span>a</span><span class="x"> </span>b<font><span>\n</span></font>c<span> <b>d</b></span>',
    /^a b c d$/,
  ],
  [
    'hidden.html',
    '<div style="DISPLAY: none"><p>a<b>b</b></div><p style="position:absolute">c',
    /^c$/,
  ],
  ['resaved.html', '<meta charset="windows-1252"><p>Café', /^Café$/],
  ['wide.html', Buffer.from('\ufeff<p>Café', 'utf16le'), /^Café$/],
  ['empty.docx', '', /^$/],
])('converts %s', async (name, content, expected) => {
  expect(await textOf(name, content)).toMatch(expected);
});

it.each([
  ['a.pdf', (words) => pdf([words])],
  ['a.docx', (words) => docx([words])],
  ['a.xlsx', (words) => xlsx({ One: [[words]] })],
  ['a.html', (words) => words.replace('&', '&amp;').replace('<', '&lt;')],
])('keeps the words of %s as a search would spell them', async (name, make) => {
  const words = 'claim_id _x_ 2*3*4 *a* **** 1234 [a] <b> C:\\dir\\_f R&D $5 to $6 ~3 `q` #7';
  expect(await textOf(name, make(words))).toContain(words);
});

it('leaves nothing inside a phrase that a reader does not see', async () => {
  const text = await textOf('a.docx', docx(['the {net}\u00a0sum is \ufb01\u00adnal, cafe\u0301']));
  expect(text).toBe('the net sum is final, café');
});

it('lets no line of a document pass for a mark', async () => {
  expect(await textOf('a.docx', docx(['One', '<!-- page 9 -->']))).not.toMatch(/^<!--/m);
});

it("gives a notebook's cells and text outputs, and names its images", async () => {
  const notebook = {
    nbformat: 4,
    metadata: { language_info: { name: 'python' } },
    cells: [
      {
        cell_type: 'markdown',
        source: ['# Fit\r\n', '![plot](data:image/png;base64,iVBORw0KGgo=)'],
      },
      {
        cell_type: 'code',
        source: 'x = a **b** 2',
        outputs: [
          { text: ['\u001b[31mslow\u001b[0m\n'] },
          { data: { 'image/png': 'iVBORw0KGgo=', 'text/plain': '<Figure>' } },
          { data: { 'text/html': '<b>R2</b> is 0.9', 'text/plain': '<HTML object>' } },
          { ename: 'KeyError', evalue: 'y', traceback: ['long'] },
        ],
      },
    ],
  };
  const outputs = (...texts) => texts.map((text) => `\`\`\`output\n${text}\n\`\`\``).join('\n');
  expect(await textOf('a.ipynb', `\ufeff${JSON.stringify(notebook)}`)).toBe(
    [
      '<!-- cell 1 -->\n# Fit\n![plot](embedded:image/png)\n',
      '<!-- cell 2 -->\n```python\nx = a **b** 2\n```',
      outputs('slow', '<Figure>'),
      '[Image: image/png]',
      outputs('R2 is 0.9', 'KeyError: y'),
    ].join('\n'),
  );
});

it('runs no script, and fetches nothing', async () => {
  const asked = [];
  const server = createServer((request, response) => response.end(String(asked.push(request.url))));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const html = `<link rel="stylesheet" href="${url}/a"/><script>fetch('${url}/b')</script><p>Hi</p><img src="${url}/c"/>`;
  for (const text of [await textOf('a.html', html), await textOf('a.epub', epub(html))]) {
    expect(text).toContain('Hi');
    expect(text).not.toContain('fetch');
  }
  await fetch(`${url}/last`);
  server.close();
  expect(asked).toEqual(['/last']);
});

it.each([
  ['scan.pdf', pdf([SCAN, SCAN]), /is a scan/],
  ['blank.pdf', pdf(['']), /pages have no text/],
  ['locked.pdf', pdf(['Secret'], { isLocked: true }), /locked with a password/],
  ['locked.odt', openDocument('text', '', { isLocked: true }), /locked with a password/],
  ['torn.pdf', pdf(['Text']).subarray(0, 60), /is broken/],
  ['torn.docx', docx(['Text']).subarray(0, 200), /is broken/],
  ['torn.xlsx', xlsx({ One: [[1]] }).subarray(0, 200), /is broken/],
  ['torn.ipynb', '{"cells": [', /is broken/],
  ['other.ipynb', '{"cells": 3}', /is broken/],
  ['old.ipynb', '{"nbformat": 3}', /older than version 4/],
  ['deep.odt', openDocument('text', `${'<text:span>'.repeat(9999)}`), /nested too deeply/],
  ['files.zip', zip({ 'a.txt': 'Text' }), /is a zip archive/],
])('says what is wrong with %s', async (name, content, problem) => {
  expect(await convert(name, content)).toEqual({ problem: expect.stringMatching(problem) });
});

it.each([
  [{ uri: 'file:///A.PDF' }, true],
  [{ uri: 'C# notes.ipynb', mimeType: 'text/plain' }, true],
  [{ uri: 's3://bucket/a.docx?version=2', mimeType: 'application/octet-stream' }, true],
  [{ uri: 'mail://7', mimeType: 'Text/HTML; charset=utf-8' }, true],
  [{ uri: 'file:///a.pdf.txt', mimeType: 'text/plain' }, false],
  [{ uri: 'file:///a.pdf', mimeType: 'text/markdown' }, false],
])('accepts %o: %s', (resource, expected) => {
  expect(converter.accepts(resource)).toBe(expected);
});

it('leaves HTML alone when asked', () => {
  expect(documents({ html: 'source' }).accepts({ uri: 'a.html' })).toBe(false);
});

it.each([
  { html: 'markdown' },
  { cachedir: 'x' },
  { cacheDir: '' },
  { timeoutMs: 0 },
  { maxMemory: '1g' },
])('refuses the options %o', (options) =>
  expect(() => documents(options)).toThrow(Object.keys(options)[0]),
);
