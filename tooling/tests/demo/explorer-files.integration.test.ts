import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { makeFolder, startHttp } from '../../../apps/cli/src/command.fixture.ts';
import { pdf } from '../../../packages/documents/src/documents.fixture.ts';
import { closeBrowser, explore, newServer, serve } from './browser.fixture.ts';

afterAll(closeBrowser);

const numbered = (count, tail = '') =>
  Array.from({ length: count }, (_, index) => `line ${index + 1}${tail}\n`).join('');

/** The page of the command, on a folder of these files. */
async function exploreFolder(files, place = '') {
  const root = makeFolder(files);
  const served = await startHttp(root, ['--no-cache']);
  return { root, served, ...(await explore(new URL(`/${place}`, served.url))) };
}

/** Waits for a few frames, in which blocks that have come into view are laid out. */
async function settle(page) {
  for (let frame = 0; frame < 4; frame++)
    await page.evaluate(() => new Promise(requestAnimationFrame));
}

async function expectInView(locator) {
  await locator.waitFor();
  await settle(locator.page());
  const { y } = await locator.boundingBox();
  expect(y).toBeGreaterThan(50);
  expect(y).toBeLessThan(720);
}

test('a suggestion opens its file, whatever is in its name', async () => {
  const names = ['C# notes.txt', 'what?.txt', '100%.txt', 'a%20b,c.txt', 'a b,c.txt'];
  const files = Object.fromEntries(names.map((name) => [name, `Text of ${name}`]));
  const { page, field, shows } = await exploreFolder(files, '#template=file:///{%2Bpath}');
  await field('path').focus();
  await page.locator('option[value*=what]').waitFor({ state: 'attached' });
  const suggestions = await page
    .locator('datalist option')
    .evaluateAll((all) => all.map(({ value }) => value));

  const opened = [];
  for (const suggestion of suggestions) {
    await field('path').fill(suggestion);
    await field('path').press('Enter');
    await shows('Text of');
    opened.push(await page.locator('#contents pre').textContent());
  }
  expect(opened.sort()).toEqual(Object.values(files).sort());
});

test('a URI can be edited, and its link holds over a reload', async () => {
  const files = { 'a.txt': 'First', 'é & 100%.txt': 'Second' };
  const { page, entry, shows } = await exploreFolder(files, '#uri=file:///a.txt');
  await shows('First');
  await page.getByLabel('URI').fill('file:///é & 100%25.txt');
  await page.keyboard.press('Enter');
  await shows('Second');
  await page.reload();
  await shows('Second');
  await entry('é & 100%.txt').check();
  await page.reload();
  await page.locator('label:has(:checked)', { hasText: '100%' }).waitFor();
});

test.each([
  ['over 7 MiB', `${numbered(700_000)}a needle\nend\n`, 700_001],
  ['in UTF-16', Buffer.from(`\uFEFF${numbered(300)}é needle\n`, 'utf16le'), 301],
  [
    'of very long lines',
    `${numbered(30, ' x'.repeat(20_000))}${'y '.repeat(50_000)}needle z\n`,
    31,
  ],
])('a hit in a file %s opens at its line, with the match in view', async (_name, content, line) => {
  const { page, search, shows } = await exploreFolder({ 'logs/app.log': content });
  await search('needle');
  await page.locator('.hit').click();

  await expectInView(page.locator('mark b'));
  expect(await page.locator('mark b').textContent()).toBe('needle');
  expect(await page.locator('mark').getAttribute('data-line')).toBe(`${line}`);
  await expectInView(page.locator('figcaption', { hasText: 'logs/app.log' }));

  await page.goto(page.url().replace(/#.*/, '#uri=file:///logs/app.log'));
  await shows(/^line 1\b/);
});

test('a document shows the model’s text, when it is opened and at a hit', async () => {
  const { page, entry, search, shows } = await exploreFolder({
    'claim.pdf': pdf(['Dear Ana', 'Your claim 4471 is paid']),
    'page.html': '<h1>Prices</h1>',
  });
  await entry('claim.pdf').check();
  await shows('Dear Ana');
  await search('4471');
  await page.locator('.hit').click();
  expect(await page.locator('mark').textContent()).toContain('Your claim 4471');

  await entry('page.html').check();
  await shows('# Prices');
  await page.getByRole('link', { name: 'As it is stored' }).click();
  await shows('<h1>Prices</h1>');
});

test('the model’s text goes on, and back', async () => {
  const { page, button, shows } = await exploreFolder(
    { log: numbered(9000) },
    '#line=500&uri=file:///log',
  );
  await expectInView(page.locator('mark'));
  await button('More lines').click();
  await shows('line 5000');
  expect(await page.locator('[data-line="5000"]').textContent()).toBe('line 5000\n');
  await page.getByRole('link', { name: 'Earlier lines' }).click();
  await page.locator('[data-line="380"]').waitFor();
});

test.each([
  ['as it is stored', '#uri=file:///log', 2000],
  ['as a model reads it', '#from=1&uri=file:///log', 25],
])(
  'a file of long lines, %s, stays in place when it is appended to',
  async (_name, place, count) => {
    const text = numbered(count, ' word'.repeat(200));
    const { root, page, toggle, sees, shows } = await exploreFolder({ log: text }, place);
    await shows('line 1 word');
    await toggle.check();
    await sees('Waiting for a change');
    const inMiddle = () =>
      page.evaluate(() => {
        const { startContainer, startOffset } = document.caretRangeFromPoint(800, 400);
        return [startContainer.textContent.slice(0, 10), startOffset];
      });
    for (const top of [count * 60, count * 100]) {
      await page.locator('main').evaluate((main, top) => main.scrollTo({ top }), top);
      await settle(page);
    }
    const before = await inMiddle();
    expect(before[0]).toMatch(/^line \d\d/);

    appendFileSync(join(root, 'log'), 'the new end\n');
    await page.getByText('the new end').waitFor({ state: 'attached' });
    await settle(page);
    expect(await inMiddle()).toEqual(before);
  },
);

test('Back from a late hit returns to it', async () => {
  const { page, search, button } = await exploreFolder({ log: numbered(3000) });
  await search('line');
  await page.locator('.hit').first().waitFor();
  const onFirstPage = await page.locator('.hit').count();
  await button('More results').click();
  const late = page.locator('.hit').nth(onFirstPage + 5);
  await late.scrollIntoViewIfNeeded();
  const before = await late.boundingBox();
  await late.click();
  await page.locator('mark').waitFor();

  await page.goBack();
  await late.waitFor();
  expect(await late.boundingBox()).toEqual(before);
});

test('a search gives lines with those around them, files, or ranked passages', async () => {
  const { page, search, sees } = await exploreFolder({
    'a.md': 'one\ntwo teas\nthree\nteas again\n',
    'b.md': '# Brewing\nSteep green teas briefly.\n',
  });
  const rows = () => page.locator('#hits :is(h3, .hit, .around)').allTextContents();
  await page.getByLabel('Lines around a hit').fill('1');
  await search('teas');
  await sees('three');
  expect(await rows()).toEqual([
    ...['file:///a.md', '1one', '2two teas', '3three', '4teas again'],
    ...['file:///b.md', '1# Brewing', '2Steep green teas briefly.'],
  ]);

  await page.getByLabel('Mode').selectOption('files');
  await sees('3 hits in 2 resources');
  expect(await rows()).toEqual(['file:///a.md', '2', 'file:///b.md', '1']);

  await page.getByRole('searchbox').fill('steeping a green tea');
  await page.getByLabel('Mode').selectOption('ranked');
  await page.reload();
  await page.locator('.hit').first().click();
  expect(await page.locator('figure:has(mark)').textContent()).toContain('Steep green');
});

test('the overview has the instructions, and the list as a model gets it', async () => {
  const { page, sees } = await exploreFolder({ 'notes/tea.md': '' }, '#about');
  await sees('It is read-only');
  await page.getByText('The list, as a model gets it').click();
  expect(await page.locator('details pre').textContent()).toMatch(/notes\/\s*tea\.md/);
});

test('a search made while the server is down is made again when it is back', async () => {
  const { root, served, page, search, sees } = await exploreFolder({ 'a.md': 'a needle' });
  await page.getByRole('searchbox').waitFor();
  served.child.kill('SIGKILL');
  await served.exited;
  await search('needle');
  await page.locator('#hits .error').waitFor();

  await startHttp(root, ['--http', served.url.port]);
  await sees('a needle');
  expect(await page.locator('#hits .error').count()).toBe(0);
});

test('a question that is answered after a restart is asked again', async () => {
  const asking = (message) =>
    newServer().resource('x://ask', {
      name: message,
      read: async (_params, { elicit }) => {
        const requestedSchema = { type: 'object', properties: {} };
        await elicit('first', { message: 'Ready?', requestedSchema });
        return `Action: ${(await elicit('second', { message, requestedSchema })).action}`;
      },
    });
  const first = asking('Sure?');
  const url = await serve(first);
  const { entry, button, shows } = await explore(`${url}#uri=x://ask`);
  await button('Accept').click();
  await shows('Sure?');
  await first.close();
  await serve(asking('Really?'), { port: Number(new URL(url).port) });
  await entry('Really?').waitFor();

  await button('Accept').click();
  await shows('Ready?');
  await button('Accept').click();
  await shows('Really?');
  await button('Accept').click();
  await shows('Action: accept');
});
