import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { documents } from './index.ts';
import { source } from './source.fixture.ts';

const { TEST_VECTORS } = process.env;
const converter = documents();
const pathOf = (name) => join(TEST_VECTORS, 'documents', name);
const convert = (name) => converter.convert(source(name, readFileSync(pathOf(name))));
const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu);

describe.skipIf(!TEST_VECTORS)("markitdown's test files", () => {
  it('give at least 97% of the words of each expected text', async () => {
    const names = readdirSync(pathOf('expected_outputs'));
    expect(names).toHaveLength(4);
    for (const name of names) {
      const expected = wordsOf(readFileSync(pathOf(`expected_outputs/${name}`), 'utf8'));
      const ours = wordsOf((await convert(name.replace(/md$/, 'pdf'))).text);
      // A word that stands twice must be given twice.
      const found = expected.filter(
        (word) => ours.includes(word) && ours.splice(ours.indexOf(word), 1),
      );
      expect(found.length / expected.length, name).toBeGreaterThanOrEqual(0.97);
    }
  });

  it.each([
    ['test.docx', '\n# Abstract\n'],
    ['test.pptx', '| 7 | 8 | 9 | 1b92870d-e3b5-4e65-8153-919f4ff45592 | 11 | 12 |'],
    ['test.xlsx', '<!-- sheet 09060124-b5e7-4717-9d07-3c046eb -->\n| ColA | ColB |'],
    ['test.xls', '<!-- sheet Sheet1 -->\n| Alpha | Beta |'],
    ['test.epub', 'This is a test paragraph'],
    ['test_blog.html', '\n# Does Model and Inference Parameter Matter'],
    ['test_notebook.ipynb', '```python\nprint("markitdown")'],
  ])('include %s', async (name, part) => {
    expect((await convert(name)).text).toContain(part);
  });

  it('include a scan', async () => {
    const { problem } = await convert('MEDRPT-2024-PAT-3847_medical_report_scan.pdf');
    expect(problem).toContain('is a scan');
  });
});
