import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { launchChromium } from './browser.fixture.ts';
import { connect, MODERN } from './clients.fixture.ts';
import { startDemo } from './demo.fixture.ts';

let browser: Browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

/** Opens the page. The test fails on any uncaught error, and any breach of the security policy. */
async function explore(url: URL | string) {
  const page = await browser.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  await page.exposeFunction('reportBreach', (breach) => faults.push(breach));
  await page.addInitScript(() => {
    addEventListener('securitypolicyviolation', (event) => reportBreach(event.violatedDirective));
  });
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(String(url));

  const contents = page.getByRole('region', { name: 'Contents' });
  return {
    page,
    contents,
    entry: (name) => page.getByRole('radio', { name }),
    field: (name) => page.getByRole('combobox', { name }),
    toggle: page.getByRole('switch', { name: 'Subscribe' }),
    uri: () => page.getByLabel('URI').textContent(),
    sees: (text) => page.getByText(text).waitFor(),
    shows: (text) => contents.getByText(text).waitFor(),
  };
}

const exploreDemo = async () => {
  const demo = await startDemo();
  return { demo, ...(await explore(demo.page)) };
};

test('lists the templates and every page of resources, beside a welcome', async () => {
  const { page, entry, sees } = await exploreDemo();

  await entry('db://orders/30').waitFor();
  await sees('Connected over WebSocket');
  await sees('Choose a template or a resource');
  expect(await page.getByRole('group', { name: 'Templates' }).getByRole('radio').count()).toBe(7);
});

test('builds a form from a template, completes it, and shows the URI as it is expanded', async () => {
  const { page, contents, entry, field, uri, shows } = await exploreDemo();
  await entry('Order search').check();
  await shows('Fill in the variables');
  expect(await uri()).toBe('db://orders');

  await field('status').fill('p');
  await page
    .locator('#suggestions-status option[value=packed]:only-child')
    .waitFor({ state: 'attached' });
  await field('limit').fill('1 é');
  expect(await uri()).toBe('db://orders?status=p&limit=1%20%C3%A9');

  await field('status').fill('packed');
  await field('limit').fill('1');
  await page.getByRole('button', { name: 'Read' }).click();
  expect(await contents.locator('pre').textContent()).toBe(
    JSON.stringify([{ id: 29, tea: 'Assam', grams: 100, status: 'packed' }], null, 2),
  );
});

test('shows an image, and the progress of a slow read', async () => {
  const { page, contents, entry, shows } = await exploreDemo();
  await entry('mcp://images/logo').check();
  const width = await contents
    .getByRole('img')
    .evaluate((image) => image.decode().then(() => image.naturalWidth));
  expect(width).toBe(128);

  // The bar is soon gone, so the page itself looks out for it.
  const bars = await page.evaluateHandle(() => {
    const seen = [];
    new MutationObserver(() => {
      const bar = document.querySelector('progress');
      if (bar) seen.push(`${bar.value}/${bar.max}`);
    }).observe(document.body, { childList: true, subtree: true });
    return seen;
  });
  await entry('Order report').check();
  await shows('shipped: 2550 g');
  expect(await bars.jsonValue()).toEqual(['1/3', '2/3', '3/3']);
});

test('shows markup as text, in a file and in what the user types', async () => {
  const { contents, entry, field, shows } = await exploreDemo();
  await entry('index.html').check();
  await shows('<h1>The tea shop</h1>');

  await entry('Log by level').check();
  await field('level').fill('<img src=x onerror=alert(1)>');
  await field('level').press('Enter');
  await shows('Log level: <img src=x onerror=alert(1)>');
  expect(await contents.locator('pre *').count()).toBe(0);
});

test('shows updates as they arrive, until the switch is off', async () => {
  const { demo, entry, toggle, sees, shows } = await exploreDemo();
  const client = await connect(MODERN, { url: demo.http });
  const subscriptions = async () =>
    /^mcp_subscriptions (\d+)/m.exec(await client.text('mcp://status/metrics'))[1];
  await entry('db://orders/4').check();
  await toggle.check();
  await sees('Waiting for a change');
  expect(await subscriptions()).toBe('1');

  await client.call('set_order_status', { id: 4, status: 'shipped' });
  await shows('"shipped"');
  await sees('1 update, the last at');

  await toggle.uncheck();
  await expect.poll(subscriptions, { timeout: 30_000 }).toBe('0');
});

test('follows the list, keeps its place in it, and shows empty and missing content', async () => {
  const { demo, page, entry, toggle, sees, shows } = await exploreDemo();
  const client = await connect(MODERN, { url: demo.http });
  await entry('Counter').check();

  await client.call('post_notice', { text: '' });
  await entry('Notice').waitFor();
  expect(await page.locator('label:has(:focus:checked)').textContent()).toContain('Counter');

  await entry('Notice').check();
  await shows('This resource is empty');
  await toggle.check();
  await sees('Waiting for a change');
  await client.call('remove_notice');
  await entry('Notice').waitFor({ state: 'detached' });
  await shows(/not found/i);
});

test('says why a read or a subscription failed', async () => {
  const { contents, entry, field, toggle, sees } = await exploreDemo();
  await entry('Failure').check();
  await field('kind').fill('explained');
  await field('kind').press('Enter');
  expect(await contents.getByRole('alert').textContent()).toBe(
    'The shop is closed for stocktaking (-32603)',
  );

  await entry('user://{name}').check();
  await field('name').fill('manager');
  await toggle.click();
  await sees('no such resource to subscribe to');
  expect(await toggle.isChecked()).toBe(false);
});

test('works by keyboard alone', async () => {
  const { page, entry, uri, sees, shows } = await exploreDemo();
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await entry('Log by node').waitFor();

  await press('Tab', 'ArrowDown', 'Tab');
  await page.keyboard.type('kitchen');
  await press('Enter');
  await shows('Logs for kitchen');
  expect(await uri()).toBe('mcp://logs/kitchen');

  await press('Tab', 'Tab', 'Space');
  await sees('Waiting for a change');
});

test('says when the server is gone, and takes the subscription up again when it is back', async () => {
  const { demo, page, entry, toggle, sees } = await exploreDemo();
  await entry('Counter').check();
  await toggle.check();
  await sees(/\d+ updates?, the last at/);

  demo.child.kill('SIGTERM');
  await demo.exited;
  await sees('Disconnected');
  await sees('Updates resume when the server is back');
  expect(await page.getByRole('alert').first().textContent()).toContain('cannot be reached');

  await startDemo(['--port', demo.http.port]);
  await sees(/\d+ updates?, the last at/);
  expect(await page.getByRole('alert').count()).toBe(0);
});

test('signs in with the token of a printed link, and says so where it has none', async () => {
  const demo = await startDemo(['--auth']);
  const { page, entry, sees, shows } = await explore(demo.page.origin);
  await sees('open one of the links that it printed');

  await page.goto(demo.page.href);
  await entry('user://clerk').check();
  await shows('"clerk"');
  expect(await entry('Payroll').count()).toBe(0);

  await page.goto(`${demo.page.origin}/#token=a b`);
  await sees('characters that a WebSocket cannot carry');
});
