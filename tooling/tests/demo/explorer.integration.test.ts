import { EventEmitter, once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { explorer } from '@mcp-resources/explorer';
import { directory } from '@mcp-resources/files';
import { blob } from '@mcp-resources/server';
import { serveHttp } from '@mcp-resources/transport-http/node';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { closeBrowser, explore, fixed, newServer, serve } from './browser.fixture.ts';
import { connect, MODERN } from './clients.fixture.ts';
import { startDemo } from './demo.fixture.ts';

const PHONE = { viewport: { width: 375, height: 720 }, isMobile: true, hasTouch: true };

afterAll(closeBrowser);

const exploreDemo = async () => {
  const demo = await startDemo();
  return { demo, ...(await explore(demo.page)) };
};

/** Stops the demo, and gives a function that starts it again on the same port. */
async function stop(demo, signal = 'SIGKILL') {
  demo.child.kill(signal);
  await demo.exited;
  return () => startDemo(['--port', demo.http.port]);
}

test('lists the templates and every page of resources, beside a welcome', async () => {
  const { page, entry, sees } = await exploreDemo();

  await entry('db://orders/30').waitFor();
  await sees(/^Connected$/);
  await sees('Choose a template or a resource');
  expect(await page.getByRole('group', { name: 'Templates' }).getByRole('radio').count()).toBe(11);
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
  const { page, contents, entry, button, shows } = await exploreDemo();
  await entry('mcp://images/logo').check();
  const width = await contents
    .getByRole('img')
    .evaluate((image) => image.decode().then(() => image.naturalWidth));
  expect(width).toBe(128);

  // The bar is soon gone, so the page itself looks out for it.
  const bars = await page.evaluateHandle(() => {
    const seen = [];
    new MutationObserver((changes) => {
      for (const node of changes.flatMap(({ addedNodes }) => [...addedNodes])) {
        const bar = node.querySelector?.('progress');
        if (bar) seen.push(`${bar.value}/${bar.max}`);
      }
    }).observe(document.body, { childList: true, subtree: true });
    return seen;
  });
  await entry('Order report').check();
  await button('Accept').click();
  await shows('shipped: 2550 g');
  expect(await bars.jsonValue()).toEqual(['1/3', '2/3', '3/3']);
});

test('shows markup as text, in a file and in what the user types', async () => {
  const { page, entry, field, shows } = await exploreDemo();
  await entry('index.html').check();
  await shows('<h1>The tea shop</h1>');

  await entry('Log by level').check();
  await field('level').fill('<img src=x onerror=alert(1)>');
  await field('level').press('Enter');
  await shows('expected one of');
  expect(await page.locator('main img, main h1').count()).toBe(0);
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
  await sees('The server refused the subscription');
  expect(await toggle.isChecked()).toBe(false);
});

test('works by keyboard alone', async () => {
  const { page, entry, uri, sees, shows } = await exploreDemo();
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await entry('Log by node').waitFor();

  await page.getByLabel('Filter', { exact: true }).focus();
  await press('Tab', 'ArrowDown', 'Tab');
  await page.keyboard.type('store');
  await press('Enter');
  await shows('Logs for store');
  expect(await uri()).toBe('mcp://logs/store');

  await press('Tab', 'Tab', 'Tab', 'Space');
  await sees('Waiting for a change');
});

test('in a narrow window the arrows move, Enter opens, and the list is taken up again', async () => {
  const server = newServer();
  for (const name of ['a', 'b', 'c', 'd'])
    server.resource(`x://${name}`, fixed(name, 'text/plain', `Text ${name}`));
  const { page, entry, shows } = await explore(await serve(server), { viewport: PHONE.viewport });
  await entry('x://a').focus();

  for (const key of ['ArrowDown', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
  await shows('Text c');
  await page.getByRole('link', { name: 'All resources' }).press('Enter');
  await page.locator('[value="x://c"]:focus').waitFor();
  for (const key of ['ArrowDown', 'Enter']) await page.keyboard.press(key);
  await shows('Text d');
});

test('says when the server is gone, and takes the subscription up again when it is back', async () => {
  const { demo, page, entry, toggle, sees } = await exploreDemo();
  await entry('Counter').check();
  await toggle.check();
  await sees(/\d+ updates?, the last at/);

  const start = await stop(demo, 'SIGTERM');
  await sees('Disconnected');
  await sees('Updates resume when the server is back');
  await page.getByRole('alert').getByText('cannot be reached').first().waitFor();

  await start();
  await sees(/^Connected$/);
  await sees(/\d+ updates?, the last at/);
  await page.getByRole('alert').waitFor({ state: 'detached' });
});

test('starts a subscription that was asked for while the server was down', async () => {
  const { demo, entry, toggle, sees, shows } = await exploreDemo();
  await entry('Counter').check();
  await shows(/^0$/);
  const start = await stop(demo);
  await toggle.check();
  await sees('Updates resume when the server is back');

  await start();
  await sees(/\d+ updates?, the last at/);
});

test('says so while the server is suspended', async () => {
  const { demo, page, sees } = await exploreDemo();
  await sees(/^Connected$/);

  demo.child.kill('SIGSTOP');
  await sees('The server does not answer');
  demo.child.kill('SIGCONT');
  await sees(/^Connected$/);
  expect(await page.getByRole('alert').count()).toBe(0);
});

test('after a restart, a notice that is gone is not found', async () => {
  const { demo, entry, shows } = await exploreDemo();
  await (await connect(MODERN, { url: demo.http })).call('post_notice', { text: 'Back soon' });
  await entry('Notice').check();
  await shows('Back soon');

  await (await stop(demo))();
  await shows(/not found/i);
  await entry('Notice').waitFor({ state: 'detached' });
});

test('a read that a restart cuts short ends in an error, which stays', async () => {
  const slow = {
    name: 'Slow',
    read: (_params, { progress }) => new Promise(() => progress(1, 3, 'Working')),
  };
  const server = newServer().resource('x://slow', slow);
  const { httpServer, url } = await serveHttp(server, { port: 0, fallback: explorer() });
  const { contents, entry, shows } = await explore(new URL('/#uri=x://slow', url));
  await shows('Working');

  httpServer.closeAllConnections();
  await server.close();
  await shows('The connection ended before the server had answered');
  await serve(newServer().resource('x://slow', { ...slow, name: 'Again' }), {
    port: Number(new URL(url).port),
  });
  await entry('Again').waitFor();
  expect(await contents.getByRole('alert').count()).toBe(1);
});

test('asks for a token, keeps it over a reload and out of every URL, and forgets it', async () => {
  const demo = await startDemo(['--auth']);
  const { page, entry, button, sees, shows } = await explore(`${demo.page}#uri=user://clerk`);
  const urls = [];
  page.on('request', (request) => urls.push(request.url()));
  const signIn = async (token) => {
    await page.getByLabel('Token').fill(token);
    await button('Sign in').click();
  };

  await signIn('a b');
  await sees('has no spaces');
  await signIn('wrong-token');
  await sees('The token is invalid or expired');
  await signIn(' Bearer clerk-token ');
  await shows('"clerk"');
  await page.reload();
  await entry('user://clerk').waitFor();
  expect(await entry('Payroll').count()).toBe(0);
  expect([...urls, page.url(), String(demo.page)].join()).not.toContain('-token');

  await button('Forget token').click();
  await sees('This server needs a token');
});

test('the report asks for a unit, which may be declined', async () => {
  const { entry, field, button, shows } = await exploreDemo();
  await entry('Order report').check();
  await shows('Which unit should the report use?');
  await field('unit').selectOption('kg');
  await button('Accept').click();
  await shows('shipped: 2.55 kg');

  await button('Read').click();
  await field('unit').selectOption('kg');
  await button('Decline').click();
  await shows('shipped: 2550 g');
});

test('an answer is not asked for again when a subscription starts, and keeps the focus', async () => {
  const { page, entry, toggle, button, sees, shows } = await exploreDemo();
  await entry('Order report').check();
  await shows('Which unit');
  await toggle.check();
  await sees('Waiting for a change');

  let reads = 0;
  page.on('request', (request) => {
    if (request.headers()['mcp-method'] === 'resources/read') reads++;
  });
  await button('Accept').press('Enter');
  await shows('shipped: 2550 g');
  expect(await page.locator(':focus').getAttribute('aria-label')).toBe('Contents');
  expect(reads).toBe(1);
});

test('makes a form of every kind of field, and asks again in a second round', async () => {
  const properties = {
    name: { type: 'string', title: 'Your name' },
    skipped: { type: 'string', format: 'email' },
    when: { type: 'string', format: 'date-time', default: '2026-03-01T10:30:15Z' },
    count: { type: 'integer', minimum: 0.5, default: 2 },
    gift: { type: 'boolean' },
    size: { type: 'string', oneOf: [{ const: 'l', title: 'Large' }] },
    teas: { type: 'array', minItems: 2, items: { type: 'string', enum: ['a', 'b', 'c'] } },
  };
  const read = async (_params, { elicit }) => {
    const requestedSchema = { type: 'object', properties, required: ['name', 'teas'] };
    const first = await elicit('first', { message: 'Order', requestedSchema });
    const second = await elicit('second', { message: 'Sure?', requestedSchema });
    return JSON.stringify([first.content, second.action]);
  };
  const url = await serve(newServer().resource('x://form', { name: 'Form', read }));
  const { page, contents, button, shows } = await explore(`${url}#uri=x://form`, {
    timezoneId: 'Asia/Tokyo',
  });

  await page.getByLabel('teas').selectOption(['a']);
  expect(await contents.locator('label :invalid').count()).toBe(2);
  await page.getByLabel('Your name').fill('Zoë');
  await page.getByLabel('gift').check();
  await page.getByLabel('size').selectOption({ label: 'Large' });
  await page.getByLabel('teas').selectOption(['a', 'c']);
  await button('Accept').click();
  await shows('Sure?');
  await button('Decline').click();

  const when = '2026-03-01T10:30:15.000Z';
  expect(JSON.parse(await contents.locator('pre').textContent())).toEqual([
    { name: 'Zoë', when, count: 2, gift: true, size: 'l', teas: ['a', 'c'] },
    'decline',
  ]);
});

test('a wrong value gets the right ones, whether it is read or subscribed to', async () => {
  const { page, entry, field, toggle, shows } = await exploreDemo();
  await entry('Log by level').check();
  for (const level of ['warn', 'ERROR', 'banana']) {
    await field('level').fill(level);
    await field('level').press('Enter');
    await shows(/debug.*info.*warning.*error/);
  }

  await entry('Log by node').check();
  await field('node').fill('tll');
  await toggle.click();
  expect(await page.getByRole('alert').textContent()).toMatch(/node.*store.*till/);
  expect(await page.locator('#updates').getAttribute('class')).toBe('failed');
});

test('each resource has a link, which survives a reload and Back', async () => {
  const { page, entry, field, shows } = await exploreDemo();
  await entry('System log').check();
  expect(new URL(page.url()).hash).toBe('#uri=mcp://logs/system');
  await entry('Order search').check();
  await field('status').fill('packed');
  await field('status').press('Enter');

  await page.reload();
  await shows('29');
  expect(await field('status').inputValue()).toBe('packed');
  await page.goBack();
  await shows('Fill in the variables');
  await page.goBack();
  await shows('System is running normally');
  expect(await entry('System log').isChecked()).toBe(true);
});

test('the list stays where it is when a file is added, and a folder links to its files', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'explorer-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  for (let n = 100; n < 200; n++) await writeFile(join(folder, `${n}.txt`), '');
  const url = await serve(newServer().resource('file:///{+path}', directory(folder)));
  const { page, entry, shows } = await explore(url);
  await entry('150.txt').check();
  const before = await entry('150.txt').boundingBox();

  await writeFile(join(folder, '0 é#%&.txt'), 'The new file');
  await entry('0 é#%&.txt').waitFor({ state: 'attached' });
  expect((await entry('150.txt').boundingBox()).y).toBeCloseTo(before.y, -0.5);

  await page.goto(`${url}#uri=file:///`);
  await page.getByRole('link', { name: 'file:///0' }).click();
  await shows('The new file');
});

test('of 100,000 resources it fetches what is looked at, and the filter finds the last', async () => {
  let pages = 0;
  const list = ({ cursor = '0', limit }) => {
    pages++;
    const ids = Array.from({ length: limit }, (_, index) => Number(cursor) + index);
    return {
      resources: ids.map((id) => ({ params: { id }, name: `Thé ${id}` })),
      nextCursor: ids.at(-1) < 99_999 ? String(ids.at(-1) + 1) : undefined,
    };
  };
  const server = newServer().resource('x://{id}', { name: 'Tea', list, read: ({ id }) => id });
  const { page, entry, sees, shows } = await explore(await serve(server));

  await entry('x://199').scrollIntoViewIfNeeded();
  await entry('x://399').waitFor();
  // Once at the start, and once more when the stream of changes has opened.
  expect(pages).toBeLessThanOrEqual(2);
  expect(await page.getByRole('radio').count()).toBe(401);

  await page.getByLabel('Filter', { exact: true }).fill('THE 99999');
  await sees('1 of 100,000 resources');
  await entry('x://99999').check();
  await shows('99999');
});

test('the filter shows its matches while the rest of the list is still to come', async () => {
  const rest = new EventEmitter();
  const released = once(rest, 'release');
  const list = async ({ cursor }) => {
    if (cursor) await released;
    const ids = cursor ? ['b7'] : Array.from({ length: 300 }, (_, index) => `a${index}`);
    const resources = ids.map((id) => ({ params: { id }, name: id.endsWith('7') ? 'Sencha' : id }));
    return { resources, nextCursor: cursor ? undefined : 'rest' };
  };
  const server = newServer({ pageSize: 300 }).resource('x://{id}', {
    name: 'Tea',
    list,
    read: () => '',
  });
  const { page, sees } = await explore(await serve(server));
  await sees('Scroll for more');

  await page.getByLabel('Filter', { exact: true }).fill('sencha');
  await sees('30 of 300 resources so far');
  expect(await page.getByRole('radio').count()).toBe(30);
  rest.emit('release');
  await sees(/^31 of 301 resources$/);
});

test('each part of a read that is of another URI says which', async () => {
  const parts = ['x://set', 'x://set/cup'].map((uri) => ({ uri, text: 'tea' }));
  const url = await serve(newServer().resource('x://set', fixed('Set', 'text/plain', parts)));
  const { page, shows } = await explore(`${url}#uri=x://set`);
  await shows('x://set/cup');
  expect(await page.locator('figcaption').allTextContents()).toEqual([
    'text/plain · 3 bytes',
    'x://set/cup · text/plain · 3 bytes',
  ]);
});

test('on a phone the list and the contents each get the screen, and long names wrap', async () => {
  const name = 'n'.repeat(200);
  const server = newServer({ name }).resource(`x://${name}`, fixed(name, 'text/plain', name));
  const { page, entry, shows } = await explore(await serve(server), PHONE);
  const expectScreen = async (role) => {
    const { width, height } = await page.getByRole(role).boundingBox();
    expect([width, height > 600]).toEqual([375, true]);
    const wide = await page
      .locator('html, main, #list')
      .evaluateAll((all) => all.filter((each) => each.scrollWidth > 375).length);
    expect(wide).toBe(0);
  };

  await entry(name).waitFor();
  await expectScreen('navigation');
  await entry(name).tap();
  await shows(name);
  await expectScreen('main');
  expect(await page.locator('nav').isVisible()).toBe(false);

  await page.getByRole('link', { name: 'All resources' }).tap();
  await expectScreen('navigation');
});

test('holds all of a large text, and colours only the JSON that is in view', async () => {
  const rows = Array.from({ length: 30_000 }, (_, id) => ({ id, tea: 'Assam', sold: true }));
  const deep = '['.repeat(200_000) + ']'.repeat(200_000);
  const long = `a\r\n\n${'é😀'.repeat(100_000)}\nz`;
  const server = newServer()
    .resource('x://rows', fixed('Rows', 'application/json', JSON.stringify(rows)))
    .resource('x://deep', fixed('Deep', 'application/json', deep))
    .resource('x://long', fixed('Long', 'text/plain', long));
  const { page, contents, entry } = await explore(await serve(server));
  const holds = async (text) => (await contents.locator('pre').textContent()) === text;

  await entry('Rows').check();
  expect(await holds(JSON.stringify(rows, null, 2))).toBe(true);
  expect(await page.locator('pre span').count()).toBeLessThan(1000);
  const last = page.locator('pre > :nth-last-child(2)');
  await last.evaluate((block) => block.scrollIntoView());
  await last.locator('.literal').last().waitFor();

  await entry('Deep').check();
  expect(await holds(deep)).toBe(true);
  await entry('Long').check();
  expect(await holds(long)).toBe(true);
});

test('an SVG is a picture, and nothing in it or in a name runs', async () => {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30" onload="top.ran = 1">
    <script>top.ran = 1</script><text y="20">é</text></svg>`;
  const markup = '<img src=x onerror="top.ran = 1">';
  const server = newServer({ name: markup, instructions: markup })
    .resource('x://text', fixed(markup, 'image/svg+xml; charset=utf-8', svg))
    .resource('x://blob', fixed('Blob', 'image/svg+xml', blob(Buffer.from(svg))));
  const { page, contents, entry } = await explore(await serve(server), { colorScheme: 'dark' });

  for (const name of [markup, 'Blob']) {
    await entry(name).check();
    const width = await contents
      .getByRole('img')
      .evaluate((image) => image.decode().then(() => image.naturalWidth));
    expect(width).toBe(40);
  }
  const behind = (image) => getComputedStyle(image).backgroundColor;
  expect(await contents.getByRole('img').evaluate(behind)).toBe('rgb(255, 255, 255)');
  expect(await page.evaluate(() => [window.ran, document.images.length])).toEqual([undefined, 2]);
});

test('finds an endpoint on another path, and says so where it was not told the path', async () => {
  const server = newServer().resource('x://thé', fixed('Tea', 'text/plain', 'Sencha'));
  const path = '/api/v1';
  const { page, entry, sees, shows } = await explore(
    await serve(server, { path, fallback: explorer({ path }) }),
  );
  await entry('Tea').check();
  await shows('Sencha');
  expect(await page.getByRole('searchbox').count()).toBe(0);

  await page.goto(await serve(server, { path }));
  await sees('There is no MCP endpoint at /mcp');
});

test('searches with the tool of the server, a page at a time, and opens a hit at its line', async () => {
  const text = Array.from({ length: 900 }, (_, index) => `<b>line ${index + 1}</b>`).join('\n');
  const server = newServer({ resourceTools: { maxChars: 1500 } }).resource('x://host:80/{id}', {
    ...fixed('Lines', 'text/plain', text),
    search: () => [{ params: { id: 'a' } }],
  });
  const { page, button, sees } = await explore(await serve(server));

  await page.getByLabel('Regular expression').check();
  await page.getByRole('searchbox').fill('line (7|6[0-4].|700)<');
  await page.getByRole('searchbox').press('Enter');
  await sees('<b>line 7</b>');
  await button('More results').click();
  await page.getByRole('link', { name: 'line 700' }).click();

  const mark = page.locator('mark');
  expect(await mark.textContent()).toBe('<b>line 700</b>\n');
  // Blocks that come into view are laid out a frame later, which must not move the line.
  for (let frame = 0; frame < 3; frame++) {
    await page.evaluate(() => new Promise(requestAnimationFrame));
  }
  const { y } = await mark.boundingBox();
  expect(y > 0 && y < 720).toBe(true);

  await page.getByRole('searchbox').fill('Lines');
  await page.getByRole('searchbox').press('Enter');
  await page.getByRole('link', { name: 'x://host:80/{id}' }).click();
  await sees('Fill in the variables');
});
