// Stands in for `vitest` inside a runtime that cannot run it. The matchers are vitest's own.
import { JestAsymmetricMatchers, JestChaiExpect, JestExtend } from '@vitest/expect';
import * as chai from 'chai';

const TIMEOUT_MS = 10_000;

for (const plugin of [JestExtend, JestChaiExpect, JestAsymmetricMatchers]) chai.use(plugin);
export const { expect } = chai;

export const tests: { name: string; body(): unknown }[] = [];
const titles: string[] = [];
let cleanUps = [];

export function describe(title: string, define: () => void) {
  titles.push(title);
  define();
  titles.pop();
}

export function test(title: string, body: () => unknown) {
  tests.push({ name: [...titles, title].join(' > '), body });
}

test.each = (rows) => (title: string, body) => {
  for (const [index, row] of rows.entries())
    test(`${title} (${index})`, () => body(...[row].flat()));
};

export const onTestFinished = (cleanUp) => void cleanUps.unshift(cleanUp);

export const vi = {
  async waitFor(assertion, { interval }) {
    for (const deadline = Date.now() + TIMEOUT_MS / 2; ; ) {
      try {
        return await assertion();
      } catch (error) {
        if (Date.now() > deadline) throw error;
        await new Promise((resolve) => setTimeout(resolve, interval));
      }
    }
  },
};

/** Runs a test and its clean-ups, and gives what went wrong. */
export async function failuresOf({ name, body }): Promise<string[]> {
  const failures = [];
  const attempt = (step) =>
    new Promise((resolve, reject) => {
      const timer = setTimeout(reject, TIMEOUT_MS, new Error('Timed out'));
      (async () => step())()
        .then(resolve, reject)
        .finally(() => clearTimeout(timer));
    }).catch((error) => failures.push(`${name}: ${error.stack}`));
  cleanUps = [];
  await attempt(body);
  for (const cleanUp of cleanUps) await attempt(cleanUp);
  return failures;
}
