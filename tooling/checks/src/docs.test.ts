import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { filesUnder, ROOT } from './workspace.ts';

const pages = filesUnder(ROOT, /\.md$/).map((path) => ({ path, text: readFileSync(path, 'utf8') }));

function anchorsOf(path) {
  const headings = readFileSync(path, 'utf8').matchAll(/^#+ (.*)$/gm);
  return [...headings].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w\- ]/g, '')
      .replaceAll(' ', '-'),
  );
}

test('every relative link leads somewhere', () => {
  const broken = pages.flatMap(({ path, text }) =>
    [...text.replace(/```.*?```|`.*?`/gs, '').matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g)]
      .filter(([, file, anchor]) => {
        const target = file ? join(dirname(path), file) : path;
        return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${relative(ROOT, path)}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test('the README lists every page of the manual', () => {
  const readme = readFileSync(join(ROOT, 'README.md'), 'utf8');
  const manual = filesUnder(join(ROOT, 'docs'), /\.md$/).map((path) =>
    relative(ROOT, path).replaceAll('\\', '/'),
  );
  expect(manual.filter((page) => !readme.includes(`(${page})`))).toEqual([]);
});
