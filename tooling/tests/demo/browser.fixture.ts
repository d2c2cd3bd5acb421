import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { explorer } from '@mcp-resources/explorer';
import { ResourceServer } from '@mcp-resources/server';
import { serveHttp } from '@mcp-resources/transport-http/node';
import { type Browser, chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';

export const newServer = (options = {}) =>
  new ResourceServer({ name: 'shop', version: '1', ...options });
export const fixed = (name, mimeType, body) => ({ name, mimeType, read: () => body });

/** Serves the page for a server of the test's own, and gives its address. */
export async function serve(server, options = {}) {
  onTestFinished(() => server.close());
  const http = await serveHttp(server, { port: 0, fallback: explorer(), ...options });
  return new URL('/', http.url).href;
}

function launchChromium() {
  const executablePath = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser'].map((name) => join(folder, name)))
    .find((path) => existsSync(path));
  if (!executablePath) throw new Error('These tests need `chromium` on the PATH');

  // The page is all that the browser should ask for.
  const args = [
    '--disable-gpu',
    '--disable-quic',
    '--no-first-run',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
  ];
  return chromium.launch({ executablePath, args });
}

let browser: Browser | undefined;

export const closeBrowser = () => browser?.close();

/** Opens the page. The test fails on any uncaught error, and any breach of the security policy. */
export async function explore(url: URL | string, options = {}) {
  browser ??= await launchChromium();
  const context = await browser.newContext(options);
  // A time-out only catches a test that hangs, so it leaves room for a busy machine.
  context.setDefaultTimeout(90_000);
  const page = await context.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  await page.exposeFunction('reportBreach', (breach) => faults.push(breach));
  await page.addInitScript(() => {
    addEventListener('securitypolicyviolation', (event) => reportBreach(event.violatedDirective));
  });
  onTestFinished(async () => {
    await context.close();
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
    uri: () => page.getByLabel('URI').inputValue(),
    sees: (text) => page.getByText(text).waitFor(),
    button: (name) => page.getByRole('button', { name }),
    async search(text) {
      await page.getByRole('searchbox').fill(text);
      await page.getByRole('searchbox').press('Enter');
    },
    shows: (text) => contents.getByText(text).waitFor(),
  };
}
