import { afterAll, beforeAll, expect, test } from 'vitest';
import { listening, makeFolder, start } from '../../../apps/cli/src/command.fixture.ts';
import { PostgresServer } from '../postgres/postgres-server.fixture.ts';
import { closeBrowser, explore } from './browser.fixture.ts';

let database: PostgresServer;
beforeAll(async () => {
  database = await PostgresServer.start();
  await database.psql(`
    create table orders (id int primary key, status text, total int, data jsonb);
    insert into orders
      select n, case when n % 2 = 0 then 'open' else 'paid' end, 25 * n / 10, '{"n": 12345678901234567890}'
      from generate_series(1, 80) n;
    create table firms (code text primary key, name text);
    insert into firms values ('A/1', 'R&D'), ('B,2', 'Smith & Sons'), ('50%25', '<b>Half</b>');
    checkpoint;`);
});
afterAll(() => Promise.all([closeBrowser(), database?.stop()]));

const serveDatabase = async (...args) =>
  (await listening(start(['serve', ...args, '--postgres', database.url, '--http', '0']).child)).url;

const exploreDatabase = async (place = '') => explore(new URL(`/${place}`, await serveDatabase()));

async function firstColumn(page) {
  await page.getByRole('table').waitFor();
  return page.locator('td:first-child').allTextContents();
}

test('filters may name a column twice, and hold an & or its escape', async () => {
  const { page, field } = await exploreDatabase();
  await page.locator('input[value*="filters"]').check();
  const filter = async (table, filters) => {
    await field('table').fill(table);
    await field('filters').fill(filters);
    await field('filters').press('Enter');
    return firstColumn(page);
  };

  expect(await filter('orders', 'total=gte.100&total=lte.110')).toEqual([
    '40',
    '41',
    '42',
    '43',
    '44',
  ]);
  expect(await filter('firms', 'name=R&D')).toEqual(['A/1']);
  expect(await filter('firms', 'name=R%26D&code=A/1')).toEqual(['A/1']);
  expect(await filter('firms', 'name=Smith & Sons&code=neq.x')).toEqual(['B,2']);
});

test('a key may be written as it is, or escaped', async () => {
  const { page, field, shows } = await exploreDatabase();
  await page.locator('input[value*="{key"]').check();
  await field('table').fill('firms');
  for (const [key, name] of [
    ['A%2F1', 'R&D'],
    ['B,2', 'Smith & Sons'],
    ['A/1', 'R&D'],
  ]) {
    await field('key').fill(key);
    await field('key').press('Enter');
    await shows(name);
  }
});

test('an address with several filters is taken whole', async () => {
  const whole = 'db://tables/orders/rows?status=open&total=gt.190';
  const { page, uri } = await exploreDatabase(`#uri=${whole}`);
  expect(await firstColumn(page)).toEqual(['78', '80']);
  expect(await uri()).toBe(whole);
});

test('links lead from a table to its rows, to the second page and to one row', async () => {
  const { page, entry, uri, shows } = await exploreDatabase();
  const follow = (name) => page.getByRole('link', { name, exact: true }).click();
  await entry('db://tables/orders').check();
  await follow('"db://tables/orders/rows"');
  expect(await firstColumn(page)).toHaveLength(50);
  expect(await page.locator('td:last-child').first().textContent()).toContain(
    '12345678901234567890',
  );

  await follow('Next page');
  await shows('30 rows');
  expect(await page.locator('#name').textContent()).toBe('orders/rows');
  await follow('77');
  await shows('"paid"');
  expect(await uri()).toBe('db://tables/orders/rows/77');

  for (const [code, name] of [
    ['A/1', 'R&D'],
    ['50%25', '<b>Half</b>'],
  ]) {
    await page.goto(page.url().replace(/#.*/, '#uri=db://tables/firms/rows'));
    await follow(code);
    await shows(`"${name}"`);
  }
});

test('the box for SQL shows rows with every digit, and says why it refuses', async () => {
  const { page, button, sees } = await exploreDatabase();
  const query = async (sql) => {
    await page.getByLabel('Statement').fill(sql);
    await button('Run').click();
  };
  await page.getByRole('link', { name: 'SQL' }).click();
  await query('select status, count(*) as n from orders group by 1 order by 1');
  expect(await firstColumn(page)).toEqual(['open', 'paid']);
  expect(await page.locator('th').allTextContents()).toEqual(['status', 'n']);
  await query('select data, null as nothing from orders limit 1');
  await sees('12345678901234567890');

  await query('delete from orders');
  expect(await page.locator('#sql-result .error').textContent()).toMatch(/select/i);
  await page.reload();
  await page.getByRole('link', { name: 'SQL' }).waitFor();
  expect(await page.getByLabel('Statement').inputValue()).toBe('delete from orders');
  expect(await page.locator('#sql-result *').count()).toBe(0);
});

test('a search made while the database is down is made again when it is up', async () => {
  const { page, search } = await explore(new URL('/', await serveDatabase(makeFolder())));
  await page.getByRole('searchbox').waitFor();
  await database.kill();
  await search('firms');
  await page.locator('#hits .error').waitFor();
  await database.revive();
  await page.locator('.hit').first().waitFor();
  expect(await page.locator('#hits .error').count()).toBe(0);
});

test('a page that is loaded while the database is down shows the tables when it is up', async () => {
  const url = await serveDatabase();
  await database.kill();
  const { page, entry, shows } = await explore(new URL('/#uri=db://tables/firms/rows', url));
  await shows('not available');

  await database.revive();
  await entry('db://tables/orders').waitFor();
  await shows('3 rows');
  expect(await page.locator('.error:visible').count()).toBe(0);
});

test('a database that is down at the start is served beside the folder when it comes', async () => {
  await database.kill();
  const { page, entry, sees } = await explore(new URL('/', await serveDatabase(makeFolder())));
  await entry('a.md').waitFor();
  await sees('Could not be listed: postgres');
  await database.revive();
  await entry('db://tables/orders').waitFor();
  await page.getByRole('link', { name: 'SQL' }).waitFor();
  await page.locator('#list-end:not(.error)').waitFor();
});
