import { memoryBackplane } from '@mcp-resources/server/backplane';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { play, plays } from './memo-model.fixture.ts';

/** A replica's way to a shared backplane. While cut, it hears nothing and holds what it would send. */
function lineTo(shared) {
  const [listeners, held] = [[], []];
  const backplane = {
    ...shared,
    isUp: true,
    publish: async (text) => void (backplane.isUp ? shared.publish(text) : held.push(text)),
    listen(listener) {
      listeners.push(listener);
      return shared.listen({ message: (text) => backplane.isUp && listener.message(text) });
    },
  };
  return {
    backplane,
    cut() {
      backplane.isUp = false;
    },
    mend() {
      backplane.isUp = true;
      for (const listener of listeners) listener.gap();
      for (const text of held.splice(0)) shared.publish(text);
    },
  };
}

test("no caller gets another's result, nor an old one after a notification", async () => {
  let spared = 0;
  const property = fc.asyncProperty(plays, async (steps) => {
    const shared = memoryBackplane();
    spared += await play(steps, [lineTo(shared), lineTo(shared)]);
  });
  await fc.assert(property, { seed: 17, numRuns: 30, endOnFailure: true });
  expect(spared).toBeGreaterThan(100);
});
